/** Stages in which a work-item makes one element. */
import type { Design } from "./design.js";
import { product } from "./lengths.js";
import { type Axis, type Dimension, type Element, lanesFirst, type Stage } from "./stage.js";

export interface Elements {
  reads: Element;
  writes: Element;
}

export const COMPLEX: Elements = { reads: "real2", writes: "real2" };

/** Fills a row-major array of these dimensions with an expression in their names. */
export function fillStage(
  design: Design,
  dimensions: Dimension[],
  value: string,
  elements: Elements,
): Stage {
  const index = dimensions.reduce((sum, { name, count }) => `(${sum}) * ${count} + ${name}`, "0");
  const size = product(dimensions.map(({ count }) => count));
  return {
    ...elements,
    dimensions: lanesFirst(dimensions.toReversed(), design.tuning.lanes),
    steps: [{ code: `to[${index}] = (${value}) * scale;` }],
    outputLength: elements.writes === "real2" ? 2 * size : size,
    worksInPlace: false,
  };
}

/** The expression is in `block`, `n` and `column`, the indexes before, along and after the axis. */
export function elementwise(
  design: Design,
  { outer, length, inner }: Axis,
  value: string,
  elements = COMPLEX,
): Stage {
  const dimensions = [
    { name: "block", count: outer },
    { name: "n", count: length },
    { name: "column", count: inner },
  ];
  return fillStage(design, dimensions, value, elements);
}
