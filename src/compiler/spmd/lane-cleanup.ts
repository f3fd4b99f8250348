/**
 * Removes the lane code that nothing needs. Widening makes both the vector and the scalar parts of
 * every address, and leaves it to this pass to keep those that are used.
 */
import {
  hasEffect,
  type LaneBlock,
  type LaneInst,
  type Operand,
  type Register,
} from "./lane-ir.js";

export function findAssignments(blocks: LaneBlock[]): Map<Operand, LaneInst[]> {
  const assignments = new Map<Operand, LaneInst[]>();
  for (const block of blocks) {
    for (const inst of block.insts) {
      for (const result of inst.results) {
        const known = assignments.get(result);
        if (known) known.push(inst);
        else assignments.set(result, [inst]);
      }
    }
  }
  return assignments;
}

/** The blocks that control can reach from `start`, each before its successors but for loops. */
export function orderBlocks(start: LaneBlock, crossBarriers: boolean): LaneBlock[] {
  const targetsOf = ({ exit }: LaneBlock): LaneBlock[] =>
    crossBarriers || exit.op !== "barrier" ? [...exit.targets] : [];
  const order: LaneBlock[] = [];
  const seen = new Set([start]);
  const path = [{ block: start, targets: targetsOf(start) }];
  while (path.length > 0) {
    const { block, targets } = path[path.length - 1];
    const next = targets.pop();
    if (!next) {
      order.push(block);
      path.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      path.push({ block: next, targets: targetsOf(next) });
    }
  }
  return order.reverse();
}

/** Gives the remaining blocks in order. */
export function removeUnusedCode(entry: LaneBlock): LaneBlock[] {
  const blocks = orderBlocks(entry, true);
  const assignments = findAssignments(blocks);
  const used = new Set<Register>();
  const use = ({ args }: { args: Operand[] }): void => {
    for (const arg of args) if (arg.kind === "register") used.add(arg);
  };
  for (const block of blocks) {
    block.insts.filter(hasEffect).forEach(use);
    use(block.exit);
  }
  for (const operand of used) assignments.get(operand)?.forEach(use);
  for (const block of blocks) {
    block.insts = block.insts.filter(
      (inst) => hasEffect(inst) || inst.results.some((result) => used.has(result)),
    );
  }
  return blocks;
}
