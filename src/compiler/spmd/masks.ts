/**
 * Finds the blocks that need a mask of their own. Most do not: the block after an `if`, or after a
 * loop, runs with the lanes that entered it.
 */
import type { Divergence } from "./divergence.js";
import type { Step } from "./schedule.js";

/** Which lanes a block runs with: all that started, those of its parent, or those sent to it. */
export type MaskSource = "start" | "parent" | "own";

/** Lanes that left the block at `from` and wait at `to` miss every block between. */
interface Bypass {
  from: number;
  to: number;
}

/** For each step, the latest earlier step from which lanes may bypass it, or -1. */
function latestBypasses(divergence: Divergence): number[] {
  const open: Bypass[] = [];
  return divergence.schedule.steps.map((step) => {
    while (open.length > 0 && open[open.length - 1].to <= step.position) open.pop();
    const latest = open.at(-1)?.from ?? -1;
    for (const target of step.targets) {
      if (divergence.defers(step, target)) open.push({ from: step.position, to: target.position });
    }
    return latest;
  });
}

/** Indexed by position. */
export function findMaskSources(divergence: Divergence): MaskSource[] {
  const bypassedFrom = latestBypasses(divergence);
  return divergence.schedule.steps.map((step: Step): MaskSource => {
    if (!step.parent || divergence.waitingPast(step).length === 0) return "start";
    // A header loses the lanes that bypass its latch.
    const last = step.latch ?? step;
    return bypassedFrom[last.position] < step.parent.position ? "parent" : "own";
  });
}
