/** Copies a function's blocks. The copy keeps its parameters, and refers to what `rebind` gives. */
import type { Block, Inst, Value } from "./ir.js";
import type { ModuleSymbol } from "./symbols.js";

export type Rebind = <T extends ModuleSymbol>(symbol: T) => T;

export function copyBlocks(originals: Block[], rebind: Rebind): Block[] {
  const blocks = new Map<Block, Block>(originals.map((block) => [block, { insts: [] }]));
  const copyOf = (block: Block): Block => blocks.get(block) as Block;
  const insts = new Map<Value, Inst>();
  for (const [original, block] of blocks) {
    for (const inst of original.insts) {
      const copy = { ...inst, block };
      block.insts.push(copy);
      insts.set(inst, copy);
    }
  }
  for (const inst of insts.values()) {
    inst.args = inst.args.map((arg) =>
      arg.op === "global" ? rebind(arg) : (insts.get(arg) ?? arg),
    );
    if (inst.op === "call") inst.callee = rebind(inst.callee);
    if (inst.op === "phi") inst.from = inst.from.map(copyOf);
    if ("targets" in inst) inst.targets = inst.targets.map(copyOf);
  }
  return [...blocks.values()];
}
