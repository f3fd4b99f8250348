/**
 * Chooses how the CPU device runs kernels: as native code where koffi and libLLVM load, and
 * otherwise as WebAssembly, which needs nothing but Node. `WEFTCL_BACKEND` overrides it.
 */
import { statSync } from "node:fs";
import { digest, openCache } from "./cpu/cache.js";
import { requireNativeSystem } from "./cpu/host.js";
import { openCpuDevice } from "./cpu/index.js";
import { llvmAdvice } from "./cpu/llvm/advice.js";
import { type LlvmInstallation, llvmInstallation } from "./cpu/llvm/library.js";
import { type Backend, readSettings } from "./cpu/settings.js";
import { type Device, DeviceError } from "./device.js";
import { koffi } from "./ffi.js";
import { openWasmDevice } from "./wasm/index.js";

export interface Obstacle {
  reason: string;
  /** How to get the native back end, where this system can have it. */
  remedy?: string;
}

export interface BackendChoice extends Obstacle {
  name: Backend;
}

function failureOf(action: () => unknown): string | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (!(error instanceof DeviceError)) throw error;
    return error.message;
  }
}

/**
 * Only loading a library shows that it loads. The cache remembers one that did, which can from then
 * on load in the background while the first program is parsed.
 */
function proveLoadable(installation: LlvmInstallation): void {
  const cache = openCache(readSettings(process.env));
  const stats = statSync(installation.path, { throwIfNoEntry: false });
  const key = digest("loads", installation.path, `${process.arch} ${stats?.ctimeMs}`);
  if (cache?.read(key)) return;
  installation.load();
  cache?.write(key, new Uint8Array(0));
}

/** What keeps the native back end from this process, if anything does. */
export function nativeObstacle(): Obstacle | undefined {
  const systemFailure = failureOf(requireNativeSystem);
  if (systemFailure) {
    const remedy = process.platform === "win32" ? "run WeftCL in WSL, with libLLVM" : undefined;
    return { reason: systemFailure, remedy };
  }
  const koffiFailure = failureOf(koffi);
  if (koffiFailure) return { reason: koffiFailure, remedy: "npm install koffi@3" };
  // A library that the user has named is not given up in silence.
  if (process.env.WEFTCL_LLVM) llvmInstallation();
  const llvmFailure = failureOf(() => proveLoadable(llvmInstallation()));
  return llvmFailure ? { reason: llvmFailure, remedy: llvmAdvice() } : undefined;
}

/** Throws a `DeviceError` if there is an obstacle. `demand` says who asks for native code. */
export function requireNative(demand: string): void {
  const obstacle = nativeObstacle();
  if (!obstacle) return;
  const remedy = obstacle.remedy ? `. To get it: ${obstacle.remedy}` : "";
  throw new DeviceError("resources", `${demand}, but ${obstacle.reason}${remedy}`);
}

/** Throws a `DeviceError` if a `WEFTCL_*` variable is wrong, or asks for what cannot be had. */
export function chooseBackend(): BackendChoice {
  const wanted = readSettings(process.env).backend;
  if (wanted) {
    const reason = `WEFTCL_BACKEND is '${wanted}'`;
    if (wanted === "native") requireNative(reason);
    return { name: wanted, reason };
  }
  const obstacle = nativeObstacle();
  if (obstacle) return { name: "wasm", ...obstacle };
  return { name: "native", reason: `found ${llvmInstallation().path}` };
}

/** The CPU device, on the chosen back end. */
export function openChosenCpu(): Device {
  return chooseBackend().name === "native" ? openCpuDevice() : openWasmDevice();
}
