/**
 * Natural loops and their nesting. All back edges to one header make one loop. A cycle with
 * several entries has no header that dominates it, and is not reported.
 */
import { type Block, type Func, predecessors, successors } from "../ir/ir.js";
import { checkLoopDepth } from "../limits.js";
import type { DominatorTree } from "./dominators.js";

export interface Loop {
  header: Block;
  /** The blocks that go back to the header. */
  latches: Block[];
  /** In reverse postorder, those of inner loops included. */
  blocks: Set<Block>;
  parent?: Loop;
  children: Loop[];
  /** 1 for an outermost loop. */
  depth: number;
}

export interface LoopForest {
  /** Each loop comes before the loop around it. */
  loops: Loop[];
  /** The innermost loop that holds the block. */
  loopOf(block: Block): Loop | undefined;
}

export function findLoops(fn: Func, dominators: DominatorTree): LoopForest {
  const sources = predecessors(fn);
  const innermost = new Map<Block, Loop>();
  const loops: Loop[] = [];
  for (const header of dominators.order.toReversed()) {
    const latches = (sources.get(header) as Block[]).filter((source) =>
      dominators.dominates(header, source),
    );
    if (latches.length === 0) continue;
    const loop: Loop = { header, latches, blocks: new Set(), children: [], depth: 1 };
    loops.push(loop);
    claimBlocks(loop, innermost, sources, dominators);
  }
  for (const loop of loops.toReversed()) {
    loop.depth = (loop.parent?.depth ?? 0) + 1;
    checkLoopDepth(fn.name, loop.depth);
    loop.parent?.children.push(loop);
  }
  for (const block of dominators.order) {
    for (let loop = innermost.get(block); loop; loop = loop.parent) loop.blocks.add(block);
  }
  return { loops, loopOf: (block) => innermost.get(block) };
}

/** Searches backward from the latches, stepping over each inner loop to its header. */
function claimBlocks(
  loop: Loop,
  innermost: Map<Block, Loop>,
  sources: Map<Block, Block[]>,
  dominators: DominatorTree,
): void {
  innermost.set(loop.header, loop);
  const pending = [...loop.latches];
  for (let block = pending.pop(); block; block = pending.pop()) {
    let owner = innermost.get(block);
    while (owner?.parent) owner = owner.parent;
    if (owner === loop) continue;
    if (owner) owner.parent = loop;
    else innermost.set(block, loop);
    for (const source of sources.get(owner?.header ?? block) as Block[]) {
      if (dominators.dominates(loop.header, source)) pending.push(source);
    }
  }
}

export interface Edge {
  from: Block;
  to: Block;
}

/** The edges that leave the loop. */
export function exitEdges(loop: Loop): Edge[] {
  const edges: Edge[] = [];
  for (const from of loop.blocks) {
    for (const to of successors(from)) if (!loop.blocks.has(to)) edges.push({ from, to });
  }
  return edges;
}
