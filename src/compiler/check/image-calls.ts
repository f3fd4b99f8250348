/** The library's functions through which every texel is read or written, and their checks. */
import type { Func } from "../ir/ir.js";

export interface ImageCall {
  action: "read" | "write";
  /** In `support.cl`. */
  check: string;
  /** Places among the call's operands: the image, and the first of three coordinates. */
  image: number;
  coordinates: number;
  /** The place of the sampler, and the count of axes that it acts on. */
  sampling?: { sampler: number; axes: number };
}

export function imageCallOf({ name }: Func): ImageCall | undefined {
  if (name === "__store_channels.builtin") {
    return { action: "write", check: "check_texel", image: 0, coordinates: 3 };
  }
  if (/^__read_texel__\w+\.builtin$/.test(name)) {
    return { action: "read", check: "check_texel", image: 1, coordinates: 2 };
  }
  const [, type, axes] = /^__sample__\w+__(int|float)__(\d)\.builtin$/.exec(name) ?? [];
  if (!type) return undefined;
  const sampling = { sampler: 2, axes: Number(axes) };
  return { action: "read", check: `check_${type}_sample`, image: 1, coordinates: 3, sampling };
}
