/** Copies of a part of a function, for the passes that keep several versions of it. */
import { type Block, type Func, isTerminator, phis, successors, type Value } from "../ir/ir.js";
import { addInput, appendCopy, inputFrom } from "./edit.js";

/** Finds a copy's blocks and values by the originals. What was not copied stands for itself. */
export class BlockCopies {
  readonly blocks = new Map<Block, Block>();
  readonly values = new Map<Value, Value>();

  block(original: Block): Block {
    return this.blocks.get(original) ?? original;
  }

  value(original: Value): Value {
    return this.values.get(original) ?? original;
  }
}

/** Adds the copies to `fn`. They refer to each other, and nothing leads to them yet. */
export function copyBlocks(fn: Func, originals: Iterable<Block>): BlockCopies {
  const copies = new BlockCopies();
  for (const original of originals) {
    const block: Block = { insts: [] };
    copies.blocks.set(original, block);
    for (const inst of original.insts) copies.values.set(inst, appendCopy(inst, block, inst.args));
  }
  for (const block of copies.blocks.values()) {
    fn.blocks.push(block);
    for (const inst of block.insts) {
      inst.args = inst.args.map((arg) => copies.value(arg));
      if (inst.op === "phi") inst.from = inst.from.map((from) => copies.block(from));
      else if (isTerminator(inst)) inst.targets = inst.targets.map((to) => copies.block(to));
    }
  }
  return copies;
}

/** Gives the phis outside the copies an input for each edge that now arrives from them. */
export function joinExits(copies: BlockCopies): void {
  for (const [original, copy] of copies.blocks) {
    for (const target of successors(original)) {
      if (copies.blocks.has(target)) continue;
      for (const phi of phis(target)) addInput(phi, copies.value(inputFrom(phi, original)), copy);
    }
  }
}

export function copyFunction(fn: Func): Func {
  const copy: Func = { ...fn, blocks: [] };
  copyBlocks(copy, fn.blocks);
  return copy;
}

export function countInsts(blocks: Iterable<Block>): number {
  let count = 0;
  for (const block of blocks) count += block.insts.length;
  return count;
}
