/**
 * Transforms between rows of real numbers and the first half of their spectra.
 *
 * A row of even length is read as complex numbers, whose transform of half the length holds the
 * spectra of the even and of the odd samples. A row of odd length is widened to complex numbers.
 */
import { axisStages } from "./axis.js";
import type { Direction } from "./butterfly.js";
import type { Design } from "./design.js";
import { COMPLEX, elementwise } from "./elementwise.js";
import { rootOfUnity } from "./roots.js";
import { lanesFirst, type Stage } from "./stage.js";

/** The complex numbers that are kept of a real row's spectrum. */
export function halfSpectrum(length: number): number {
  return Math.floor(length / 2) + 1;
}

export function realStages(
  design: Design,
  rows: number,
  length: number,
  direction: Direction,
): Stage[] {
  if (length % 2 === 1) return oddStages(design, rows, length, direction);
  const packed = axisStages(design, { outer: rows, length: length / 2, inner: 1 }, direction);
  const mirror = mirrorStage(design, rows, length, direction);
  return direction === "forward" ? [...packed, mirror] : [mirror, ...packed];
}

function oddStages(design: Design, rows: number, length: number, direction: Direction): Stage[] {
  const whole = { outer: rows, length, inner: 1 };
  const kept = halfSpectrum(length);
  const element = `from[block * ${length} + n]`;
  const transform = axisStages(design, whole, direction);
  if (direction === "forward") {
    return [
      elementwise(design, whole, `(real2)(${element}, 0)`, { reads: "real", writes: "real2" }),
      ...transform,
      elementwise(design, { ...whole, length: kept }, element),
    ];
  }
  const bin = `from[block * ${kept} + min(n, ${length} - n)]`;
  const imaginary = `n == 0 ? 0 : n < ${kept} ? ${bin}.y : -${bin}.y`;
  return [
    elementwise(design, whole, `(real2)(${bin}.x, ${imaginary})`),
    ...transform,
    elementwise(design, whole, `${element}.x`, { reads: "real2", writes: "real" }),
  ];
}

/** Turns the packed transform into the half spectrum, or back. Bins k and half - k go together. */
function mirrorStage(design: Design, rows: number, length: number, direction: Direction): Stage {
  const half = length / 2;
  const pairs = halfSpectrum(half);
  const offset = design.roots(`mirror ${length}`, pairs, (k) => rootOfUnity(k, length));
  const dimensions = [
    { name: "k", count: pairs },
    { name: "block", count: rows },
  ];
  const write = direction === "forward" ? unpack : pack;
  return {
    ...COMPLEX,
    dimensions: lanesFirst(dimensions, design.tuning.lanes),
    steps: [{ code: write(half, `table[${offset} + k]`) }],
    outputLength: 2 * rows * (direction === "forward" ? half + 1 : half),
    worksInPlace: false,
  };
}

function unpack(half: number, root: string): string {
  return `
    real2 low = from[block * ${half} + k];
    real2 high = conjugate(from[block * ${half} + (k == 0 ? 0 : ${half} - k)]);
    real2 even = low + high;
    real2 odd = times_i(times(high - low, ${root}));
    to[block * ${half + 1} + k] = (even + odd) * (scale / 2);
    to[block * ${half + 1} + ${half} - k] = conjugate(even - odd) * (scale / 2);`;
}

/** As NumPy does, it ignores the imaginary parts of the first and last bins. */
function pack(half: number, root: string): string {
  return `
    real2 low = from[block * ${half + 1} + k];
    real2 high = conjugate(from[block * ${half + 1} + ${half} - k]);
    if (k == 0) low.y = high.y = 0;
    real2 even = low + high;
    real2 odd = times_i(times_conjugate(low - high, ${root}));
    to[block * ${half} + k] = (even + odd) * scale;
    if (k > 0) to[block * ${half} + ${half} - k] = conjugate(even - odd) * scale;`;
}
