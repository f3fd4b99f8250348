/**
 * Turns each `rsqrt` into `sqrt` and `fdiv`, unless the target has an instruction for it.
 *
 * Needs:  to run before any folding, which leaves an `rsqrt` alone.
 * Leaves: `rsqrt` only of `f32`, and only on such a target.
 */
import { floatConst } from "../ir/constants.js";
import type { Func, Inst } from "../ir/ir.js";
import { newPure } from "./edit.js";

export function resolveRsqrt(fn: Func, hasRsqrt: boolean): void {
  for (const block of fn.blocks) {
    const insts: Inst[] = [];
    for (const inst of block.insts) {
      if (inst.op === "rsqrt" && !(hasRsqrt && inst.type === "f32")) {
        const root = newPure("sqrt", inst.type, inst.args, inst);
        insts.push(root);
        inst.op = "fdiv";
        inst.args = [floatConst(inst.type, 1), root];
      }
      insts.push(inst);
    }
    block.insts = insts;
  }
}
