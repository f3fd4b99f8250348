/**
 * Finds the opening of a kernel: the blocks in which a work-item has changed nothing yet.
 *
 * Nearly every vector passes a guard such as `if (id < n)` whole, or fails it whole. So the kernel
 * is widened twice. The usual copy takes that for granted in its opening, and needs no masks there.
 * A vector for which it is wrong starts again in the general copy.
 */
import type { Inst } from "../ir/ir.js";
import type { Schedule, Step } from "./schedule.js";

export interface Opening {
  /** Whose branches may be taken to be the same for all lanes. */
  guards: ReadonlySet<Step>;
  /** Those before any loop, where a wrong guess at a value's shape wastes little. */
  guesses: ReadonlySet<Inst>;
}

function canBeRepeated(inst: Inst): boolean {
  if (inst.op === "load") return !inst.volatile;
  if (inst.op === "store") return inst.args[0].type === "ptr.private";
  return inst.op !== "atomic" && inst.op !== "barrier";
}

export function findOpening({ steps, loops }: Schedule): Opening {
  const guards = new Set<Step>();
  const guesses = new Set<Inst>();
  const afterEffect = new Set<Step>();
  const afterLoop = new Set<Step>();
  for (const step of steps) {
    const { insts } = step.block;
    const loop = loops.loopOf(step.block);
    // A loop's exit comes after all of its blocks have run.
    const mayHaveRun = loop?.header === step.block ? [...loop.blocks] : [step.block];
    const repeatable = mayHaveRun.every((block) => block.insts.every(canBeRepeated));
    if (!afterEffect.has(step) && !afterLoop.has(step) && !loop) {
      for (const inst of insts) {
        if (!canBeRepeated(inst)) break;
        guesses.add(inst);
      }
    }
    if (afterEffect.has(step) || !repeatable) {
      for (const target of step.targets) afterEffect.add(target);
    } else if (!loop) {
      guards.add(step);
    }
    if (loop || afterLoop.has(step)) for (const target of step.targets) afterLoop.add(target);
  }
  return { guards, guesses };
}
