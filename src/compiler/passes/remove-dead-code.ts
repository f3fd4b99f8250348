/**
 * Removes the instructions that no effect depends on, cycles of phis included. A store to a
 * private variable counts as an effect only if something else uses that variable's address.
 *
 * Needs:  nothing.
 * Leaves: control flow and the canonical form of loops as they were.
 */
import { rootObject } from "../analysis/memory.js";
import { type Func, type Inst, isInst, isPure, type Value } from "../ir/ir.js";

export function removeDeadCode(fn: Func): boolean {
  const live = new Set<Inst>();
  const privateStores = new Map<Value, Inst[]>();
  let count = 0;
  for (const block of fn.blocks) {
    count += block.insts.length;
    for (const inst of block.insts) {
      if (!hasEffect(inst)) continue;
      const root = inst.op === "store" && !inst.volatile ? rootObject(inst.args[0]) : undefined;
      if (root?.op !== "alloca") live.add(inst);
      else if (privateStores.has(root)) privateStores.get(root)?.push(inst);
      else privateStores.set(root, [inst]);
    }
  }
  for (const inst of live) {
    for (const arg of inst.args) if (isInst(arg)) live.add(arg);
    if (inst.op === "alloca") for (const store of privateStores.get(inst) ?? []) live.add(store);
  }
  if (live.size === count) return false;
  for (const block of fn.blocks) block.insts = block.insts.filter((inst) => live.has(inst));
  return true;
}

export function hasEffect(inst: Inst): boolean {
  switch (inst.op) {
    case "phi":
    case "alloca":
    case "workitem":
    case "launch":
      return false;
    case "load":
      return inst.volatile;
    case "subgroup":
      return inst.operation === "sync";
    default:
      return !isPure(inst);
  }
}
