/** Elements against their index: bars for a few scalars, and else a line for each component. */
import { html, svg } from "../page/dom.js";
import { axisOf, type Chart, createChart } from "./chart.js";
import { EMPTY_EXTENT, extentOf, ticksAround } from "./scale.js";
import type { View } from "./view.js";

type Series = (index: number) => number | bigint;

const MAX_SERIES = 4;
const MAX_BARS = 100;

export function plotView(name: string): View {
  // It only grows, so that the axis holds still from one step to the next.
  let extent = EMPTY_EXTENT;
  return (elements, width) => {
    const { length } = elements.layout;
    const components = elements.layout.components.slice(0, MAX_SERIES);
    const series = components.map((component) => elements.reader(component));
    const hasBars = series.length === 1 && length <= MAX_BARS;
    if (hasBars) extent = extentOf(() => 0, 1, extent);
    for (const read of series) extent = extentOf(read, length, extent);

    const height = Math.round(Math.max(width * 0.44, 160));
    const ticks = ticksAround({ low: 0, high: length - 1 }, width / 110).filter(
      (tick) => Number.isInteger(tick) && tick < length,
    );
    const across = { low: -0.5, high: length - 0.5, ticks };
    const chart = createChart(width, height, across, axisOf(ticksAround(extent, height / 55)));
    const marks = series.map((read, index) =>
      hasBars
        ? svg("path", { class: "bars series-0", d: bars(chart, read, length) })
        : svg("path", { class: `line series-${index}`, d: line(chart, read, length, width) }),
    );
    const keys = components.map(({ path }, index) =>
      html("span", { className: `key series-${index}` }, name + path),
    );
    const legend = keys.length > 1 ? [html("p", { className: "legend" }, ...keys)] : [];
    return [chart.draw(`Plot of ${name}`, marks), ...legend];
  };
}

function bars({ x, y }: Chart, read: Series, length: number): string {
  let path = "";
  for (let index = 0; index < length; index++) {
    const value = Number(read(index));
    if (!Number.isFinite(value)) continue;
    path += `M${x(index - 0.4)} ${y(0)}V${y(value)}H${x(index + 0.4)}V${y(0)}z`;
  }
  return path;
}

/** Where elements share a pixel, the line passes through their least and greatest, so no peak is lost. */
function line({ x, y }: Chart, read: Series, length: number, width: number): string {
  const share = Math.ceil(length / width / 2);
  let path = "";
  let command = "M";
  for (let first = 0; first < length; first += share) {
    const { low, high } = extentOf((index) => read(first + index), Math.min(share, length - first));
    if (low <= high) path += `${command}${x(first)} ${y(low)}V${y(high)}`;
    command = low <= high ? "L" : "M";
  }
  return path;
}
