/** What a device needs to know of a kernel before it has made any code for it. */
import { imageDescriptor } from "./image-layout.js";
import type { Func, Global, Inst, Kernel } from "./ir/ir.js";
import type { WorkItemQuery } from "./ir/ops.js";
import { alignUp } from "./ir/types.js";

export interface KernelFacts {
  /** The kernel can tell how its range is divided into work-groups. */
  observesGroups: boolean;
  hasBarriers: boolean;
  usesPrintf: boolean;
  localVariableBytes: number;
  /** An upper bound: most of it ends in registers. */
  privateBytes: number;
  /** The 4-byte words of the argument block that hold an image's format or a sampler. */
  formatWords: number[];
}

const rangeQueries: ReadonlySet<WorkItemQuery> = new Set([
  "global_id",
  "global_size",
  "global_offset",
]);

function* reachableInsts(entry: Func): Generator<Inst> {
  const reached = new Set([entry]);
  for (const fn of reached) {
    for (const block of fn.blocks) {
      for (const inst of block.insts) {
        if (inst.op === "call") reached.add(inst.callee);
        yield inst;
      }
    }
  }
}

function formatWords({ signature }: Kernel): number[] {
  return signature.args.flatMap(({ kind, offset }) => {
    if (kind === "sampler") return [offset];
    if (kind !== "image") return [];
    return [offset + imageDescriptor.channelOrder, offset + imageDescriptor.channelType];
  });
}

export function kernelFacts(kernel: Kernel): KernelFacts {
  const facts: KernelFacts = {
    observesGroups: kernel.signature.args.some((arg) => arg.kind === "local"),
    hasBarriers: false,
    usesPrintf: false,
    localVariableBytes: 0,
    privateBytes: 0,
    formatWords: formatWords(kernel),
  };
  const localVariables = new Set<Global>();
  for (const inst of reachableInsts(kernel.entry)) {
    if (inst.op === "barrier") facts.hasBarriers = true;
    if (inst.op === "alloca") facts.privateBytes += inst.size;
    if (inst.op === "launch" && inst.value === "printf_buffer") facts.usesPrintf = true;
    if (inst.op === "workitem" && !rangeQueries.has(inst.query)) facts.observesGroups = true;
    for (const arg of inst.args) {
      if (arg.op === "global" && arg.type === "ptr.local") localVariables.add(arg);
    }
  }
  for (const { size, align } of localVariables) {
    facts.localVariableBytes = alignUp(facts.localVariableBytes, align) + size;
  }
  facts.observesGroups ||= facts.hasBarriers || localVariables.size > 0;
  return facts;
}
