/** Computes each kind of operation from the components of its operands. */
import { intConst } from "../../ir/constants.js";
import { halfArithmetic } from "../../ir/half.js";
import type { Value } from "../../ir/ir.js";
import { bitWidth, intType } from "../../ir/types.js";
import { emitPrintf } from "../../printf/emit.js";
import type { ScalarName } from "../../signature.js";
import type { ExprOf, Operation } from "../ast.js";
import {
  type CType,
  componentCount,
  componentType,
  isArithmetic,
  isHalf,
  type PointerType,
} from "../types/types.js";
import type { Emitter } from "./emitter.js";
import { indexBy, pointerValue, shuffled } from "./memory.js";
import {
  arithmeticScalar,
  bitcast,
  compareScalar,
  complementScalar,
  convertScalar,
  irType,
  negateScalar,
  zero,
} from "./scalars.js";

function convert(e: Emitter, values: Value[], from: CType, to: CType): Value[] {
  const [source, target] = [componentType(from), componentType(to)];
  const converted = values.map((value) => convertScalar(e, value, source, target));
  const count = componentCount(to);
  return converted.length === count ? converted : new Array(count).fill(converted[0]);
}

/** Little-endian. The fourth component of a vector of three reads as zero. */
export function reinterpret(e: Emitter, values: Value[], to: CType): Value[] {
  const target = irType(to);
  const [fromBits, toBits] = [bitWidth(values[0].type), bitWidth(target)];
  const [fromInt, toInt] = [intType(fromBits), intType(toBits)];
  const count = componentCount(to);
  if (fromBits === toBits) {
    return Array.from({ length: count }, (_, i) => bitcast(e, values[i] ?? zero(target), target));
  }
  const words = values.map((value) => bitcast(e, value, fromInt));
  const split = (i: number): Value => {
    const word = words[Math.floor((i * toBits) / fromBits)] ?? zero(fromInt);
    const shift = (i * toBits) % fromBits;
    const moved = shift ? e.pure("lshr", fromInt, [word, intConst(fromInt, shift)]) : word;
    return e.pure("trunc", toInt, [moved]);
  };
  const join = (i: number): Value =>
    words
      .slice((i * toBits) / fromBits, ((i + 1) * toBits) / fromBits)
      .map((word) => e.pure("zext", toInt, [word]))
      .reduce((low, part, k) => {
        const high = e.pure("shl", toInt, [part, intConst(toInt, k * fromBits)]);
        return e.pure("or", toInt, [low, high]);
      });
  const component = fromBits > toBits ? split : join;
  return Array.from({ length: count }, (_, i) => bitcast(e, component(i), target));
}

function multiplyAdd(e: Emitter, node: ExprOf<"multiplyAdd">, operands: Value[][]): Value[] {
  const [first, second, third] = operands;
  const [a, b, c] = node.productFirst ? [first, second, third] : [second, third, first];
  const type = irType(node.type);
  return a.map((_, i) => {
    const factor = node.negateProduct ? negateScalar(e, a[i], node.type) : a[i];
    const addend = node.negateAddend ? negateScalar(e, c[i], node.type) : c[i];
    // A product of halves is exact in a float, so every target gives the same result.
    if (isHalf(node.type)) return halfArithmetic(e, "mad", [factor, b[i], addend]);
    // With constant factors nothing is contracted, so the result does not depend on the target.
    if (factor.op === "const" && b[i].op === "const") {
      return e.pure("fadd", type, [e.pure("fmul", type, [factor, b[i]]), addend]);
    }
    return e.pure("mad", type, [factor, b[i], addend]);
  });
}

function compare(e: Emitter, node: ExprOf<"compare">, [a, b]: Value[][]): Value[] {
  return a.map((_, i) => {
    const truth = compareScalar(e, node.operator, node.operands[0].type, a[i], b[i]);
    return node.type.kind === "vector" ? e.pure("sext", irType(node.type), [truth]) : truth;
  });
}

function select(e: Emitter, [tests, a, b]: Value[][]): Value[] {
  const truths = tests.map((test) => {
    if (test.type === "i1") return test;
    if (test.op === "sext" && test.args[0].type === "i1") return test.args[0];
    return e.pure("slt", "i1", [test, zero(test.type)]);
  });
  return a.map((_, i) => e.pure("select", a[i].type, [truths[i] ?? truths[0], a[i], b[i]]));
}

export function pointerDifference(e: Emitter, stride: number, a: Value, b: Value): Value {
  const bytes = e.pure("sub", "i64", [bitcast(e, a, "i64"), bitcast(e, b, "i64")]);
  if (stride <= 1) return bytes;
  const shift = Math.log2(stride);
  return Number.isInteger(shift)
    ? e.pure("ashr", "i64", [bytes, intConst("i64", shift)])
    : e.pure("sdiv", "i64", [bytes, intConst("i64", stride)]);
}

function intrinsic(e: Emitter, { intrinsic, type }: ExprOf<"intrinsic">, args: Value[]): Value[] {
  switch (intrinsic.kind) {
    case "pure":
      if (isHalf(type)) return [halfArithmetic(e, intrinsic.op, args)];
      return [e.pure(intrinsic.op, args[0].type, args)];
    case "atomic":
      return [e.builder.atomic(intrinsic.operation, args[0], args.slice(1))];
    case "workitem":
      return [e.builder.workItem(intrinsic.query, args[0])];
    case "subgroup": {
      const result = e.builder.subGroup(intrinsic.operation, args);
      return result.type === "void" ? [] : [result];
    }
    case "work_dim":
    case "arguments":
      return [e.builder.launch(intrinsic.kind)];
    case "barrier":
      e.builder.sync("barrier");
      return [];
    case "fence":
      e.builder.sync("fence", intrinsic.strength);
      return [];
  }
}

function printf(e: Emitter, node: Operation, [[format], ...rest]: Value[][]): Value {
  const args = rest.map((components, i) => {
    const type = componentType(node.operands[i + 1].type);
    const scalar = isArithmetic(type) ? (type.name as ScalarName) : ("pointer" as const);
    return { scalar, components };
  });
  return emitPrintf(e.builder, format, args);
}

function strideOf(node: Operation): number {
  return (node.operands[0].type as PointerType).pointee.type.size;
}

export function applyOperation(e: Emitter, node: Operation, operands: Value[][]): Value[] {
  const [a, b] = operands;
  e.at(node.span);
  switch (node.kind) {
    case "convert":
      return convert(e, a, node.operands[0].type, node.type);
    case "reinterpret":
      return reinterpret(e, a, node.type);
    case "negate":
      return a.map((value) => negateScalar(e, value, node.type));
    case "complement":
      return a.map((value) => complementScalar(e, value));
    case "arithmetic":
      return a.map((value, i) => arithmeticScalar(e, node.operator, node.type, value, b[i]));
    case "multiplyAdd":
      return multiplyAdd(e, node, operands);
    case "compare":
      return compare(e, node, operands);
    case "pointerAdd": {
      const start = { base: a[0], offset: 0, align: 1, volatile: false };
      return [pointerValue(e, indexBy(e, start, b[0], strideOf(node)))];
    }
    case "pointerDifference":
      return [pointerDifference(e, strideOf(node), a[0], b[0])];
    case "concatenate":
      return operands.flat();
    case "shuffle":
      return shuffled(a, node.indices);
    case "select":
      return select(e, operands);
    case "intrinsic":
      return intrinsic(e, node, operands.flat());
    case "printf":
      return [printf(e, node, operands)];
  }
}
