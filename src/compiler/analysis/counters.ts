/** The header phis that advance by the same step in every iteration of a canonical loop. */

import { isInst, type Value } from "../ir/ir.js";
import type { Loop } from "./loops.js";
import { counterInputs } from "./trip-count.js";

export interface Counter {
  start: Value;
  step: Value;
  nsw: boolean;
}

export function isInvariant(value: Value, loop: Loop): boolean {
  return !isInst(value) || !loop.blocks.has(value.block);
}

export function asCounter(value: Value, loop: Loop): Counter | undefined {
  if (value.op !== "phi" || value.block !== loop.header) return undefined;
  const { start, next } = counterInputs(value, loop);
  if (next.op !== "add" || next.args[0] !== value) return undefined;
  const step = next.args[1];
  return isInvariant(step, loop) ? { start, step, nsw: next.nsw } : undefined;
}
