/**
 * Brings a function to the form that the loop passes and the vectorizer rely on.
 *
 * Needs:  reducible control flow.
 * Leaves: - no unreachable blocks, the others in reverse postorder, and at most one `return`;
 *         - for each loop a preheader and one latch, which both end in a `jump` to the header;
 *         - exit blocks whose predecessors all have one and the same innermost loop;
 *         - LCSSA: outside its loop, a value is used only by phis in the loop's exit blocks.
 */
import { type DominatorTree, dominatorTree } from "../analysis/dominators.js";
import { findLoops, type Loop, type LoopForest } from "../analysis/loops.js";
import { Builder } from "../ir/builder.js";
import { type Block, type Func, predecessors, terminator } from "../ir/ir.js";
import { closeLoops } from "./close-loops.js";
import { gatherEdges, pruneBlocks, turnIntoJump } from "./edit.js";

/** The analyses of a function in canonical form. They hold until its control flow changes. */
export interface CanonicalLoops {
  dominators: DominatorTree;
  forest: LoopForest;
}

export function canonicalizeLoops(fn: Func): CanonicalLoops {
  pruneBlocks(fn);
  mergeReturns(fn);
  let dominators = dominatorTree(fn);
  let forest = findLoops(fn, dominators);
  for (const [block, sources] of predecessors(fn)) shapeEntries(fn, block, sources, forest);
  if (fn.blocks.length > dominators.order.length) {
    dominators = dominatorTree(fn);
    forest = findLoops(fn, dominators);
  }
  fn.blocks = [...dominators.order];
  if (forest.loops.length > 0) closeLoops(fn, dominators, forest);
  return { dominators, forest };
}

/** The block that enters a canonical loop. */
export function preheaderOf(loop: Loop, dominators: DominatorTree): Block {
  return dominators.parent(loop.header) as Block;
}

function mergeReturns(fn: Func): void {
  const returning = fn.blocks.filter((block) => terminator(block).op === "return");
  if (returning.length < 2) return;
  const builder = new Builder(fn, returning[0]);
  builder.block = builder.newBlock();
  const ends = returning.map(terminator);
  const results = ends.flatMap((end) => end.args);
  builder.return(results.length > 0 ? builder.phi(fn.result, results, returning) : undefined);
  for (const end of ends) turnIntoJump(end, builder.block);
}

/** Adds the exit blocks, the preheader and the latch that the edges into one block call for. */
function shapeEntries(fn: Func, block: Block, sources: Block[], forest: LoopForest): void {
  const loop = forest.loopOf(block);
  const isHeader = loop?.header === block;
  const isBackEdge = (from: Block): boolean => isHeader && loop.blocks.has(from);
  const unroll = isHeader ? takeUnrollHint(loop) : undefined;
  const entering: Block[] = [];
  const returning: Block[] = [];
  const exiting = new Map<Loop, Block[]>();
  for (const from of sources) {
    const left = forest.loopOf(from);
    if (!left || left.blocks.has(block)) (isBackEdge(from) ? returning : entering).push(from);
    else if (exiting.has(left)) exiting.get(left)?.push(from);
    else exiting.set(left, [from]);
  }
  for (const group of exiting.values()) {
    if (group.length === sources.length) return;
    (isBackEdge(group[0]) ? returning : entering).push(gatherEdges(fn, group, block));
  }
  if (!isHeader) return;
  singleJump(fn, entering, block);
  const latch = singleJump(fn, returning, block);
  if (unroll !== undefined) terminator(latch).unroll = unroll;
}

function takeUnrollHint(loop: Loop): number | undefined {
  let hint: number | undefined;
  for (const end of loop.latches.map(terminator)) {
    hint ??= end.unroll;
    if (end.unroll !== undefined) end.unroll = undefined;
  }
  return hint;
}

function singleJump(fn: Func, sources: Block[], header: Block): Block {
  const isSingle = sources.length === 1 && terminator(sources[0]).op === "jump";
  return isSingle ? sources[0] : gatherEdges(fn, sources, header);
}
