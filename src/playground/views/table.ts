/** Elements as exact numbers, a page at a time. */
import type { Elements } from "../model/elements.js";
import { formatCount, html } from "../page/dom.js";
import { formatScalar } from "./scale.js";
import type { View } from "./view.js";

const ROWS = 8;

export function tableView(name: string): View {
  const table = html("table", { ariaLabel: `Table of ${name}` });
  const scroller = html("div", { className: "table" }, table);
  const start = html("input", { type: "number", min: "0", value: "0" });
  const previous = html("button", {}, "Previous");
  const next = html("button", {}, "Next");
  const total = html("span", { className: "detail" });
  const pager = html(
    "div",
    { className: "pager" },
    html("label", {}, "From", start),
    total,
    previous,
    next,
  );

  return (elements) => {
    const { length } = elements.layout;
    const first = (): number => Math.min(Math.max(Math.floor(Number(start.value)), 0), length - 1);
    const draw = (): void => table.replaceChildren(...rows(name, elements, first()));
    const turn = (by: number): void => {
      if (first() + by < length) start.value = `${Math.max(first() + by, 0)}`;
      draw();
    };
    start.oninput = draw;
    previous.onclick = (): void => turn(-ROWS);
    next.onclick = (): void => turn(ROWS);
    total.textContent = `of ${formatCount(length)}`;
    draw();
    return length > ROWS ? [scroller, pager] : [scroller];
  };
}

function rows(name: string, elements: Elements, first: number): Element[] {
  const { components, length } = elements.layout;
  const titles = ["index", ...components.map(({ path }) => path || name)];
  const body = Array.from({ length: Math.min(ROWS, length - first) }, (_, row) => {
    const cells = components.map((component) =>
      html("td", {}, formatScalar(elements.reader(component)(first + row), component.scalar)),
    );
    return html("tr", {}, html("th", { scope: "row" }, `${first + row}`), ...cells);
  });
  const head = html("tr", {}, ...titles.map((title) => html("th", { scope: "col" }, title)));
  return [html("thead", {}, head), html("tbody", {}, ...body)];
}
