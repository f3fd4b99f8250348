/** `write_pipe` moves a packet with its padding, which the program has no reason to have written. */
import type { Func, Inst } from "../ir/ir.js";
import { reachableInsts } from "../kernel-facts.js";
import { flatten } from "../passes/flatten.js";

/** Copies of an instruction keep it. */
const PADDING_MARK = { mayReadPadding: true };

export function readsPacket({ name }: Func): boolean {
  return name.startsWith("__move_packet__write__");
}

export function withPaddingMarks(builtin: Func): Func {
  const body = flatten(builtin, { bodies: new Map() });
  for (const [inst] of reachableInsts(body)) {
    if (inst.op === "load") Object.assign(inst, PADDING_MARK);
  }
  return body;
}

export function mayReadPadding(access: Inst): boolean {
  return "mayReadPadding" in access;
}
