/** What the rules of `fold.ts` have in common. */
import { boolConst } from "../../ir/constants.js";
import type { PureInst, Value } from "../../ir/ir.js";
import type { PureOp } from "../../ir/ops.js";
import type { Type } from "../../ir/types.js";

export interface Rewriter {
  readonly flushSubnormals: boolean;
  /** The simplest form of an operation, placed before the instruction under study. */
  make(op: PureOp, type: Type, args: Value[], nsw?: boolean): Value;
}

/**
 * Gives a simpler value with the same bits, if it knows one. The operands are already simplified,
 * are not all constants, and have a constant on the right if they commute.
 */
export type Rule = (inst: PureInst, rewriter: Rewriter) => Value | undefined;
export type Rules = Partial<Record<PureOp, Rule>>;

export function hasBits(value: Value, bits: bigint): boolean {
  return value.op === "const" && value.bits === bits;
}

/** The `n` of a constant 2^n. */
export function exactLog2(value: Value): number | undefined {
  if (value.op !== "const" || value.bits === 0n) return undefined;
  return (value.bits & (value.bits - 1n)) === 0n ? value.bits.toString(2).length - 1 : undefined;
}

export function negate(condition: Value, rewriter: Pick<Rewriter, "make">): Value {
  return rewriter.make("xor", "i1", [condition, boolConst(true)]);
}

/** The condition that this one is the negation of. */
export function negated(condition: Value): Value | undefined {
  return condition.op === "xor" && hasBits(condition.args[1], 1n) ? condition.args[0] : undefined;
}

export function isExtension(value: Value): value is PureInst & { op: "zext" | "sext" } {
  return value.op === "zext" || value.op === "sext";
}
