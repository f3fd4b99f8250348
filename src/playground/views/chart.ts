/** The axes and grid that plots share. */
import { svg } from "../page/dom.js";
import { type Extent, formatTick } from "./scale.js";

export interface Axis extends Extent {
  ticks: number[];
}

export interface Chart {
  /** From values to CSS pixels. */
  x(value: number): number;
  y(value: number): number;
  draw(label: string, marks: Element[]): Element;
}

export const MARGIN = { top: 10, right: 18, bottom: 26 };

const DIGIT_WIDTH = 8.5;

export function axisOf(ticks: number[]): Axis {
  return { low: ticks[0], high: ticks[ticks.length - 1], ticks };
}

/** The room for the labels of the vertical axis. */
export function leftMargin({ ticks }: Axis): number {
  return 12 + DIGIT_WIDTH * Math.max(...ticks.map((tick) => formatTick(tick).length));
}

export function createChart(width: number, height: number, across: Axis, up: Axis): Chart {
  const [left, right] = [leftMargin(up), width - MARGIN.right];
  const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
  const x = scale(across, left, right);
  const y = scale(up, bottom, top);
  const rules = up.ticks.flatMap((tick) => [
    svg("path", { class: tick === 0 ? "zero" : "grid", d: `M${left} ${y(tick)}H${right}` }),
    svg("text", { x: left - 8, y: y(tick) + 4.5, "text-anchor": "end" }, formatTick(tick)),
  ]);
  const labels = across.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}` }),
    svg("text", { x: x(tick), y: bottom + 19, "text-anchor": "middle" }, formatTick(tick)),
  ]);
  const frame = { class: "chart", role: "img", viewBox: `0 0 ${width} ${height}` };
  return {
    x,
    y,
    draw: (label, marks) =>
      svg("svg", { ...frame, "aria-label": label }, ...labels, ...rules, ...marks),
  };
}

function scale({ low, high }: Extent, from: number, to: number): (value: number) => number {
  return (value) => Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10;
}
