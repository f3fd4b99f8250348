/** The work-items of a launch. */
import type { NdRange, Triple } from "../compiler/cpu/launch.js";
import { CL_INVALID_WORK_DIMENSION, ClError } from "../driver/index.js";
import { checkInteger, invalid } from "./checks.js";

/** A number, or one for each of up to three dimensions. */
type Size = number | readonly number[];

export interface Range {
  /** The count of work-items. */
  global: Size;
  /** The size of a work-group. The default is the kernel's `reqd_work_group_size`, or any. */
  local?: Size;
  /** The first global id. */
  offset?: Size;
}

/** A range as the driver takes it. */
interface CheckedRange {
  global: number[];
  local: number[] | null;
  offset: number[] | null;
}

export const RANGE_OPTIONS = ["global", "local", "offset"];

export function checkRange(range: Range, requiredLocalSize: number[] | undefined): CheckedRange {
  const global = dimensionsOf("global", range.global, 0);
  const optional = (name: "local" | "offset", min: number): number[] | null => {
    const size = range[name];
    const sizes = size === undefined ? null : dimensionsOf(name, size, min);
    if (sizes === null || sizes.length === global.length) return sizes;
    const reason = `'${name}' has ${sizes.length} dimensions, but 'global' has ${global.length}`;
    throw new ClError(CL_INVALID_WORK_DIMENSION, reason);
  };
  const local = optional("local", 1) ?? requiredLocalSize?.slice(0, global.length) ?? null;
  return { global, local, offset: optional("offset", 0) };
}

function dimensionsOf(name: string, size: unknown, min: number): number[] {
  const sizes: unknown[] = Array.isArray(size) ? size : [size];
  if (size === undefined || sizes.length < 1 || sizes.length > 3) {
    throw invalid(`'${name}'`, "a number or an array of 1 to 3", size);
  }
  return sizes.map((length) => checkInteger(`'${name}'`, length, min));
}

/** @internal */
export function toNdRange({ global, local, offset }: CheckedRange): NdRange {
  const triple = (sizes: number[], rest: number): Triple =>
    [0, 1, 2].map((dimension) => sizes[dimension] ?? rest) as Triple;
  return {
    workDim: global.length,
    globalSize: triple(global, 1),
    globalOffset: triple(offset ?? [], 0),
    localSize: local ? triple(local, 1) : undefined,
  };
}
