/**
 * Narrows sequentially consistent fences of the device to the work-group, where the access that
 * follows makes the rest needless. This is for a CPU, where one thread runs a whole group: there a
 * group's fence is free, and the device's takes ten times as long as the atomic behind it.
 *
 * Needs:  generic pointers lowered. No later pass may remove an atomic or make it plain.
 * Leaves: only the kinds of fences changed.
 */
import { effectOf } from "../analysis/memory.js";
import type { Func, Inst } from "../ir/ir.js";

/** `atomicsAreFences`: no access passes an atomic update of global memory, in either direction. */
export function narrowFences(fn: Func, atomicsAreFences: boolean): void {
  for (const { insts } of fn.blocks) {
    let previous: Inst | undefined;
    for (const inst of insts) {
      if (inst.op !== "load" && !effectOf(inst)) continue;
      if (previous?.op === "fence") {
        const { kind = "seq_cst" } = previous;
        const isFull = kind === "seq_cst" || kind === "leading_seq_cst";
        const isRepeated = isFull && atomicsAreFences && isGlobalUpdate(inst);
        const isUnseen = kind === "leading_seq_cst" && isLocalAtomicAccess(inst);
        if (isRepeated || isUnseen) previous.kind = "group_seq_cst";
      }
      previous = inst;
    }
  }
}

function isGlobalUpdate(inst: Inst): boolean {
  return inst.op === "atomic" && inst.args[0].type === "ptr.global";
}

/** C11's atomic loads and stores are volatile ones here. */
function isLocalAtomicAccess(inst: Inst): boolean {
  const isVolatile = (inst.op === "load" || inst.op === "store") && inst.volatile;
  return (isVolatile || inst.op === "atomic") && inst.args[0].type === "ptr.local";
}
