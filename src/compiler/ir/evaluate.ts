/**
 * The exact result of each pure operation, for constant folding and for the interpreter.
 *
 * Where `ops.ts` leaves a choice, `mad` fuses, and a conversion to an integer saturates and takes
 * NaN to 0.
 */
import { boolConst, floatConst, floatValue, intConst, signedValue } from "./constants.js";
import { fromGeneric, toGeneric } from "./generic.js";
import { halfBits, halfValue } from "./half.js";
import type { Const } from "./ir.js";
import type { PureOp } from "./ops.js";
import { fusedMultiplyAdd, roundDyadic, roundHalfToEven } from "./rounding.js";
import { bitWidth, type FloatType, type Type } from "./types.js";

type Rule = (type: Type, args: Const[]) => Const;

function onUnsigned(compute: (a: bigint, b: bigint, width: bigint) => bigint): Rule {
  return (type, [a, b]) => intConst(type, compute(a.bits, b.bits, BigInt(bitWidth(type))));
}

function onSigned(compute: (a: bigint, b: bigint, width: bigint) => bigint): Rule {
  return (type, [a, b]) =>
    intConst(type, compute(signedValue(a), signedValue(b), BigInt(bitWidth(type))));
}

/** The binary digits are given most significant first, padded to the width. */
function onDigits(count: (digits: string) => number): Rule {
  return (type, [a]) => intConst(type, count(a.bits.toString(2).padStart(bitWidth(type), "0")));
}

/** Rounding a double result again to `f32` is harmless for `+`, `-`, `*`, `/` and `sqrt`. */
function onFloat(compute: (a: number) => number): Rule {
  return (type, [a]) => floatConst(type, compute(floatValue(a)));
}

function onFloats(compute: (a: number, b: number) => number): Rule {
  return (type, [a, b]) => floatConst(type, compute(floatValue(a), floatValue(b)));
}

function comparing<T>(read: (value: Const) => T, holds: (a: T, b: T) => boolean): Rule {
  return (_, [a, b]) => boolConst(holds(read(a), read(b)));
}

function unsignedValue(value: Const): bigint {
  return value.bits;
}

function signBit(type: Type): bigint {
  return 1n << BigInt(bitWidth(type) - 1);
}

function saturate(type: Type, value: number, least: bigint, greatest: bigint): Const {
  if (Number.isNaN(value)) return intConst(type, 0);
  if (value <= least) return intConst(type, least);
  return intConst(type, value >= greatest ? greatest : Math.trunc(value));
}

function intToFloat(type: Type, mantissa: bigint): Const {
  return floatConst(type, roundDyadic(type as FloatType, { mantissa, exponent: 0 }));
}

const fused: Rule = (type, [a, b, c]) =>
  floatConst(
    type,
    fusedMultiplyAdd(type as FloatType, floatValue(a), floatValue(b), floatValue(c)),
  );

const keepBits: Rule = (type, [a]) => intConst(type, a.bits);

function changeSpace(type: Type, [pointer]: Const[]): Const {
  if (type === "ptr.generic") return intConst(type, toGeneric(pointer.bits, pointer.type));
  const named = fromGeneric(pointer.bits);
  return intConst(type, named.type === type ? named.address : 0n);
}

const rules: Record<PureOp, Rule> = {
  add: onUnsigned((a, b) => a + b),
  sub: onUnsigned((a, b) => a - b),
  mul: onUnsigned((a, b) => a * b),
  smulhi: onSigned((a, b, width) => (a * b) >> width),
  umulhi: onUnsigned((a, b, width) => (a * b) >> width),
  // The least value divided by -1 wraps to itself, which is its quotient by 1.
  sdiv: onSigned((a, b) => a / (b || 1n)),
  udiv: onUnsigned((a, b) => a / (b || 1n)),
  srem: onSigned((a, b) => a % (b || 1n)),
  urem: onUnsigned((a, b) => a % (b || 1n)),
  and: onUnsigned((a, b) => a & b),
  or: onUnsigned((a, b) => a | b),
  xor: onUnsigned((a, b) => a ^ b),
  shl: onUnsigned((a, b, width) => a << (b % width)),
  lshr: onUnsigned((a, b, width) => a >> (b % width)),
  ashr: onSigned((a, b, width) => a >> (b & (width - 1n))),
  rotl: onUnsigned((a, b, width) => (a << (b % width)) | (a >> (width - (b % width)))),
  smin: (_, [a, b]) => (signedValue(a) < signedValue(b) ? a : b),
  smax: (_, [a, b]) => (signedValue(a) > signedValue(b) ? a : b),
  umin: (_, [a, b]) => (a.bits < b.bits ? a : b),
  umax: (_, [a, b]) => (a.bits > b.bits ? a : b),

  clz: onDigits((digits) => `${digits}1`.indexOf("1")),
  ctz: onDigits((digits) => digits.length - 1 - digits.lastIndexOf("1")),
  popcount: onDigits((digits) => digits.replaceAll("0", "").length),

  fadd: onFloats((a, b) => a + b),
  fsub: onFloats((a, b) => a - b),
  fmul: onFloats((a, b) => a * b),
  fdiv: onFloats((a, b) => a / b),
  // These two change only the sign bit, of a NaN too.
  fneg: (type, [a]) => intConst(type, a.bits ^ signBit(type)),
  fabs: (type, [a]) => intConst(type, a.bits & ~signBit(type)),
  sqrt: onFloat(Math.sqrt),
  rsqrt: (type, [a]) =>
    floatConst(type, 1 / floatValue(floatConst(type, Math.sqrt(floatValue(a))))),
  near_exp2: onFloat((a) => 2 ** a),
  near_log2: onFloat(Math.log2),
  near_recip: onFloat((a) => 1 / a),
  near_sqrt: onFloat(Math.sqrt),
  near_sin: onFloat(Math.sin),
  near_cos: onFloat(Math.cos),
  floor: onFloat(Math.floor),
  ceil: onFloat(Math.ceil),
  ftrunc: onFloat(Math.trunc),
  rint: onFloat(roundHalfToEven),
  fma: fused,
  mad: fused,

  eq: comparing(unsignedValue, (a, b) => a === b),
  ne: comparing(unsignedValue, (a, b) => a !== b),
  slt: comparing(signedValue, (a, b) => a < b),
  sle: comparing(signedValue, (a, b) => a <= b),
  ult: comparing(unsignedValue, (a, b) => a < b),
  ule: comparing(unsignedValue, (a, b) => a <= b),
  feq: comparing(floatValue, (a, b) => a === b),
  fne: comparing(floatValue, (a, b) => a !== b),
  flt: comparing(floatValue, (a, b) => a < b),
  fle: comparing(floatValue, (a, b) => a <= b),

  trunc: keepBits,
  zext: keepBits,
  sext: (type, [a]) => intConst(type, signedValue(a)),
  fptosi: (type, [a]) => saturate(type, floatValue(a), -signBit(type), signBit(type) - 1n),
  fptoui: (type, [a]) => saturate(type, floatValue(a), 0n, 2n * signBit(type) - 1n),
  sitofp: (type, [a]) => intToFloat(type, signedValue(a)),
  uitofp: (type, [a]) => intToFloat(type, a.bits),
  fpext: onFloat((a) => a),
  fptrunc: onFloat((a) => a),
  fromhalf: (type, [a]) => floatConst(type, halfValue(Number(a.bits))),
  tohalf: (type, [a]) => intConst(type, halfBits(floatValue(a))),
  bitcast: keepBits,
  spacecast: changeSpace,

  select: (_, [condition, ifTrue, ifFalse]) => (condition.bits === 1n ? ifTrue : ifFalse),
  ptradd: onUnsigned((a, b) => a + b),
};

/** `type` is the result's. */
export function evaluate(op: PureOp, type: Type, args: Const[]): Const {
  return rules[op](type, args);
}
