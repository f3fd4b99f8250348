/**
 * A plan is a list of stages, each of which reads one array and writes one. This is what the
 * modules that write stages share with `source.ts`, which makes kernels of them.
 */

/** Positions that a stage's work-items stand for. The name is an `int` in its code. */
export interface Dimension {
  name: string;
  count: number;
}

export type Element = "real" | "real2";

export interface Step {
  /**
   * OpenCL C that reads `from` and `table`, writes `to`, and multiplies what it writes by `scale`.
   * The first dimension's index is also there as `strip * LANES + lane`, in a stage with a tile.
   */
  code: string;
  /** The code runs for each index of this, in any order, and on several work-items if that pays. */
  loop?: Dimension;
}

export interface Stage {
  /** The dimension that consecutive work-items run along, and then the others. */
  dimensions: Dimension[];
  /** Each ends for a position before the next begins. */
  steps: Step[];
  reads: Element;
  writes: Element;
  /** In real numbers. */
  outputLength: number;
  /** Whether `from` and `to` may be one array. */
  worksInPlace: boolean;
  /** Only of a pass of butterflies: the rows of local memory that `get` and `put` reach in `tile`. */
  tileRows?: number;
}

/** An array as it is seen along one axis: `outer` blocks of `length` rows of `inner` elements. */
export interface Axis {
  outer: number;
  length: number;
  inner: number;
}

/** The first dimension that fills `lanes`, or else the longest, moved to the front. */
export function lanesFirst<Kind extends Dimension>(dimensions: Kind[], lanes: number): Kind[] {
  const filled = dimensions.map(({ count }) => Math.min(count, lanes));
  const chosen = dimensions[filled.indexOf(Math.max(...filled))];
  return [chosen, ...dimensions.filter((dimension) => dimension !== chosen)];
}
