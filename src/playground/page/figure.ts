/** One buffer or image among the results, with a choice of how to see it. */
import { Elements } from "../model/elements.js";
import type { MemoryPlan } from "../model/memory-plan.js";
import type { Frame } from "../run/execute.js";
import { pictureView } from "../views/picture.js";
import { plotView } from "../views/plot.js";
import { pointsView } from "../views/points.js";
import { tableView } from "../views/table.js";
import type { View } from "../views/view.js";
import { formatCount, html } from "./dom.js";

const VIEWS = { picture: pictureView, plot: plotView, points: pointsView, table: tableView };
type ViewName = keyof typeof VIEWS;

const MAX_TABLE_BY_DEFAULT = 16;

export interface FigureOptions {
  memory: MemoryPlan;
  dimensions: number;
  /** The user's choice, which may not suit this argument. */
  view?: string;
  onChoose(view: string): void;
}

function usualView({ memory: { image, layout }, dimensions }: FigureOptions): ViewName {
  if (image) return "picture";
  if (layout.length <= MAX_TABLE_BY_DEFAULT) return "table";
  return dimensions > 1 ? "picture" : "plot";
}

export class Figure {
  readonly element: HTMLElement;
  readonly #memory: MemoryPlan;
  readonly #body = html("div", { className: "view" });
  #view: View;
  #elements?: Elements;

  constructor(options: FigureOptions) {
    const { parameter, layout, image, isResult } = options.memory;
    const { name } = parameter;
    const names = (Object.keys(VIEWS) as ViewName[]).filter(
      (view) => view !== "points" || layout.components.length > 1,
    );
    const first = names.find((view) => view === options.view) ?? usualView(options);
    const chooser = html(
      "select",
      { ariaLabel: `View of ${name}` },
      ...names.map((view) => new Option(view)),
    );
    chooser.value = first;
    chooser.onchange = (): void => {
      this.#view = VIEWS[chooser.value as ViewName](name);
      this.draw();
      options.onChoose(chooser.value);
    };
    const size =
      image?.size.join(" × ") ??
      `${formatCount(layout.length)} × ${parameter.typeName.replace(/\*$/, "")}`;
    const caption = html(
      "figcaption",
      {},
      html("b", {}, name),
      html("span", { className: "detail" }, size),
      chooser,
    );
    this.element = html(
      "figure",
      { className: isResult ? "result" : "", ariaLabel: name },
      caption,
      this.#body,
    );
    this.#memory = options.memory;
    this.#view = VIEWS[first](name);
  }

  update({ contents }: Frame): void {
    const { layout, parameter } = this.#memory;
    this.#elements = new Elements(layout, contents.get(parameter.name));
  }

  /** Does nothing while it is hidden. */
  draw(): void {
    const width = this.#body.clientWidth;
    if (!this.#elements || width === 0) return;
    const children = this.#view(this.#elements, width);
    // Putting a control back in its place would take the focus from it.
    const isSame = children.every((child, index) => child === this.#body.children[index]);
    if (!isSame || children.length !== this.#body.children.length)
      this.#body.replaceChildren(...children);
  }
}
