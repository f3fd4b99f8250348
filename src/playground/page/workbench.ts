/** The open draft, and what follows from each edit: saving it, checking it and drawing its fields. */
import type { Analysis } from "../check/analyze.js";
import type { Checker } from "../check/checker.js";
import { LESSONS, type Lesson } from "../lessons/index.js";
import { type Draft, settingsOf, withSettings } from "../model/draft.js";
import type { KernelInfo } from "../model/kernel-info.js";
import { planRun } from "../model/plan.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { Form } from "./form.js";
import { choosePicture } from "./pictures.js";
import { loadDraft, saveDraft } from "./storage.js";

/** A pause in typing this long starts a check. */
const CHECK_DELAY = 250;

export class Workbench {
  readonly editor = new Editor((source) => this.#editSource({ source }));
  readonly form = new Form({
    change: (key, text) => this.changeSetting(key, text),
    chooseFile: (key, file) => {
      choosePicture(key, file);
      this.#showFields();
    },
  });
  readonly #checker: Checker;
  readonly #kernelChooser = byId<HTMLSelectElement>("kernel");
  readonly #optionsField = byId<HTMLInputElement>("options");
  readonly #checkSwitch = byId<HTMLInputElement>("check");
  #lesson = LESSONS[0];
  #draft = this.#lesson.draft;
  /** The edits that Reset took away, until there are new ones. */
  #beforeReset?: Draft;
  /** Those of the last source without errors, so that the fields stay while a line is half typed. */
  #kernels: KernelInfo[] = [];
  #checkTimer = 0;

  constructor(checker: Checker) {
    this.#checker = checker;
    this.#optionsField.oninput = (): void =>
      this.#editSource({ options: this.#optionsField.value });
    this.#checkSwitch.onchange = (): void =>
      this.#edit({ ...this.#draft, check: this.#checkSwitch.checked || undefined });
    this.#kernelChooser.onchange = (): void => {
      this.#edit({ ...this.#draft, kernel: this.#kernelChooser.value });
      this.#showFields();
    };
    byId("reset").onclick = (): void => this.#toggleReset();
  }

  get draft(): Draft {
    return this.#draft;
  }

  get kernel(): KernelInfo | undefined {
    return this.#kernels.find(({ name }) => name === this.#draft.kernel);
  }

  get isEdited(): boolean {
    return JSON.stringify(this.#draft) !== JSON.stringify(this.#lesson.draft);
  }

  /** Opens the lesson as the user left it. */
  open(lesson: Lesson): void {
    this.#lesson = lesson;
    this.#beforeReset = undefined;
    this.#load(loadDraft(lesson.fragment) ?? lesson.draft);
  }

  changeSetting(key: string, text: string): void {
    this.#edit(withSettings(this.#draft, { ...settingsOf(this.#draft), [key]: text }));
    this.#showFields();
  }

  /** Checks the source now. If it is edited meanwhile, the result is that of the new text. */
  async check(): Promise<Analysis> {
    clearTimeout(this.#checkTimer);
    const { source, options } = this.#draft;
    const analysis = await this.#checker.analyze({ source, options });
    if (source !== this.#draft.source || options !== this.#draft.options) return this.check();
    this.editor.showProblems(analysis.problems);
    if (analysis.kernels) this.#adoptKernels(analysis.kernels);
    return analysis;
  }

  #load(draft: Draft): void {
    this.#draft = { ...draft, source: this.editor.load(draft.source) };
    this.#optionsField.value = draft.options;
    this.#checkSwitch.checked = draft.check === true;
    this.#kernels = [];
    this.#kernelChooser.replaceChildren();
    this.form.clear();
    this.#showReset();
    this.check();
  }

  #edit(draft: Draft): void {
    this.#draft = draft;
    this.#beforeReset = undefined;
    this.#save();
  }

  #editSource(change: Partial<Draft>): void {
    this.#edit({ ...this.#draft, ...change });
    clearTimeout(this.#checkTimer);
    this.#checkTimer = window.setTimeout(() => this.check(), CHECK_DELAY);
  }

  #save(): void {
    saveDraft(this.#lesson.fragment, this.isEdited ? this.#draft : undefined);
    this.#showReset();
  }

  #toggleReset(): void {
    const restored = this.#beforeReset;
    this.#beforeReset = restored ? undefined : this.#draft;
    this.#load(restored ?? this.#lesson.draft);
    this.#save();
  }

  #showReset(): void {
    byId("reset").hidden = !this.isEdited && !this.#beforeReset;
    byId("reset").textContent = this.#beforeReset ? "Undo reset" : "Reset";
  }

  #adoptKernels(kernels: KernelInfo[]): void {
    const [previous, known] = [this.kernel, this.#kernels];
    this.#kernels = kernels;
    if (!this.kernel && kernels.length > 0) {
      const added = kernels.find(({ name }) => !known.some((other) => other.name === name));
      const next = added ?? kernels[0];
      const isRenamed = previous && added && parameterNames(previous) === parameterNames(added);
      const settings = settingsOf(this.#draft, isRenamed ? previous.name : next.name);
      this.#edit(withSettings({ ...this.#draft, kernel: next.name }, settings));
    }
    this.#kernelChooser.replaceChildren(...kernels.map(({ name }) => new Option(name)));
    this.#kernelChooser.value = this.#draft.kernel;
    this.#showFields();
  }

  #showFields(): void {
    const { kernel } = this;
    if (!kernel) {
      this.form.clear();
      return;
    }
    const settings = settingsOf(this.#draft);
    this.form.show(kernel, settings);
    this.form.showErrors(planRun(kernel, settings).errors);
  }
}

function parameterNames({ parameters }: KernelInfo): string {
  return parameters.map(({ name }) => name).join();
}
