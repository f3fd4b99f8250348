/**
 * Puts a function's blocks in the order in which a vector of work-items visits them.
 *
 * Lanes that part at a branch wait at their targets, and the earliest block with waiting lanes
 * runs next. The order is topological but for back edges, and it keeps together each loop and
 * each block with those it encloses. So lanes meet again as early as they can, a loop's lanes
 * stay in one iteration, and a value is always computed before the blocks that use it.
 *
 * Needs: canonical loops.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { findLoops, type LoopForest } from "../analysis/loops.js";
import { type Block, type Func, predecessors, successors } from "../ir/ir.js";

export interface Step {
  block: Block;
  position: number;
  /** The nearest dominator that is in no loop without this block. */
  parent: Step | undefined;
  children: Step[];
  targets: Step[];
  /** On a loop's header. */
  latch: Step | undefined;
}

export interface Schedule {
  steps: Step[];
  loops: LoopForest;
}

function buildTree(fn: Func): Schedule {
  const dominators = dominatorTree(fn);
  const loops = findLoops(fn, dominators);
  const stepOf = new Map<Block | undefined, Step>();
  const steps = fn.blocks.map((block) => {
    let dominator = dominators.parent(block);
    let loop = dominator && loops.loopOf(dominator);
    while (loop && !loop.blocks.has(block)) {
      dominator = dominators.parent(loop.header);
      loop = loop.parent;
    }
    const parent = stepOf.get(dominator);
    const step: Step = { block, position: 0, parent, children: [], targets: [], latch: undefined };
    parent?.children.push(step);
    stepOf.set(block, step);
    return step;
  });
  for (const step of steps) {
    step.targets = successors(step.block).map((target) => stepOf.get(target) as Step);
  }
  for (const loop of loops.loops) {
    (stepOf.get(loop.header) as Step).latch = stepOf.get(loop.latches[0]);
  }
  return { steps, loops };
}

/** Runs the smaller arm of a branch first, so that an `else if` chain has few blocks waiting. */
function orderArms(fn: Func, steps: Step[]): void {
  const entries = predecessors(fn);
  const sizes = new Map<Step, number>();
  for (const step of steps.toReversed()) {
    const sizeOf = (child: Step): number => sizes.get(child) as number;
    const isArm = (child: Step): boolean =>
      step.targets.includes(child) && entries.get(child.block)?.length === 1;
    const arms = step.children.filter(isArm).sort((a, b) => sizeOf(a) - sizeOf(b));
    step.children = [...arms, ...step.children.filter((child) => !isArm(child))];
    sizes.set(
      step,
      step.children.reduce((sum, child) => sum + sizeOf(child), 1),
    );
  }
}

export function scheduleBlocks(fn: Func): Schedule {
  const tree = buildTree(fn);
  orderArms(fn, tree.steps);
  const steps: Step[] = [];
  const stack = [tree.steps[0]];
  for (let step = stack.pop(); step; step = stack.pop()) {
    step.position = steps.length;
    steps.push(step);
    for (const child of step.children.toReversed()) stack.push(child);
  }
  return { steps, loops: tree.loops };
}
