/**
 * Turns each `mad` into `fma`, or into `fmul` and `fadd` on a target without that instruction.
 *
 * Needs:  to run before any folding, so that a folded `mad` rounds as an executed one does.
 * Leaves: no `mad`.
 */
import type { Func, Inst } from "../ir/ir.js";
import { newPure } from "./edit.js";

export function resolveMad(fn: Func, hasFma: boolean): void {
  for (const block of fn.blocks) {
    const insts: Inst[] = [];
    for (const inst of block.insts) {
      if (inst.op === "mad" && hasFma) {
        inst.op = "fma";
      } else if (inst.op === "mad") {
        const [a, b, c] = inst.args;
        const product = newPure("fmul", inst.type, [a, b], inst);
        insts.push(product);
        inst.op = "fadd";
        inst.args = [product, c];
      }
      insts.push(inst);
    }
    block.insts = insts;
  }
}
