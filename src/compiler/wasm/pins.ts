/**
 * Finds where a result should be stored only so that it is computed there.
 *
 * V8's TurboFan keeps accesses in order but leaves arithmetic until its result is needed. In an
 * unrolled sum of products it then makes all the loads first, and spills every one of them.
 */
import { hasEffect, type LaneInst, type Operand, type Register } from "../spmd/lane-ir.js";
import type { Operands } from "./operands.js";

/** Loaded registers that wait for their use, before that leaves too few for the rest. */
const MAX_WAITING = 8;

/** For some of a block's instructions, the values to store after it. */
export function findPins(insts: LaneInst[], operands: Operands): Map<LaneInst, Register[]> {
  const pins = new Map<LaneInst, Register[]>();
  /** Since the last pin: what was loaded, or computed from that, with the uses it has left. */
  const open = new Map<Operand, { isLoaded: boolean; usesLeft: number }>();
  const computed = new Set<Register>();
  let [waiting, computedParts] = [0, 0];
  const reset = (): void => {
    open.clear();
    computed.clear();
    [waiting, computedParts] = [0, 0];
  };
  for (const inst of insts) {
    const isLoaded = inst.op === "load" || inst.op === "loadLanes";
    const follows = inst.args.some((arg) => open.has(arg));
    for (const arg of inst.args) {
      const state = open.get(arg);
      if (!state || --state.usesLeft > 0) continue;
      if (state.isLoaded) waiting += operands.partCount(arg);
      else if (computed.delete(arg as Register)) computedParts -= operands.partCount(arg);
    }
    if (hasEffect(inst) && computed.size === 0) reset();
    for (const result of isLoaded || follows ? inst.results : []) {
      if (operands.isVariable(result)) continue;
      open.set(result, { isLoaded, usesLeft: operands.usesOf(result).length });
      if (isLoaded) continue;
      computed.add(result);
      computedParts += operands.partCount(result);
    }
    if (waiting >= MAX_WAITING && 2 * computedParts <= waiting) {
      pins.set(inst, [...computed]);
      reset();
    }
  }
  return pins;
}
