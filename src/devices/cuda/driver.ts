/**
 * The CUDA driver API, through koffi. Handles and addresses are plain numbers, as on the CPU device.
 * Every function gives a status, which `check` turns into a `DeviceError`.
 */

import { MIN_CUDA_VERSION } from "../../compiler/ptx/launch.js";
import { bind, type NativeFunction, once, POINTER } from "../cpu/native.js";
import { DeviceError } from "../device.js";
import { koffi } from "../ffi.js";

export type Handle = number;

export const Status = { success: 0, outOfMemory: 2, notReady: 600 } as const;

const WORD = "uintptr_t";
const UINT = "unsigned int";

function bindAll<Name extends string>(table: Record<Name, string[]>): Record<Name, NativeFunction> {
  const rows = Object.entries<string[]>(table).map(([name, types]) => [name, ["int", ...types]]);
  return bind(library(), Object.fromEntries(rows)) as Record<Name, NativeFunction>;
}

export const library = once(() => koffi().load("libcuda.so.1"));

/** What listing the GPUs needs, which even a driver that is too old has. Throws without a driver. */
export const queries = once(() =>
  bindAll({
    cuDeviceGet: [POINTER, "int"],
    cuDeviceGetAttribute: [POINTER, "int", "int"],
    cuDeviceGetCount: [POINTER],
    cuDeviceGetName: [POINTER, "int", "int"],
    cuDeviceGetUuid: [POINTER, "int"],
    cuDeviceTotalMem_v2: [POINTER, "int"],
    cuDriverGetVersion: [POINTER],
    cuGetErrorName: ["int", "_Out_ const char **"],
    cuGetErrorString: ["int", "_Out_ const char **"],
    cuInit: [UINT],
  }),
);

export const cuda = once(() =>
  bindAll({
    cuCtxSetCurrent: [WORD],
    cuDevicePrimaryCtxRetain: [POINTER, "int"],
    cuEventCreate: [POINTER, UINT],
    cuEventElapsedTime: [POINTER, WORD, WORD],
    cuEventQuery: [WORD],
    cuEventRecord: [WORD, WORD],
    cuFuncGetAttribute: [POINTER, "int", WORD],
    cuFuncSetAttribute: [WORD, "int", "int"],
    cuLaunchHostFunc: [WORD, WORD, WORD],
    cuLaunchKernel: [WORD, UINT, UINT, UINT, UINT, UINT, UINT, UINT, WORD, WORD, WORD],
    cuMemAlloc_v2: [POINTER, "size_t"],
    cuMemFree_v2: [WORD],
    cuMemFreeHost: [WORD],
    cuMemHostAlloc: [POINTER, "size_t", UINT],
    cuMemHostRegister_v2: [WORD, "size_t", UINT],
    cuMemHostUnregister: [WORD],
    cuMemcpy2DAsync_v2: [POINTER, WORD],
    cuMemcpyAsync: [WORD, WORD, "size_t", WORD],
    cuMemsetD8Async: [WORD, "uint8_t", "size_t", WORD],
    cuMemsetD32Async: [WORD, UINT, "size_t", WORD],
    cuModuleGetFunction: [POINTER, WORD, "str"],
    cuModuleLoadDataEx: [POINTER, POINTER, UINT, POINTER, POINTER],
    cuModuleUnload: [WORD],
    cuStreamCreate: [POINTER, UINT],
    cuStreamSynchronize: [WORD],
    cuStreamWaitEvent: [WORD, WORD, UINT],
  }),
);

/** "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)" */
export function describeStatus(status: number): string {
  const [name, text] = [[null], [null]];
  queries().cuGetErrorName(status, name);
  queries().cuGetErrorString(status, text);
  return `${text[0] ?? "unknown error"} (${name[0] ?? status})`;
}

/** `action` completes "cannot ...". */
export function check(status: number, action: string): void {
  if (status === Status.success) return;
  const kind = status === Status.outOfMemory ? "allocation" : "resources";
  throw new DeviceError(kind, `cannot ${action}: ${describeStatus(status)}`);
}

const result = new BigUint64Array(1);

/** Calls a function whose first parameter receives a handle, a size or a number that is not negative. */
export function obtain(action: string, call: NativeFunction, ...rest: unknown[]): number {
  result[0] = 0n;
  check(call(result, ...rest), action);
  return Number(result[0]);
}

/** Ends at the first NUL. */
export function textOf(bytes: Buffer): string {
  return bytes.toString().split("\0", 1)[0];
}

export function spellVersion(version: number): string {
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}

export function checkDriverVersion(version: number): void {
  if (version >= MIN_CUDA_VERSION) return;
  throw new DeviceError(
    "resources",
    `the NVIDIA driver is too old: it is for CUDA ${spellVersion(version)}, ` +
      `and one for ${spellVersion(MIN_CUDA_VERSION)} or later is needed`,
  );
}
