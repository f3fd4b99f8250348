/** The native CPU device: see docs/cpu-device.md. */
import { generateKernel } from "../../compiler/cpu/generate.js";
import { CpuDevice } from "./cpu-device.js";
import { type Allocator, systemAllocator } from "./memory.js";
import { readSettings } from "./settings.js";

export type { Allocator, CpuDevice };

export interface CpuDeviceOptions {
  /** Gives the memory for buffers. */
  allocator?: Allocator;
}

/** Throws a `DeviceError` when there is no libLLVM, or when a `WEFTCL_*` variable is wrong. */
export function openCpuDevice({ allocator = systemAllocator }: CpuDeviceOptions = {}): CpuDevice {
  return CpuDevice.open(readSettings(process.env), allocator, generateKernel);
}
