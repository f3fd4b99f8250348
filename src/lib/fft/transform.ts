/** The stages of a whole transform: each axis in turn, of row-major arrays that follow each other. */
import { axisStages } from "./axis.js";
import type { Direction } from "./butterfly.js";
import type { Design } from "./design.js";
import { elementwise } from "./elementwise.js";
import { product } from "./lengths.js";
import { halfSpectrum, realStages } from "./real.js";
import type { Stage } from "./stage.js";

export interface Transform {
  shape: readonly number[];
  batch: number;
  real: boolean;
}

export function spectrumShapeOf({ shape, real }: Transform): number[] {
  return shape.map((length, at) =>
    real && at === shape.length - 1 ? halfSpectrum(length) : length,
  );
}

/** In real numbers. */
export function signalLengthOf({ shape, batch, real }: Transform): number {
  return (real ? 1 : 2) * batch * product(shape);
}

/** They leave the result unscaled. */
export function transformStages(
  design: Design,
  transform: Transform,
  direction: Direction,
): Stage[] {
  const { shape, batch, real } = transform;
  const spectrumShape = spectrumShapeOf(transform);
  const axes = shape.map((length, at) => {
    const outer = batch * product(shape.slice(0, at));
    if (real && at === shape.length - 1) return realStages(design, outer, length, direction);
    const inner = product(spectrumShape.slice(at + 1));
    return axisStages(design, { outer, length, inner }, direction);
  });
  const stages = (direction === "forward" ? axes.reverse() : axes).flat();
  if (stages.length > 0) return stages;
  return [elementwise(design, { outer: 1, length: batch, inner: 1 }, "from[n]")];
}
