/**
 * Operations that keep an id evenly spaced in nearly every vector: a clamp to a picture's edge, or
 * the row and column that `id / width` and `id % width` give. The usual copy of a kernel computes
 * them for lane 0 alone, and tests that the other lanes follow.
 */
import type { PureInst } from "../ir/ir.js";
import { extentOf, isOrdered } from "./bounds.js";
import type { Operand } from "./lane-ir.js";
import { isUniform, linear, type Shape, uniform } from "./shape.js";
import type { WideValues } from "./wide-values.js";

/** The shape that the operation has while its test holds, if it has one. */
export function speculatedShape(inst: PureInst, operands: Shape[]): Shape | undefined {
  const moving = operands.filter((shape) => !isUniform(shape));
  const [id] = moving;
  if (moving.length !== 1 || id.kind !== "linear" || id.stride < 0) return undefined;
  switch (inst.op) {
    case "smin":
    case "smax":
    case "umin":
    case "umax":
      return id;
    case "and":
      return linear(id.stride);
    case "urem":
    case "srem":
      return id === operands[0] ? linear(id.stride) : undefined;
    case "udiv":
    case "sdiv":
    case "lshr":
    case "ashr":
      return id === operands[0] ? uniform : undefined;
    default:
      return undefined;
  }
}

/** Whether all lanes follow `result`, which is the operation on lane 0. */
export function speculationHolds(values: WideValues, inst: PureInst, result: Operand): Operand {
  const { builder, divergence } = values;
  const { op, type, args } = inst;
  const [id, other] = isUniform(divergence.shapeOf(args[0])) ? args.toReversed() : args;
  if (op === "smin" || op === "umin")
    return isOrdered(values, op[0] === "s" ? "sle" : "ule", id, other);
  if (op === "smax" || op === "umax")
    return isOrdered(values, op[0] === "s" ? "sle" : "ule", other, id);

  const isSigned = op === "ashr" || op === "sdiv" || op === "srem";
  const { least, greatest, isInOrder } = extentOf(values, id, isSigned);
  const also = (test: Operand): Operand => builder.binary("and", isInOrder, test);
  const operand = values.stored(other);
  if (op === "lshr" || op === "ashr") {
    return also(builder.compare("eq", builder.binary(op, greatest, operand), result));
  }

  const span = builder.binary("sub", greatest, least);
  if (op === "and") {
    // A mask of low ones takes a remainder.
    const gaps = builder.binary("and", operand, builder.binary("add", operand, 1));
    const fits = builder.compare("ule", span, builder.binary("sub", operand, result));
    return also(builder.binary("and", builder.compare("eq", gaps, 0), fits));
  }
  const remainder = builder.binary(isSigned ? "srem" : "urem", least, operand);
  const fits = builder.compare("ult", span, builder.binary("sub", operand, remainder));
  if (!isSigned) return also(fits);
  const isNegative = builder.compare(
    "slt",
    builder.compute("or", type, false, [least, operand]),
    0,
  );
  return also(builder.binary("and", builder.not(isNegative), fits));
}
