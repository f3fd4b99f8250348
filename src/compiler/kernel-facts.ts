/** What a device needs to know of a kernel before it has made any code for it. */
import { reversePostorder } from "./analysis/order.js";
import { imageDescriptor } from "./image-layout.js";
import { type Func, type Global, type Inst, type Kernel, successors, type Value } from "./ir/ir.js";
import type { WorkItemQuery } from "./ir/ops.js";
import { alignUp } from "./ir/types.js";
import { hasEffect } from "./passes/remove-dead-code.js";

export interface KernelFacts {
  /** The kernel can tell how its range is divided into work-groups. */
  observesGroups: boolean;
  hasBarriers: boolean;
  usesSubGroups: boolean;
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

export function* reachableInsts(entry: Func): Generator<[Inst, Func]> {
  const reached = new Set([entry]);
  for (const fn of reached) {
    for (const block of fn.blocks) {
      for (const inst of block.insts) {
        if (inst.op === "call") reached.add(inst.callee);
        yield [inst, fn];
      }
    }
  }
}

function isGroupQuery(value: Value): boolean {
  return value.op === "workitem" && !rangeQueries.has(value.query);
}

/**
 * Whether an effect depends on the answer to a query about work-groups. Kernels made from a
 * template often ask for their local id and only hand it on: hashcat's do, in groups of one.
 */
function usesGroupQuery(entry: Func): boolean {
  const used = new Set<Value | Func>();
  // A function stands for its result.
  const sources = new Map<Value | Func, (Value | Func)[]>();
  const addSource = (target: Value | Func, source: Value | Func): void => {
    if (!sources.has(target)) sources.set(target, []);
    sources.get(target)?.push(source);
  };
  for (const [inst, fn] of reachableInsts(entry)) {
    if (inst.op === "call") {
      addSource(inst, inst.callee);
      for (const [index, arg] of inst.args.entries()) addSource(inst.callee.params[index], arg);
    } else {
      for (const arg of inst.args) addSource(inst.op === "return" ? fn : inst, arg);
      if (hasEffect(inst)) used.add(inst);
    }
  }
  for (const node of used) {
    if ("op" in node && isGroupQuery(node)) return true;
    for (const source of sources.get(node) ?? []) used.add(source);
  }
  return false;
}

function hasCycle(fn: Func): boolean {
  const passed = new Set();
  return reversePostorder(fn).some((block) => {
    passed.add(block);
    return successors(block).some((next) => passed.has(next));
  });
}

/** If not, the kernel is sure to end, since there is no recursion. */
export function mayLoop({ entry }: Kernel): boolean {
  const functions = new Set<Func>();
  for (const [, fn] of reachableInsts(entry)) functions.add(fn);
  return [...functions].some(hasCycle);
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
    usesSubGroups: false,
    usesPrintf: false,
    localVariableBytes: 0,
    privateBytes: 0,
    formatWords: formatWords(kernel),
  };
  const localVariables = new Set<Global>();
  let hasGroupQuery = false;
  for (const [inst] of reachableInsts(kernel.entry)) {
    if (inst.op === "barrier") facts.hasBarriers = true;
    if (inst.op === "subgroup") facts.usesSubGroups = true;
    if (inst.op === "alloca") facts.privateBytes += inst.size;
    if (inst.op === "launch" && inst.value === "printf_buffer") facts.usesPrintf = true;
    if (isGroupQuery(inst)) hasGroupQuery = true;
    for (const arg of inst.args) {
      if (arg.op === "global" && arg.type === "ptr.local") localVariables.add(arg);
    }
  }
  for (const { size, align } of localVariables) {
    facts.localVariableBytes = alignUp(facts.localVariableBytes, align) + size;
  }
  facts.observesGroups ||= facts.hasBarriers || facts.usesSubGroups || localVariables.size > 0;
  facts.observesGroups ||= hasGroupQuery && usesGroupQuery(kernel.entry);
  return facts;
}
