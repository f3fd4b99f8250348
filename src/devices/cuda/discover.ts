/** Finds the machine's NVIDIA GPUs. It starts the driver, but makes no context. */
import { MAX_GROUP_ITEMS, MIN_COMPUTE_CAPABILITY, WARP_ITEMS } from "../../compiler/ptx/launch.js";
import { symbolAddress } from "../cpu/native.js";
import type { DeviceDescription } from "../device.js";
import { check, library, obtain, queries, Status, spellVersion, textOf } from "./driver.js";
import { PRINTF_BUFFER_BYTES } from "./launch.js";
import { rehearseDuringThread } from "./meanwhile.js";

export interface GpuListing {
  /** The driver's `CUdevice`. */
  device: number;
  driverVersion: number;
  description: DeviceDescription;
}

const NVIDIA_VENDOR_ID = 0x10de;
const ACTION = "list the GPUs";

/** Values of `CUdevice_attribute`. */
const attributes = {
  sharedBytesPerBlock: 8,
  clockKilohertz: 13,
  multiprocessors: 16,
  cacheBytes: 38,
  capabilityMajor: 75,
  capabilityMinor: 76,
  usesHostPointersForPinnedMemory: 91,
} as const;

function attribute(device: number, name: keyof typeof attributes): number {
  return obtain(ACTION, queries().cuDeviceGetAttribute, attributes[name], device);
}

function computeCapability(device: number): number {
  return 10 * attribute(device, "capabilityMajor") + attribute(device, "capabilityMinor");
}

function describeGpu(device: number, driverVersion: number): DeviceDescription {
  const name = Buffer.alloc(256);
  check(queries().cuDeviceGetName(name, name.length, device), ACTION);
  const uuid = new Uint8Array(16);
  check(queries().cuDeviceGetUuid(uuid, device), ACTION);
  const memoryBytes = obtain(ACTION, queries().cuDeviceTotalMem_v2, device);
  return {
    type: "gpu",
    name: textOf(name),
    vendor: "NVIDIA",
    vendorId: NVIDIA_VENDOR_ID,
    backend: `PTX, CUDA ${spellVersion(driverVersion)}, sm_${computeCapability(device)}`,
    computeUnits: attribute(device, "multiprocessors"),
    clockMegahertz: Math.round(attribute(device, "clockKilohertz") / 1000),
    vectorBytes: 4 * WARP_ITEMS,
    hasFma: true,
    memoryBytes,
    maxAllocationBytes: Math.floor(memoryBytes / 2 / 4096) * 4096,
    cacheBytes: attribute(device, "cacheBytes"),
    cacheLineBytes: 128,
    localMemoryBytes: attribute(device, "sharedBytesPerBlock"),
    maxWorkGroupSize: MAX_GROUP_ITEMS,
    subGroupSize: WARP_ITEMS,
    printfBufferBytes: PRINTF_BUFFER_BYTES,
    sharesHostMemory: false,
    sharedMemoryGrain: attribute(device, "usesHostPointersForPinnedMemory") ? "coarse" : undefined,
    uuid,
  };
}

function startDriver(): boolean {
  if (process.env.CUDA_VISIBLE_DEVICES === "") return false;
  try {
    queries();
  } catch {
    return false; // No driver is installed.
  }
  rehearseDuringThread(symbolAddress("cuInit", library()));
  return queries().cuInit(0) === Status.success;
}

/** Leaves out GPUs that are older than our code. */
export function listGpus(): GpuListing[] {
  if (process.platform !== "linux" || !startDriver()) return [];
  const { cuDriverGetVersion, cuDeviceGetCount, cuDeviceGet } = queries();
  const driverVersion = obtain(ACTION, cuDriverGetVersion);
  const length = obtain(ACTION, cuDeviceGetCount);
  return Array.from({ length }, (_, ordinal) => obtain(ACTION, cuDeviceGet, ordinal))
    .filter((device) => computeCapability(device) >= MIN_COMPUTE_CAPABILITY)
    .map((device) => ({ device, driverVersion, description: describeGpu(device, driverVersion) }));
}
