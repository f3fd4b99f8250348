/** The IR instructions for C's operators and conversions on one scalar. */
import { floatConst, intConst } from "../../ir/constants.js";
import { evaluate } from "../../ir/evaluate.js";
import { halfArithmetic, narrowToHalf, type PureEmitter, widenHalf } from "../../ir/half.js";
import type { Const, Value } from "../../ir/ir.js";
import type { CastOp, CompareOp, PureOp } from "../../ir/ops.js";
import { bitWidth, isFloat, isPointer, pointerTo, type Type } from "../../ir/types.js";
import type { ArithmeticOperator, ComparisonOperator } from "../ast.js";
import { type CType, isHalf, scalars } from "../types/types.js";

/** For operands that are all constants. */
export const folder: PureEmitter = {
  pure: (op, type, args) => evaluate(op, type, args as Const[]),
};

/** The IR type of a value, or of each component of a vector. */
export function irType(type: CType): Type {
  switch (type.kind) {
    case "integer":
    case "floating":
      return type.ir;
    case "vector":
      return type.element.ir;
    case "pointer":
      return pointerTo(type.pointee.space);
    case "image":
      return "ptr.constant";
    case "pipe":
      return "ptr.global";
    case "sampler":
      return "i32";
    case "event":
    case "queue":
    case "deviceEvent":
    case "reserveId":
      return "i64";
    default:
      return "void";
  }
}

export function memoryType(type: CType): Type {
  return type === scalars.bool ? "i8" : irType(type);
}

export function isSigned(type: CType): boolean {
  return type.kind === "integer" && type.signed;
}

function castOp(from: Type, fromSigned: boolean, to: Type, toSigned: boolean): CastOp {
  const widens = bitWidth(to) > bitWidth(from);
  if (isFloat(from) && isFloat(to)) return widens ? "fpext" : "fptrunc";
  if (isFloat(from)) return toSigned ? "fptosi" : "fptoui";
  if (isFloat(to)) return fromSigned ? "sitofp" : "uitofp";
  if (!widens) return "trunc";
  return fromSigned ? "sext" : "zext";
}

export function bitcast(e: PureEmitter, value: Value, type: Type): Value {
  return value.type === type ? value : e.pure("bitcast", type, [value]);
}

/** An integer that a float would round is far past the largest half, so it too is rounded once. */
function convertHalf(e: PureEmitter, value: Value, from: CType, to: CType): Value {
  if (from === scalars.half) return convertScalar(e, widenHalf(e, value), scalars.float, to);
  const wide = isFloat(value.type) ? value : convertScalar(e, value, from, scalars.float);
  return narrowToHalf(e, wide);
}

function changesSpace(from: Type, to: Type): boolean {
  return isPointer(from) && isPointer(to) && (from === "ptr.generic" || to === "ptr.generic");
}

export function convertScalar(e: PureEmitter, value: Value, from: CType, to: CType): Value {
  if ((from === scalars.half) !== (to === scalars.half)) return convertHalf(e, value, from, to);
  const source = value.type;
  const target = irType(to);
  if (source === target) return value;
  if (target === "i1") return e.pure(isFloat(source) ? "fne" : "ne", "i1", [value, zero(source)]);
  // A constant is null or an offset from it, and so in no space.
  if (changesSpace(source, target) && value.op !== "const")
    return e.pure("spacecast", target, [value]);
  if (isPointer(source)) return convertScalar(e, bitcast(e, value, "i64"), scalars.ulong, to);
  if (isPointer(target)) return bitcast(e, convertScalar(e, value, from, scalars.long), target);
  if (source === "i1" && isFloat(target)) {
    return e.pure("select", target, [value, floatConst(target, 1), zero(target)]);
  }
  return e.pure(castOp(source, isSigned(from), target, isSigned(to)), target, [value]);
}

export function zero(type: Type): Const {
  return { op: "const", type, bits: 0n };
}

/** Narrower integers were promoted, and a vector's components wrap. */
function cannotOverflow(type: CType): boolean {
  return isSigned(type) && type.size >= 4;
}

export function negateScalar(e: PureEmitter, value: Value, type: CType): Value {
  if (isHalf(type)) return halfArithmetic(e, "fneg", [value]);
  if (isFloat(value.type)) return e.pure("fneg", value.type, [value]);
  return e.pure("sub", value.type, [zero(value.type), value], cannotOverflow(type));
}

export function complementScalar(e: PureEmitter, value: Value): Value {
  return e.pure("xor", value.type, [value, intConst(value.type, -1)]);
}

type OpsByType<Op> = [signed: Op, unsigned: Op, floating?: Op];

const arithmeticOps: Record<ArithmeticOperator, OpsByType<PureOp>> = {
  "+": ["add", "add", "fadd"],
  "-": ["sub", "sub", "fsub"],
  "*": ["mul", "mul", "fmul"],
  "/": ["sdiv", "udiv", "fdiv"],
  "%": ["srem", "urem"],
  "&": ["and", "and"],
  "|": ["or", "or"],
  "^": ["xor", "xor"],
  "<<": ["shl", "shl"],
  ">>": ["ashr", "lshr"],
};

const comparisonOps: Record<ComparisonOperator, OpsByType<CompareOp>> = {
  "==": ["eq", "eq", "feq"],
  "!=": ["ne", "ne", "fne"],
  "<": ["slt", "ult", "flt"],
  "<=": ["sle", "ule", "fle"],
  ">": ["slt", "ult", "flt"],
  ">=": ["sle", "ule", "fle"],
};

function opFor<Op>(ops: OpsByType<Op>, type: CType): Op {
  const scalar = type.kind === "vector" ? type.element : type;
  return ops[scalar.kind === "floating" ? 2 : isSigned(scalar) ? 0 : 1] as Op;
}

/** `type` is that of the operands, and may be the vector that they are components of. */
export function arithmeticScalar(
  e: PureEmitter,
  operator: ArithmeticOperator,
  type: CType,
  a: Value,
  b: Value,
): Value {
  const op = opFor(arithmeticOps[operator], type);
  if (isHalf(type)) return halfArithmetic(e, op, [a, b]);
  const nsw = cannotOverflow(type) && (operator === "+" || operator === "-" || operator === "*");
  return e.pure(op, a.type, [a, b], nsw);
}

export function compareScalar(
  e: PureEmitter,
  operator: ComparisonOperator,
  type: CType,
  a: Value,
  b: Value,
): Value {
  const operands = operator[0] === ">" ? [b, a] : [a, b];
  const args = isHalf(type) ? operands.map((half) => widenHalf(e, half)) : operands;
  return e.pure(opFor(comparisonOps[operator], type), "i1", args);
}
