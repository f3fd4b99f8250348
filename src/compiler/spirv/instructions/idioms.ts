/**
 * LLVM's optimizer writes the extension of a value's low 32 bits as shifts, or as a mask, and
 * `n - 1 - i` as `n + ~i`. These find the arithmetic again, since the vectorizer follows an index
 * through it.
 */
import type { Emitter } from "../../frontend/lower/emitter.js";
import { intConst, signedValue } from "../../ir/constants.js";
import type { Value } from "../../ir/ir.js";

const HALF = 32n;
const LOW_HALF = (1n << HALF) - 1n;

function isConstant(value: Value, bits: bigint): boolean {
  return value.op === "const" && value.type === "i64" && value.bits === bits;
}

/** For `x << 32` and `(x << 32) + (c << 32)`, the upper half as an `i32`. */
function upperHalf(e: Emitter, value: Value): Value | undefined {
  const [shifted, addend] = value.op === "add" ? value.args : [value];
  if (shifted.op !== "shl" || !isConstant(shifted.args[1], HALF)) return undefined;
  if (addend && (addend.op !== "const" || (addend.bits & LOW_HALF) !== 0n)) return undefined;
  const low = e.pure("trunc", "i32", [shifted.args[0]]);
  return addend ? e.pure("add", "i32", [low, intConst("i32", addend.bits >> HALF)]) : low;
}

/** Of `ashr`. A shorter shift has a multiplication folded in. */
export function asSignExtension(e: Emitter, value: Value, count: Value): Value | undefined {
  if (count.op !== "const" || count.bits > HALF) return undefined;
  const half = upperHalf(e, value);
  const extended = half && e.pure("sext", "i64", [half]);
  if (!extended || count.bits === HALF) return extended;
  return e.pure("shl", "i64", [extended, intConst("i64", HALF - count.bits)], true);
}

/** Of `and`. */
export function asZeroExtension(e: Emitter, value: Value, mask: Value): Value | undefined {
  if (!isConstant(mask, LOW_HALF)) return undefined;
  return e.pure("zext", "i64", [e.pure("trunc", "i32", [value])]);
}

/** Of an operand of `add`. */
export function complementAsDifference(e: Emitter, term: Value): Value {
  if (term.op !== "xor") return term;
  const [value, mask] = term.args;
  const isComplement = mask.op === "const" && signedValue(mask) === -1n;
  return isComplement ? e.pure("sub", term.type, [mask, value], true) : term;
}
