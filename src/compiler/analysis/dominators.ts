/**
 * Dominators, by the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck, "Finding Dominators in
 * Practice", 2006). Unreachable blocks are not in the tree, and dominate nothing.
 */
import { type Block, type Func, successors } from "../ir/ir.js";
import { type DepthFirstSearch, searchDepthFirst } from "./order.js";

export interface DominatorTree {
  /** The reachable blocks in reverse postorder, where each follows all that dominate it. */
  readonly order: Block[];
  /** The immediate dominator. The entry has none. */
  parent(block: Block): Block | undefined;
  /** In reverse postorder. */
  children(block: Block): Block[];
  /** Takes constant time. A block dominates itself. */
  dominates(a: Block, b: Block): boolean;
}

interface TreeNode {
  parent: Block | undefined;
  children: Block[];
  /** The subtree holds the preorder numbers from `first`, and `size` of them. */
  first: number;
  size: number;
}

export function dominatorTree(fn: Func): DominatorTree {
  const search = searchDepthFirst(fn);
  const { preorder, numbers } = search;
  const parents = immediateDominators(search);
  const nodes = parents.map(
    (parent): TreeNode => ({
      parent: parent < 0 ? undefined : preorder[parent],
      children: [],
      first: 0,
      size: 1,
    }),
  );
  for (let i = nodes.length - 1; i > 0; i--) nodes[parents[i]].size += nodes[i].size;

  const order = search.postorder.reverse();
  const nextFree = nodes.map(() => 1);
  for (const block of order.slice(1)) {
    const i = numbers.get(block) as number;
    nodes[parents[i]].children.push(block);
    nodes[i].first = nextFree[parents[i]];
    nextFree[parents[i]] += nodes[i].size;
    nextFree[i] = nodes[i].first + 1;
  }

  const nodeOf = (block: Block): TreeNode | undefined => {
    const i = numbers.get(block);
    return i === undefined ? undefined : nodes[i];
  };
  return {
    order,
    parent: (block) => nodeOf(block)?.parent,
    children: (block) => nodeOf(block)?.children ?? [],
    dominates(a, b) {
      const above = nodeOf(a);
      const below = nodeOf(b);
      if (!above || !below) return false;
      return below.first >= above.first && below.first < above.first + above.size;
    },
  };
}

/** Visits the tree in preorder. `leave` follows a block's whole subtree. */
export function walkDominatorTree(
  tree: DominatorTree,
  enter: (block: Block) => void,
  leave?: (block: Block) => void,
): void {
  const stack = [{ block: tree.order[0], visited: 0 }];
  enter(tree.order[0]);
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    const children = tree.children(top.block);
    if (top.visited === children.length) {
      leave?.(top.block);
      stack.pop();
    } else {
      const block = children[top.visited++];
      enter(block);
      stack.push({ block, visited: 0 });
    }
  }
}

/** Blocks are their preorder numbers, here and below. */
function immediateDominators(search: DepthFirstSearch): number[] {
  const semi = semidominators(search);
  const result = [...search.parents];
  for (let i = 1; i < result.length; i++) {
    while (result[i] > semi[i]) result[i] = result[result[i]];
  }
  return result;
}

function semidominators({ preorder, numbers, parents }: DepthFirstSearch): number[] {
  const sources = preorder.map((): number[] => []);
  preorder.forEach((block, i) => {
    for (const target of successors(block)) sources[numbers.get(target) as number].push(i);
  });
  const semi = preorder.map((_, i) => i);
  const least = [...semi];
  const ancestors = [...parents];

  /** The least semidominator on the path from `start` up through the blocks after `limit`. */
  const leastOnPath = (start: number, limit: number): number => {
    const path: number[] = [];
    for (let i = start; ancestors[i] > limit; i = ancestors[i]) path.push(i);
    for (const i of path.reverse()) {
      least[i] = Math.min(least[i], least[ancestors[i]]);
      ancestors[i] = ancestors[ancestors[i]];
    }
    return least[start];
  };

  for (let i = preorder.length - 1; i > 0; i--) {
    for (const source of sources[i]) {
      semi[i] = Math.min(semi[i], source <= i ? source : leastOnPath(source, i));
    }
    least[i] = semi[i];
  }
  return semi;
}
