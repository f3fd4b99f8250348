/** The fields of the launch and of each argument. */
import type { Settings } from "../model/draft.js";
import type { FieldError } from "../model/field-reader.js";
import { type Field, type FieldGroup, fieldGroups, textOf } from "../model/fields.js";
import type { KernelInfo } from "../model/kernel-info.js";
import { byId, html } from "./dom.js";

interface FormListener {
  change(key: string, text: string): void;
  chooseFile(key: string, file: File): void;
}

export class Form {
  readonly #listener: FormListener;
  /** What the fields on the page were drawn from. */
  #drawn = "";

  constructor(listener: FormListener) {
    this.#listener = listener;
  }

  clear(): void {
    this.#drawn = "";
    byId("launch-fields").replaceChildren();
    byId("argument-fields").replaceChildren();
  }

  /** Leaves the fields alone unless they are others now, so that typing is not disturbed. */
  show(kernel: KernelInfo, settings: Settings): void {
    const groups = fieldGroups(kernel, settings);
    const drawn = JSON.stringify([kernel.name, groups]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    const focused = document.activeElement;
    const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
    const [launch, ...parameters] = groups;
    byId("launch-fields").replaceChildren(
      ...launch.fields.map((field) => this.#field(field, settings)),
    );
    byId("argument-fields").replaceChildren(
      ...parameters.map((group) => this.#row(group, settings)),
    );
    if (!focused?.id || focused.isConnected) return;
    const successor = byId<HTMLInputElement>(focused.id);
    successor?.focus();
    if (caret !== null) successor?.setSelectionRange(caret, caret);
  }

  /** Replaces the messages that were there. */
  showErrors(errors: FieldError[]): void {
    for (const { name } of byId("arguments").querySelectorAll<HTMLInputElement>("[name]")) {
      this.setError(name, errors.find(({ key }) => key === name)?.message ?? "");
    }
  }

  /** The field may have gone since a run began. */
  setError(key: string, message: string): void {
    document.getElementById(`field-${key}`)?.setAttribute("aria-invalid", `${message !== ""}`);
    document.getElementById(`field-${key}-error`)?.replaceChildren(message);
  }

  #row({ parameter, fields }: FieldGroup, settings: Settings): HTMLElement {
    const { name = "", typeName = "", kind } = parameter ?? {};
    const type = kind === "local" || kind === "pipe" ? `${kind} ${typeName}` : typeName;
    return html(
      "div",
      { className: "argument", role: "group", ariaLabel: name },
      html("div", { className: "declaration" }, html("b", {}, name), html("span", {}, type)),
      html("div", { className: "fields" }, ...fields.map((field) => this.#field(field, settings))),
    );
  }

  #field(field: Field, settings: Settings): HTMLElement {
    const id = `field-${field.key}`;
    const control = Object.assign(this.#control(field, settings), { id, name: field.key });
    control.setAttribute("aria-describedby", `${id}-error`);
    return html(
      "div",
      { className: `field ${field.control}` },
      html("label", { htmlFor: id }, field.label),
      control,
      html("p", { id: `${id}-error`, className: "field-error", ariaLive: "polite" }),
    );
  }

  #control(field: Field, settings: Settings): HTMLElement {
    if (field.control === "file") {
      const input = html("input", { type: "file", accept: "image/*" });
      input.onchange = (): void => {
        if (input.files?.length) this.#listener.chooseFile(field.key, input.files[0]);
      };
      return input;
    }
    const control = field.choices
      ? html("select", {}, ...field.choices.map((choice) => new Option(choice)))
      : html("input", {
          placeholder: field.fallback,
          spellcheck: false,
          autocomplete: "off",
          autocapitalize: "off",
        });
    control.value = textOf(field, settings);
    control.oninput = (): void => this.#listener.change(field.key, control.value);
    return control;
  }
}
