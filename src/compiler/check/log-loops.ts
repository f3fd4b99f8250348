/**
 * Judging an access to shared memory takes ten times the code of noting it in a log. So a work-item
 * logs its accesses, and a copy of the judge stands only where the log must be emptied: before a
 * barrier, a fence or a return, and in each loop that could otherwise fill it without end.
 *
 * Needs: reducible control flow.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { findLoops, type Loop } from "../analysis/loops.js";
import type { Block, Func, Inst } from "../ir/ir.js";

/** Another work-item may run next, or what is ordered changes. */
export function needsEmptyLog({ op }: Inst): boolean {
  return op === "barrier" || op === "fence" || op === "return";
}

/** By block, the header of its innermost loop, unless every iteration of that empties the log. */
export function findFillingLoops(fn: Func): Map<Block, Block> {
  const dominators = dominatorTree(fn);
  const { loopOf } = findLoops(fn, dominators);
  const emptied = new Set<Loop>();
  for (const block of fn.blocks.filter(({ insts }) => insts.some(needsEmptyLog))) {
    const loop = loopOf(block);
    if (loop?.latches.every((latch) => dominators.dominates(block, latch))) emptied.add(loop);
  }
  const headers = new Map<Block, Block>();
  for (const block of fn.blocks) {
    const loop = loopOf(block);
    if (loop && !emptied.has(loop)) headers.set(block, loop.header);
  }
  return headers;
}
