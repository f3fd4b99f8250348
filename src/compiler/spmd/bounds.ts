/**
 * Conditions on ids, such as `id < n`. They change between few lanes of a range, so nearly every
 * vector agrees on them, and its first and last lanes tell whether it does.
 */
import { isPure, type PureInst, type Value } from "../ir/ir.js";
import { bitWidth, isInt } from "../ir/types.js";
import type { Divergence } from "./divergence.js";
import type { LaneBuilder } from "./lane-builder.js";
import { literal, type Operand } from "./lane-ir.js";
import { isUniform, survivesExtension } from "./shape.js";
import type { WideValues } from "./wide-values.js";

const MAX_CONDITION_DEPTH = 8;

const TRUE = literal("i1", 1);
const FALSE = literal("i1", 0);

export type Ordering = "slt" | "sle" | "ult" | "ule";

/** `a op b` is false exactly when `b opposite a` is true. */
const opposites: Record<Ordering, Ordering> = { slt: "sle", sle: "slt", ult: "ule", ule: "ult" };

function isIntegerTest(value: Value): value is PureInst {
  return (
    isPure(value) && value.type === "i1" && value.args.length === 2 && isInt(value.args[0].type)
  );
}

export function isBound(condition: Value, divergence: Divergence, depth = 0): boolean {
  if (isUniform(divergence.shapeOf(condition))) return true;
  if (!isIntegerTest(condition) || depth === MAX_CONDITION_DEPTH) return false;
  if (condition.args[0].type === "i1") {
    return condition.args.every((arg) => isBound(arg, divergence, depth + 1));
  }
  return condition.args.every((arg) => divergence.shapeOf(arg).kind !== "varying");
}

/** Whether `first + span` is reached without wrapping. */
export function staysInRange(
  builder: LaneBuilder,
  first: Operand,
  isSigned: boolean,
  span: number,
): Operand {
  if (span === 0) return TRUE;
  const count = 1n << BigInt(bitWidth(first.type));
  if (Math.abs(span) >= count) return FALSE;
  const least = isSigned ? -count / 2n : 0n;
  const lessOrEqual = isSigned ? "sle" : "ule";
  return span > 0
    ? builder.compare(lessOrEqual, first, least + count - 1n - BigInt(span))
    : builder.compare(lessOrEqual, literal(first.type, least - BigInt(span)), first);
}

/** A linear value's extremes over the lanes, which they are only where `isInOrder` holds. */
export interface Extent {
  least: Operand;
  greatest: Operand;
  isInOrder: Operand;
}

export function extentOf(values: WideValues, value: Value, isSigned: boolean): Extent {
  const { builder, divergence } = values;
  const shape = divergence.shapeOf(value);
  const span = shape.kind === "linear" ? shape.stride * (divergence.lanes - 1) : Infinity;
  const first = values.stored(value);
  const last = builder.binary("add", first, span);
  const cannotWrap = survivesExtension(shape, value.type, divergence.lanes);
  const isInOrder = cannotWrap ? TRUE : staysInRange(builder, first, isSigned, span);
  return span < 0
    ? { least: last, greatest: first, isInOrder }
    : { least: first, greatest: last, isInOrder };
}

/** A scalar that holds only if `a op b` does in every lane. Both values are linear. */
export function isOrdered(values: WideValues, op: Ordering, a: Value, b: Value): Operand {
  const { builder } = values;
  const [low, high] = [a, b].map((value) => extentOf(values, value, op[0] === "s"));
  const isInOrder = builder.binary("and", low.isInOrder, high.isInOrder);
  return builder.binary("and", isInOrder, builder.compare(op, low.greatest, high.least));
}

/**
 * A scalar that holds only if the condition has this outcome in every lane, whether on or off. It
 * may fail where all lanes do agree.
 */
export function allLanesGive(
  values: WideValues,
  condition: Value,
  outcome: boolean,
  depth = 0,
): Operand {
  const { builder } = values;
  const isSimple = values.isWide(condition) && isIntegerTest(condition);
  const test =
    isSimple && depth < MAX_CONDITION_DEPTH && byParts(values, condition, outcome, depth);
  if (test) return test;
  const stored = values.stored(condition);
  if (!stored.wide) return outcome ? stored : builder.not(stored);
  return outcome ? builder.reduce("all", stored) : builder.not(builder.reduce("any", stored));
}

function byParts(
  values: WideValues,
  { op, args }: PureInst,
  outcome: boolean,
  depth: number,
): Operand | undefined {
  const { builder } = values;
  const [a, b] = args;
  if (op === "and" || op === "or") {
    const [left, right] = args.map((arg) => allLanesGive(values, arg, outcome, depth + 1));
    return builder.binary((op === "and") === outcome ? "and" : "or", left, right);
  }
  if (op === "xor" && b.op === "const") {
    return allLanesGive(values, a, outcome === (b.bits === 0n), depth + 1);
  }
  if (a.type === "i1" || args.some((arg) => values.isWide(arg))) return undefined;
  if (op === "eq" || op === "ne") {
    if ((op === "eq") === outcome) return FALSE;
    return builder.binary("or", isOrdered(values, "slt", a, b), isOrdered(values, "slt", b, a));
  }
  const ordering = op as Ordering;
  return outcome ? isOrdered(values, ordering, a, b) : isOrdered(values, opposites[ordering], b, a);
}
