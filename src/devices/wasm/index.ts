/** The WebAssembly device under Node: see docs/webassembly.md. */
import { generateWasm } from "../../compiler/wasm/generate.js";
import { parseThreads, usableCpus } from "../system.js";
import { nodeHost } from "./node-host.js";
import type { GenerateWasm } from "./program.js";
import { WasmDevice } from "./wasm-device.js";

export type { WasmDevice };

export interface WasmDeviceOptions {
  /** The default is `WEFTCL_THREADS`, or else the CPUs that the process may use. */
  threads?: number;
  generate?: GenerateWasm;
}

/** Throws a `DeviceError` when `WEFTCL_THREADS` is wrong, or no memory can be reserved. */
export function openWasmDevice(options: WasmDeviceOptions = {}): WasmDevice {
  const asked = process.env.WEFTCL_THREADS;
  const { threads = asked ? parseThreads(asked) : usableCpus(), generate = generateWasm } = options;
  return WasmDevice.open(nodeHost(threads), generate);
}
