/**
 * Moves what does not change in a loop to the preheader of the outermost loop that allows it.
 * Pure operations are total, so they move even from under a condition. A load moves if nothing in
 * the loop may write there, and it either cannot fault or runs whenever the loop is entered.
 *
 * Needs:  reducible control flow.
 * Leaves: the form of `canonicalizeLoops`.
 */
import type { Loop } from "../analysis/loops.js";
import { isAlwaysReadable, locationOf } from "../analysis/memory.js";
import { BlockEffects, type History, isUnchangedSince } from "../analysis/write-history.js";
import { type Func, type Inst, isInst, isPure } from "../ir/ir.js";
import { type CanonicalLoops, canonicalizeLoops, preheaderOf } from "./canonicalize-loops.js";
import { insertBeforeTerminator } from "./edit.js";

export function hoistInvariants(
  fn: Func,
  { dominators, forest }: CanonicalLoops = canonicalizeLoops(fn),
): boolean {
  const effects = new BlockEffects();
  const writes = new Map<Loop, History>();
  const canLeave = (inst: Inst, loop: Loop): boolean => {
    if (inst.args.some((arg) => isInst(arg) && loop.blocks.has(arg.block))) return false;
    if (inst.op !== "load") return isPure(inst) || inst.op === "workitem" || inst.op === "launch";
    const location = locationOf(inst);
    if (inst.volatile || (inst.block !== loop.header && !isAlwaysReadable(location))) return false;
    if (!writes.has(loop)) writes.set(loop, effects.after(loop.blocks, undefined));
    return isUnchangedSince(location, undefined, writes.get(loop));
  };

  let changed = false;
  for (const block of dominators.order) {
    const innermost = forest.loopOf(block);
    if (!innermost) continue;
    for (const inst of block.insts) {
      let loop: Loop | undefined = innermost;
      for (; loop && canLeave(inst, loop); loop = loop.parent) {
        inst.block = preheaderOf(loop, dominators);
      }
      if (inst.block === block) continue;
      insertBeforeTerminator(inst, inst.block);
      changed = true;
    }
    block.insts = block.insts.filter((inst) => inst.block === block);
  }
  return changed;
}
