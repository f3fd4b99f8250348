/** Small edits of instructions and edges that several passes share. */
import { reversePostorder } from "../analysis/order.js";
import {
  type Block,
  type Func,
  type Inst,
  isPure,
  isTerminator,
  type Phi,
  type PureInst,
  phis,
  type SourcePosition,
  sameValue,
  successors,
  type Terminator,
  terminator,
  type Value,
} from "../ir/ir.js";
import type { PureOp } from "../ir/ops.js";
import type { Type } from "../ir/types.js";

/** Where a new instruction belongs. Making one does not add it to the block. */
export type Place = Pick<Inst, "block" | "position">;

export function newPure(op: PureOp, type: Type, args: Value[], at: Place, nsw = false): PureInst {
  return { op, type, args, block: at.block, position: at.position, nsw };
}

/** A phi with no inputs yet. */
export function newPhi(type: Type, block: Block): Phi {
  return { op: "phi", type, args: [], block, position: undefined, from: [] };
}

export function newJump(target: Block, { block, position }: Place): Terminator {
  return { op: "jump", type: "void", args: [], block, position, targets: [target] };
}

/** Adds a block that only jumps to `target`. */
export function addJumpBlock(fn: Func, target: Block, position?: SourcePosition): Block {
  const block: Block = { insts: [] };
  block.insts.push(newJump(target, { block, position }));
  fn.blocks.push(block);
  return block;
}

/** Appends a copy of `inst` to `block`. The copy shares no array with the original. */
export function appendCopy(inst: Inst, block: Block, args: Value[]): Inst {
  // Most instructions are pure, and a literal is several times faster than a spread.
  const copy: Inst = isPure(inst) ? newPure(inst.op, inst.type, args, inst, inst.nsw) : { ...inst };
  copy.args = args;
  copy.block = block;
  if (copy.op === "phi") copy.from = [...copy.from];
  else if (isTerminator(copy)) copy.targets = [...copy.targets];
  block.insts.push(copy);
  return copy;
}

export function insertBeforeTerminator(inst: Inst, block: Block): void {
  inst.block = block;
  block.insts.splice(-1, 0, inst);
}

export function addInput(phi: Phi, value: Value, from: Block): void {
  phi.args.push(value);
  phi.from.push(from);
}

export function inputFrom(phi: Phi, from: Block): Value {
  return phi.args[phi.from.indexOf(from)];
}

export function keepInputs(phi: Phi, keep: (from: Block) => boolean): void {
  if (phi.from.every(keep)) return;
  phi.args = phi.args.filter((_, i) => keep(phi.from[i]));
  phi.from = phi.from.filter(keep);
}

/** Tells the phis of `block` that what came from `before` now comes from `after`. */
export function renameSource(block: Block, before: Block, after: Block): void {
  for (const phi of phis(block)) phi.from[phi.from.indexOf(before)] = after;
}

/** Moves an edge's end. The phis at both ends are the caller's to mend. */
export function retarget(from: Block, before: Block, after: Block): void {
  const targets = successors(from);
  targets[targets.indexOf(before)] = after;
}

/** The phis of a target that the block no longer reaches are the caller's to mend. */
export function turnIntoJump(end: Terminator, target: Block): void {
  end.op = "jump";
  end.args = [];
  end.targets = [target];
}

/** Sends the edges from `sources` to `target` through one new block, and returns it. */
export function gatherEdges(fn: Func, sources: Block[], target: Block): Block {
  const block = addJumpBlock(fn, target, terminator(sources[0]).position);
  const gathered = new Set(sources);
  for (const source of sources) retarget(source, target, block);
  for (const phi of phis(target)) {
    const merged = newPhi(phi.type, block);
    phi.from.forEach((from, i) => {
      if (gathered.has(from)) addInput(merged, phi.args[i], from);
    });
    const agree = merged.args.every((arg) => sameValue(arg, merged.args[0]));
    if (!agree) insertBeforeTerminator(merged, block);
    keepInputs(phi, (from) => !gathered.has(from));
    addInput(phi, agree ? merged.args[0] : merged, block);
  }
  return block;
}

/** Puts the blocks in reverse postorder, and drops unreachable ones and inputs along lost edges. */
export function pruneBlocks(fn: Func): void {
  fn.blocks = reversePostorder(fn);
  const reachable = new Set(fn.blocks);
  for (const block of fn.blocks) {
    for (const phi of phis(block)) {
      keepInputs(phi, (from) => reachable.has(from) && successors(from).includes(block));
    }
  }
}
