/** The whole path from a kernel's IR to a WebAssembly module, for one variant. */
import { generateLaneCode } from "../cpu/lane-code.js";
import type { ScratchLayout } from "../cpu/launch.js";
import type { Variant } from "../cpu/plan.js";
import type { VectorTarget } from "../cpu/target.js";
import type { Kernel, Module } from "../ir/ir.js";
import type { Remark } from "../remark.js";
import { encodeModule, type WasmModule } from "./encode.js";
import { writeWasm } from "./writer.js";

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

/** A vector has no fewer than a register's 32-bit lanes, and no more than its bytes. */
const MIN_LANES = 4;
const MAX_LANES = 16;

export function generateModule(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  { sharedMemory }: WasmTarget,
): Omit<WasmCode, "bytes"> & { wasm: WasmModule } {
  const maxLanes = variant.maxLanes < MIN_LANES ? 1 : Math.min(variant.maxLanes, MAX_LANES);
  const fitted = { ...variant, maxLanes };
  const { code, scratch, remarks } = generateLaneCode(module, kernel, fitted, SIMD_128);
  const functions = writeWasm(code, sharedMemory);
  return { wasm: { kernelName: kernel.signature.name, sharedMemory, functions }, scratch, remarks };
}

/**
 * The module imports `env.memory`, laid out as `memory-map.ts` says, and exports the function of
 * `cpu/launch.ts` as `weft_kernel(launch: i32, firstTile: f64, endTile: f64, scratch: i32)`.
 * Throws `CompileLimitError` for a kernel past the limits.
 */
export function generateWasm(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: WasmTarget,
): WasmCode {
  const { wasm, scratch, remarks } = generateModule(module, kernel, variant, target);
  return { bytes: encodeModule(wasm), scratch, remarks };
}
