/**
 * The last step of linking a program that uses device-side enqueue. Each block kernel's handle gets the
 * kernel's index in the module. Each kernel that reaches the library's `__family` gets room for its
 * context ahead of its arguments, where that function can find it whoever calls.
 *
 * Needs:  a linked module.
 * Leaves: its input unchanged but for the handles, and other kernels as they were.
 */
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { copyBlocks } from "../ir/copy-body.js";
import type { Func, Kernel, Module } from "../ir/ir.js";
import { reachableInsts } from "../kernel-facts.js";
import { HANDLE_BYTES } from "./contract.js";
import { CONTEXT_BYTES } from "./layout.js";
import { createProfileKernel } from "./profile-kernel.js";

const CONTEXT_READER = "__family.builtin";
const PROFILE_CAPTURER = "__capture_event_profiling_info.builtin";

function numbered(kernel: Kernel, index: number): Kernel {
  const { block, signature } = kernel;
  if (!block) return kernel;
  block.handle.data = new Uint8Array(HANDLE_BYTES);
  new DataView(block.handle.data.buffer).setUint32(0, index, true);
  return { ...kernel, signature: { ...signature, name: `${signature.name}.${index}` } };
}

function reaches(entry: Func, name: string): boolean {
  for (const [inst] of reachableInsts(entry)) {
    if (inst.op === "call" && inst.callee.name === name) return true;
  }
  return false;
}

function skipContext(entry: Func): Func {
  const fn = { ...entry, blocks: copyBlocks(entry.blocks, (symbol) => symbol) };
  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    for (const inst of block.insts.splice(0)) {
      if (inst.op === "launch" && inst.value === "arguments") {
        const args = [builder.launch("arguments"), intConst("i64", CONTEXT_BYTES)];
        Object.assign(inst, { op: "ptradd", args, nsw: false });
      }
      block.insts.push(inst);
    }
  }
  return fn;
}

function withContext(kernel: Kernel): Kernel {
  const { signature, entry } = kernel;
  if (!reaches(entry, CONTEXT_READER)) return kernel;
  const args = signature.args.map((arg) => ({ ...arg, offset: CONTEXT_BYTES + arg.offset }));
  const argumentBytes = CONTEXT_BYTES + signature.argumentBytes;
  return {
    ...kernel,
    signature: { ...signature, args, argumentBytes, enqueues: true },
    entry: skipContext(entry),
  };
}

export function linkBlocks(module: Module): Module {
  const has = (symbol: string): boolean => module.funcs.some(({ name }) => name === symbol);
  if (!has(CONTEXT_READER) && !module.kernels.some(({ block }) => block)) return module;
  const kernels = module.kernels.map(numbered).map(withContext);
  if (has(PROFILE_CAPTURER)) kernels.push(createProfileKernel());
  const replaced = new Set(module.kernels.map(({ entry }) => entry));
  const others = module.funcs.filter((fn) => !replaced.has(fn));
  return { ...module, kernels, funcs: [...others, ...kernels.map(({ entry }) => entry)] };
}
