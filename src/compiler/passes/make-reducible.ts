/**
 * Gives every cycle a single entry, which the vectorizer and WebAssembly both need. All edges to
 * the entries of a cycle go to a new header instead, which dispatches on a number that the edge
 * supplies. No code is duplicated, so no barrier is.
 *
 * Cycles are those of Havlak ("Nesting of Reducible and Irreducible Loops", 1997), outermost
 * first. Each entry of such a cycle can be reached without passing through the cycle, so the new
 * paths take no use out of its definition's dominance.
 *
 * Needs:  no unreachable blocks.
 * Leaves: reducible control flow.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { searchDepthFirst } from "../analysis/order.js";
import { type Block, type Func, predecessors } from "../ir/ir.js";
import { checkLoopDepth } from "../limits.js";
import { addDispatcher, type Sources } from "./add-dispatcher.js";

export function makeReducible(fn: Func): void {
  for (let depth = 1; ; depth++) {
    const all = predecessors(fn);
    const sources: Sources = (block) => all.get(block) as Block[];
    const cycles = outermostIrreducibleCycles(fn, sources);
    if (cycles.length === 0) return;
    checkLoopDepth(fn.name, depth);
    for (const cycle of cycles) {
      const entries = [...cycle].filter((block) => sources(block).some((from) => !cycle.has(from)));
      addDispatcher(fn, entries, sources);
    }
  }
}

function outermostIrreducibleCycles(fn: Func, sources: Sources): Set<Block>[] {
  const dominators = dominatorTree(fn);
  const { preorder, postorder, numbers } = searchDepthFirst(fn);
  const finished = new Map(postorder.map((block, i) => [block, i]));
  const descends = (block: Block, root: Block): boolean =>
    (numbers.get(block) as number) >= (numbers.get(root) as number) &&
    (finished.get(block) as number) <= (finished.get(root) as number);

  const cycles: Set<Block>[] = [];
  const claimed = new Set<Block>();
  for (const head of preorder) {
    const hasSideEntry = sources(head).some(
      (from) => descends(from, head) && !dominators.dominates(head, from),
    );
    if (!hasSideEntry || claimed.has(head)) continue;
    const cycle = new Set([head]);
    for (const block of cycle) {
      claimed.add(block);
      for (const from of sources(block)) if (descends(from, head)) cycle.add(from);
    }
    cycles.push(cycle);
  }
  return cycles;
}
