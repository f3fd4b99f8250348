/** Elements as points of a plane, by their first two components. */
import { formatCount, html, svg } from "../page/dom.js";
import { type Axis, axisOf, createChart, leftMargin, MARGIN } from "./chart.js";
import { EMPTY_EXTENT, extentOf, ticksAround } from "./scale.js";
import type { View } from "./view.js";

const MAX_POINTS = 20_000;

export function pointsView(name: string): View {
  // They only grow, so that the axes hold still from one step to the next.
  let extents = [EMPTY_EXTENT, EMPTY_EXTENT];
  return (elements, width) => {
    const { components } = elements.layout;
    const length = Math.min(elements.layout.length, MAX_POINTS);
    const [readX, readY] = components.slice(0, 2).map((component) => elements.reader(component));
    extents = [extentOf(readX, length, extents[0]), extentOf(readY, length, extents[1])];

    const height = Math.round(width * 0.72);
    const up = axisOf(ticksAround(extents[1], 6));
    const proportion =
      (width - leftMargin(up) - MARGIN.right) / (height - MARGIN.top - MARGIN.bottom);
    const across = widen(axisOf(ticksAround(extents[0], 6)), (up.high - up.low) * proportion);
    const chart = createChart(width, height, across, up);
    let path = "";
    for (let index = 0; index < length; index++) {
      const [x, y] = [chart.x(Number(readX(index))), chart.y(Number(readY(index)))];
      if (Number.isFinite(x + y)) path += `M${x} ${y}h0`;
    }
    const part = length < elements.layout.length ? `; the first ${formatCount(length)} points` : "";
    const legend = `${name}${components[0].path} across, ${name}${components[1].path} up${part}`;
    return [
      chart.draw(`Points of ${name}`, [svg("path", { class: "points series-0", d: path })]),
      html("p", { className: "legend" }, legend),
    ];
  };
}

/** Gives both axes one scale where their spans are alike, so that a circle looks round. */
function widen(axis: Axis, span: number): Axis {
  const spare = span - (axis.high - axis.low);
  if (spare <= 0 || spare > 0.8 * span) return axis;
  const [low, high] = [axis.low - spare / 2, axis.high + spare / 2];
  const ticks = ticksAround({ low, high }, 6).filter((tick) => tick >= low && tick <= high);
  return { low, high, ticks };
}
