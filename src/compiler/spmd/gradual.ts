/** Finds the indices that are an id scaled by a fraction, such as `(int)(x * zoom)` and `x / 2`. */
import { isPure, type Value } from "../ir/ir.js";
import type { AddressForm } from "./address-form.js";
import type { Divergence } from "./divergence.js";
import { isUniform } from "./shape.js";

/** A sampler's index takes about twenty. */
const MAX_OPERATIONS = 32;

const rounding: ReadonlySet<string> = new Set(["fptosi", "fptoui", "sdiv", "udiv", "lshr", "ashr"]);
const smooth: ReadonlySet<string> = new Set([
  ...["add", "sub", "smin", "smax", "umin", "umax", "select", "sext", "zext", "trunc"],
  ...["fadd", "fsub", "fmul", "fdiv", "fma", "floor", "ceil", "rint", "ftrunc", "sitofp", "uitofp"],
]);

/** Only a guess, since the scale is not known. Valid indices are then less than 2^31 apart. */
export function isGradual({ terms }: AddressForm, divergence: Divergence): boolean {
  if (!divergence.hasSmallBuffers) return false;
  const behind = new Set<Value>(terms.map(({ value }) => value));
  let isRounded = false;
  for (const value of behind) {
    if (divergence.shapeOf(value).kind === "linear") continue;
    if (!isPure(value) || !(rounding.has(value.op) || smooth.has(value.op))) return false;
    isRounded ||= rounding.has(value.op);
    for (const arg of value.op === "select" ? value.args.slice(1) : value.args) {
      if (!isUniform(divergence.shapeOf(arg))) behind.add(arg);
    }
    if (behind.size > MAX_OPERATIONS) return false;
  }
  return isRounded;
}
