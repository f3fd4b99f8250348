/**
 * Half precision. The IR has no type for it: a half is the `i16` of its bits, and is computed with
 * between `fromhalf` and `tohalf`. A float has more than twice its digits, so rounding twice is
 * harmless for `+`, `-`, `*`, `/` and `sqrt`.
 */
import { intConst } from "./constants.js";
import type { Value } from "./ir.js";
import type { PureOp } from "./ops.js";
import { roundHalfToEven } from "./rounding.js";
import type { Type } from "./types.js";

export interface PureEmitter {
  pure(op: PureOp, type: Type, args: Value[], nsw?: boolean): Value;
}

export const HALF_SIGN = 0x8000;
export const HALF_INFINITY = 0x7c00;
export const HALF_NAN = 0x7e00;

export function halfValue(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const unit = bits & HALF_SIGN ? -1 : 1;
  if (exponent === 0x1f) return fraction === 0 ? unit * Number.POSITIVE_INFINITY : Number.NaN;
  return unit * (exponent === 0 ? fraction * 2 ** -24 : (fraction + 0x400) * 2 ** (exponent - 25));
}

/** The bits of the nearest half, ties to even. */
export function halfBits(value: number): number {
  if (Number.isNaN(value)) return HALF_NAN;
  const sign = value < 0 || Object.is(value, -0) ? HALF_SIGN : 0;
  const magnitude = Math.min(Math.abs(value), 2 ** 16);
  // Beside a power of two the logarithm may fall on either side, and both give the same bits.
  const exponent = Math.max(Math.floor(Math.log2(magnitude)), -14);
  return sign | (((exponent + 14) << 10) + roundHalfToEven(magnitude * 2 ** (10 - exponent)));
}

export function widenHalf(e: PureEmitter, half: Value): Value {
  return e.pure("fromhalf", "f32", [half]);
}

/** Rounds an `f32` or an `f64` to the nearest half, once. */
export function narrowToHalf(e: PureEmitter, value: Value): Value {
  return e.pure("tohalf", "i16", [value.type === "f64" ? roundToOddFloat(e, value) : value]);
}

/** An inexact result gets an odd last bit, so it is never a tie in the rounding that follows. */
function roundToOddFloat(e: PureEmitter, double: Value): Value {
  const nearest = e.pure("fptrunc", "f32", [double]);
  const [rounded, exact] = [e.pure("fpext", "f64", [nearest]), double].map((value) =>
    e.pure("fabs", "f64", [value]),
  );
  const holds = (op: PureOp): Value => e.pure("zext", "i32", [e.pure(op, "i1", [exact, rounded])]);
  const truncated = e.pure("sub", "i32", [e.pure("bitcast", "i32", [nearest]), holds("flt")]);
  return e.pure("bitcast", "f32", [e.pure("or", "i32", [truncated, holds("fne")])]);
}

/** A floating-point operation whose operands and result are halves. */
export function halfArithmetic(e: PureEmitter, op: PureOp, args: Value[]): Value {
  if (op === "fneg") return e.pure("xor", "i16", [args[0], intConst("i16", HALF_SIGN)]);
  if (op === "fabs") return e.pure("and", "i16", [args[0], intConst("i16", ~HALF_SIGN)]);
  const floats = args.map((arg) => widenHalf(e, arg));
  return narrowToHalf(e, e.pure(op, "f32", floats));
}
