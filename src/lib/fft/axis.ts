/** The complex transform along one axis, of any length. */
import { type Direction, TWIDDLE } from "./butterfly.js";
import type { Design } from "./design.js";
import { elementwise } from "./elementwise.js";
import { balancedFactors, fastLength, isSmooth, product } from "./lengths.js";
import { passStage } from "./pass.js";
import { chirp } from "./roots.js";
import type { Axis, Stage } from "./stage.js";

/** There are none for a length of 1. */
export function axisStages(design: Design, axis: Axis, direction: Direction): Stage[] {
  if (!isSmooth(axis.length)) return bluesteinStages(design, axis, direction);
  const { lanes, maxTileRows } = design.tuning;
  // With too few transforms to fill the lanes, the columns of two passes fill them.
  const fewest = Math.max(axis.outer, axis.inner) < lanes && axis.length > lanes ? 2 : 1;
  const radices = balancedFactors(axis.length, maxTileRows, fewest);
  return radices.map((radix, at) =>
    passStage(design, { ...axis, direction, radix, done: product(radices.slice(0, at)) }),
  );
}

/**
 * Bluestein's algorithm. Since 2nk = n^2 + k^2 - (k - n)^2, a transform is a convolution between
 * two multiplications by a chirp, and the convolution can be padded to a fast length.
 */
function bluesteinStages(design: Design, axis: Axis, direction: Direction): Stage[] {
  const { length, inner } = axis;
  const padded = { ...axis, length: fastLength(2 * length - 2) };
  const chirpAt = design.table(`chirp ${length}`, length, () => chirp(length));
  const filterAt = design.table(
    `chirp's spectrum ${length}`,
    padded.length,
    () => chirpFilter(length, padded.length),
    axisStages(design, { outer: 1, length: padded.length, inner: 1 }, "forward"),
  );
  const multiplied = (source: Axis, offset: number): string => {
    const element = `from[(block * ${source.length} + n) * ${inner} + column]`;
    return `${TWIDDLE[direction]}(${element}, table[${offset} + n])`;
  };
  return [
    elementwise(design, padded, `n < ${length} ? ${multiplied(axis, chirpAt)} : (real2)(0)`),
    ...axisStages(design, padded, "forward"),
    { ...elementwise(design, padded, multiplied(padded, filterAt)), worksInPlace: true },
    ...axisStages(design, padded, "inverse"),
    elementwise(design, axis, multiplied(padded, chirpAt)),
  ];
}

/**
 * The conjugate chirp, wrapped around 0, with the convolution's scale. It is even, so the inverse
 * transform's filter has the conjugate spectrum.
 */
function chirpFilter(length: number, padded: number): Float64Array {
  const roots = chirp(length);
  const filter = new Float64Array(2 * padded);
  for (let n = 0; n < length; n++) {
    const mirror = (padded - n) % padded;
    filter[2 * n] = filter[2 * mirror] = roots[2 * n] / padded;
    filter[2 * n + 1] = filter[2 * mirror + 1] = -roots[2 * n + 1] / padded;
  }
  return filter;
}
