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
import { Builder } from "../ir/builder.js";
import { intConst, undef } from "../ir/constants.js";
import { type Block, type Func, phis, predecessors, terminator } from "../ir/ir.js";
import { checkLoopDepth } from "../limits.js";
import { addJumpBlock, inputFrom, retarget } from "./edit.js";

type Sources = (block: Block) => Block[];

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

function addDispatcher(fn: Func, entries: Block[], sources: Sources): void {
  const builder = new Builder(fn, entries[0]);
  const header = builder.newBlock();
  builder.block = header;
  builder.position = terminator(entries[0]).position;
  const edges = entries.flatMap((entry, number) =>
    sources(entry).map((from) => {
      const via = addJumpBlock(fn, header, builder.position);
      retarget(from, entry, via);
      return { from, via, entry, number };
    }),
  );
  const vias = edges.map(({ via }) => via);
  for (const entry of entries) {
    const moved = phis(entry);
    entry.insts.splice(0, moved.length);
    for (const phi of moved) {
      phi.args = edges.map((edge) =>
        edge.entry === entry ? inputFrom(phi, edge.from) : undef(phi.type),
      );
      phi.from = [...vias];
      phi.block = header;
      header.insts.push(phi);
    }
  }
  const numbers = edges.map(({ number }) => intConst("i32", number));
  const selector = builder.phi("i32", numbers, vias);
  for (let number = 0; number < entries.length - 1; number++) {
    const otherwise = number === entries.length - 2 ? entries[number + 1] : builder.newBlock();
    const chosen = builder.compare("eq", selector, intConst("i32", number));
    builder.branch(chosen, entries[number], otherwise);
    builder.block = otherwise;
  }
}
