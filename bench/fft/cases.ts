/** The transforms that are measured, and what a library must offer to be measured on them. */

export type Reals = Float32Array | Float64Array;

/** A forward transform, out of place. */
export interface Case {
  name: string;
  shape: number[];
  batch: number;
  real: boolean;
  type: Float32ArrayConstructor | Float64ArrayConstructor;
}

/** A plan whose input is in place. */
export interface Prepared {
  /** Does the transform that many times. What it gives is awaited. */
  repeat(count: number): unknown;
  result(): Reals | Promise<Reals>;
  release(): void;
}

/** Gives nothing for a case that the library does not offer. */
export type Library = (item: Case, input: Reals) => Prepared | undefined | Promise<Prepared>;

function transform(name: string, shape: number[], others: Partial<Case> = {}): Case {
  return { name, shape, batch: 1, real: false, type: Float32Array, ...others };
}

export const CASES: Case[] = [
  ...[10, 12, 14, 16, 18, 20, 22].map((power) => transform(`2^${power}`, [2 ** power])),
  transform("1024x1024", [1024, 1024]),
  transform("double", [2 ** 20], { type: Float64Array }),
  transform("prime", [100_003]),
  transform("real", [2 ** 16], { real: true }),
  transform("batch", [1024], { batch: 1024 }),
];

/** In real numbers. */
export function outputLength({ shape, batch, real }: Case): number {
  const last = shape[shape.length - 1];
  const rows = shape.slice(0, -1).reduce((a, b) => a * b, batch);
  return 2 * rows * (real ? Math.floor(last / 2) + 1 : last);
}

export function randomInput({ shape, batch, real, type }: Case): Reals {
  const length = shape.reduce((a, b) => a * b, real ? batch : 2 * batch);
  return new type(length).map(() => 2 * Math.random() - 1);
}
