/** Orders of a function's blocks, from one depth-first search that keeps its own stack. */
import { type Block, type Func, successors } from "../ir/ir.js";

export interface DepthFirstSearch {
  preorder: Block[];
  postorder: Block[];
  /** Each reachable block's index in `preorder`. */
  numbers: Map<Block, number>;
  /** By preorder number, the block that the search came from; -1 for the entry. */
  parents: number[];
}

/** A branch's false side is searched first, so that its true side leads in reverse postorder. */
export function searchDepthFirst(fn: Func): DepthFirstSearch {
  const entry = fn.blocks[0];
  const preorder = [entry];
  const postorder: Block[] = [];
  const numbers = new Map([[entry, 0]]);
  const parents = [-1];
  const unvisited = [successors(entry).length];
  for (let current = 0; current >= 0; ) {
    if (unvisited[current] === 0) {
      postorder.push(preorder[current]);
      current = parents[current];
      continue;
    }
    const next = successors(preorder[current])[--unvisited[current]];
    if (numbers.has(next)) continue;
    parents.push(current);
    current = preorder.length;
    numbers.set(next, current);
    preorder.push(next);
    unvisited.push(successors(next).length);
  }
  return { preorder, postorder, numbers, parents };
}

/** The reachable blocks, each before its successors except along the back edges of cycles. */
export function reversePostorder(fn: Func): Block[] {
  return searchDepthFirst(fn).postorder.reverse();
}
