/**
 * Finds the tests such as `if (id < n)` with which a kernel opens.
 *
 * Nearly every vector passes such a guard whole, or fails it whole. So the kernel is widened twice:
 * once taking that for granted, with no masks, and once in general. A vector that a guard divides
 * starts again in the general copy, which is sound because it has changed nothing yet.
 */
import { type Inst, isPure, terminator, type Value } from "../ir/ir.js";
import type { Divergence } from "./divergence.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";

const MAX_CONDITION_DEPTH = 8;

function canBeRepeated(inst: Inst): boolean {
  if (inst.op === "load") return !inst.volatile;
  return inst.op !== "store" && inst.op !== "atomic";
}

/** Whether a condition is made of bounds on ids, which change only between a few lanes of a range. */
function isBound(condition: Value, divergence: Divergence, depth = 0): boolean {
  if (isUniform(divergence.shapeOf(condition))) return true;
  if (!isPure(condition) || depth === MAX_CONDITION_DEPTH) return false;
  if (condition.args.every((arg) => arg.type === "i1")) {
    return condition.args.every((arg) => isBound(arg, divergence, depth + 1));
  }
  const isOrdering = ["slt", "sle", "ult", "ule"].includes(condition.op);
  return isOrdering && condition.args.every((arg) => divergence.shapeOf(arg).kind !== "varying");
}

/** For a kernel without barriers. */
export function findGuards(divergence: Divergence): Set<Step> {
  const { steps, loops } = divergence.schedule;
  const guards = new Set<Step>();
  const tooLate = new Set<Step>();
  for (const step of steps) {
    const isEarly =
      !tooLate.has(step) && !loops.loopOf(step.block) && step.block.insts.every(canBeRepeated);
    if (!isEarly) for (const target of step.targets) tooLate.add(target);
    if (!divergence.diverges(step)) continue;
    // From the first branch that really divides lanes, there are masks in any case.
    if (!isEarly || !isBound(terminator(step.block).args[0], divergence)) break;
    guards.add(step);
  }
  return guards;
}
