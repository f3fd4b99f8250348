/** How a value differs from lane to lane, and how arithmetic carries that from its operands. */
import { signedValue } from "../ir/constants.js";
import type { Const, PureInst, Value } from "../ir/ir.js";
import { bitWidth, isFloat, type Type } from "../ir/types.js";

export type Shape =
  /**
   * Lane `l` holds lane 0's value plus `l * stride`, wrapping; stride 0 is a uniform value. Lane
   * 0's value has at least `zeros` trailing zero bits.
   */
  | { kind: "linear"; stride: number; zeros: number }
  /** Most vectors have this stride, as those of a clamped index do. Worth a test at run time. */
  | { kind: "likely"; stride: number }
  | { kind: "varying" };

export const varying: Shape = { kind: "varying" };
export const uniform: Shape = { kind: "linear", stride: 0, zeros: 0 };

const MAX_STRIDE = 2 ** 24;

export function isUniform(shape: Shape): boolean {
  return shape.kind === "linear" && shape.stride === 0;
}

export function linear(stride: number, zeros = 0): Shape {
  return Math.abs(stride) > MAX_STRIDE ? varying : { kind: "linear", stride, zeros };
}

export function likely(stride: number): Shape {
  return Math.abs(stride) > MAX_STRIDE ? varying : { kind: "likely", stride };
}

export function trailingZeros(value: bigint): number {
  return value === 0n ? 64 : Math.log2(Number(value & -value));
}

export function constantShape(constant: Const): Shape {
  return linear(0, trailingZeros(constant.bits));
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a.kind === "varying" || b.kind === "varying") return a.kind === b.kind;
  return a.kind === b.kind && a.stride === b.stride && zerosOf(a) === zerosOf(b);
}

/** The shape of a value that is `a` in all lanes or `b` in all lanes. */
export function eitherShape(a: Shape, b: Shape): Shape {
  if (a.kind === "linear" && b.kind === "linear" && a.stride === b.stride) {
    return linear(a.stride, Math.min(a.zeros, b.zeros));
  }
  return mixedShape(a, b);
}

/** The shape of a value that is `a` in some lanes and `b` in others. */
export function mixedShape(a: Shape, b: Shape): Shape {
  if (a.kind === "varying" || b.kind === "varying") return varying;
  if (a.stride !== b.stride && a.stride !== 0 && b.stride !== 0) return varying;
  return likely(a.stride || b.stride);
}

function zerosOf(shape: Shape): number {
  return shape.kind === "linear" ? shape.zeros : 0;
}

/** Whether all lanes are known to lie in one aligned run of `2 ** bits` numbers, in order. */
function staysInRun(shape: Shape, bits: number, lanes: number): boolean {
  if (shape.kind !== "linear" || shape.stride < 0) return false;
  return shape.stride * (lanes - 1) < 2 ** Math.min(bits, shape.zeros);
}

/** Whether a linear value of this type is still linear when it is made wider. */
export function survivesExtension(shape: Shape, type: Type, lanes: number): boolean {
  return staysInRun(shape, bitWidth(type) - 1, lanes);
}

function withStride(operands: Shape[], stride: number, zeros: number, type: Type): Shape {
  if (Math.abs(stride) > MAX_STRIDE) return varying;
  const wrapped = Number(BigInt.asIntN(bitWidth(type), BigInt(stride)));
  const isExact = operands.every((shape) => shape.kind === "linear");
  return isExact ? linear(wrapped, Math.min(zeros, 64)) : likely(wrapped);
}

function constantOf(value: Value | undefined): number | undefined {
  return value?.op === "const" ? Number(signedValue(value)) : undefined;
}

function uniformResult(inst: PureInst, [a, b]: Shape[]): Shape {
  switch (inst.op) {
    case "add":
    case "sub":
      return linear(0, Math.min(zerosOf(a), zerosOf(b)));
    case "mul":
      return linear(0, Math.min(zerosOf(a) + zerosOf(b), 64));
    case "shl": {
      const count = (constantOf(inst.args[1]) ?? 0) & (bitWidth(inst.type) - 1);
      return linear(0, Math.min(zerosOf(a) + count, 64));
    }
    case "and":
      return linear(0, Math.max(zerosOf(a), zerosOf(b)));
    case "trunc":
    case "zext":
    case "sext":
      return a;
    default:
      return uniform;
  }
}

type Strided = Exclude<Shape, { kind: "varying" }>;

/** `a & b`, where `b` is uniform. */
function maskedShape(a: Strided, mask: Value, lanes: number): Shape {
  if (mask.op !== "const") return likely(a.stride);
  const lowOnes = trailingZeros(mask.bits + 1n);
  if (staysInRun(a, lowOnes, lanes)) return a;
  const lowZeros = trailingZeros(mask.bits);
  if (staysInRun(a, lowZeros, lanes)) return linear(0, lowZeros);
  return wrappedShape(a, 2 ** lowOnes, lanes);
}

/** `a` modulo a uniform period. */
function wrappedShape(a: Strided, period: number | undefined, lanes: number): Shape {
  const isShort = period !== undefined && period < Math.abs(a.stride) * lanes;
  return isShort ? varying : likely(a.stride);
}

/** `a` divided by a uniform divisor. */
function dividedShape(a: Strided, divisor: number | undefined, lanes: number): Shape {
  return wrappedShape(a, divisor, lanes).kind === "varying" ? varying : likely(0);
}

/** An operation whose second operand is uniform, or which has only one. */
function shapeByUniform(inst: PureInst, a: Strided, b: Shape, lanes: number): Shape {
  const constant = constantOf(inst.args[1]);
  const count = constant === undefined ? undefined : constant & (bitWidth(inst.type) - 1);
  switch (inst.op) {
    case "mul":
      if (constant === undefined) return a.stride === 0 ? a : varying;
      return withStride([a], a.stride * constant, zerosOf(a) + zerosOf(b), inst.type);
    case "shl":
      if (count === undefined) return varying;
      return withStride([a], a.stride * 2 ** count, zerosOf(a) + count, inst.type);
    case "lshr":
    case "ashr":
      if (count === undefined) return likely(0);
      return staysInRun(a, count, lanes) ? uniform : dividedShape(a, 2 ** count, lanes);
    case "udiv":
    case "sdiv":
      return dividedShape(a, constant, lanes);
    case "urem":
    case "srem":
      return wrappedShape(a, constant, lanes);
    case "xor":
      // Exchange networks pair each id with one at a distance, which is mostly a vector or more.
      return constant === undefined || constant % lanes === 0 ? likely(a.stride) : varying;
    case "and":
      return maskedShape(a, inst.args[1], lanes);
    case "trunc":
      return withStride([a], a.stride, zerosOf(a), inst.type);
    case "zext":
    case "sext":
      return survivesExtension(a, inst.args[0].type, lanes) ? a : likely(a.stride);
    case "bitcast":
      return a;
    default:
      return varying;
  }
}

/** `id < bound` is uniform when the bound cannot fall inside a vector. */
function comparedShape(inst: PureInst, [a, b]: Shape[], lanes: number): Shape {
  const isStrict = inst.op === "ult" || inst.op === "slt";
  if (!isStrict && inst.op !== "ule" && inst.op !== "sle") return varying;
  const [id, bound] = isStrict ? [a, b] : [b, a];
  const bits = Math.min(zerosOf(bound), bitWidth(inst.args[0].type) - 1);
  return isUniform(bound) && staysInRun(id, bits, lanes) ? uniform : varying;
}

/** A linear result has only linear operands, so that lane 0's value follows from theirs. */
export function resultShape(inst: PureInst, operands: Shape[], lanes: number): Shape {
  if (operands.every(isUniform)) return uniformResult(inst, operands);
  if (inst.type === "i1") return comparedShape(inst, operands, lanes);
  if (isFloat(inst.type)) return varying;
  if (inst.op === "select") {
    const [condition, a, b] = operands;
    return isUniform(condition) ? eitherShape(a, b) : mixedShape(a, b);
  }
  const [a, b = uniform] = operands;
  if (a.kind === "varying" || b.kind === "varying" || isFloat(inst.args[0].type)) return varying;
  const zeros = Math.min(zerosOf(a), zerosOf(b));
  switch (inst.op) {
    case "add":
    case "ptradd":
      return withStride([a, b], a.stride + b.stride, zeros, inst.type);
    case "sub":
      return withStride([a, b], a.stride - b.stride, zeros, inst.type);
    case "smin":
    case "smax":
    case "umin":
    case "umax":
      return mixedShape(a, b);
    default:
      if (isUniform(b)) return shapeByUniform(inst, a, b, lanes);
      return (inst.op === "and" || inst.op === "xor") && isUniform(a) ? likely(b.stride) : varying;
  }
}
