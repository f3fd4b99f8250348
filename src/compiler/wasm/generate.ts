/** The whole path from a kernel's IR to a WebAssembly module, for one variant. */
import { generateLaneCode } from "../cpu/lane-code.js";
import type { ScratchLayout } from "../cpu/launch.js";
import type { Variant } from "../cpu/plan.js";
import type { VectorTarget } from "../cpu/target.js";
import type { Kernel, Module } from "../ir/ir.js";
import type { Remark } from "../remark.js";

export interface WasmTarget {
  /** Of the imported memory. An engine refuses a module that says otherwise than the memory. */
  sharedMemory: boolean;
}

export interface WasmCode {
  bytes: Uint8Array<ArrayBuffer>;
  scratch: ScratchLayout;
  remarks: Remark[];
}

const SIMD_128: VectorTarget = { registerBytes: 16, registerCount: 16, hasFma: false };

export function generateWasm(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: WasmTarget,
): WasmCode {
  const { code } = generateLaneCode(module, kernel, variant, SIMD_128);
  throw new Error(`no writer for ${code.lanes} lanes, shared ${target.sharedMemory}`);
}
