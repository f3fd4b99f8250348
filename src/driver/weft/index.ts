/** WeftCL's own driver under Node: the runtime with its devices, files and standard output. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { openCpuDevice } from "../../devices/cpu/index.js";
import { openCudaDevices } from "../../devices/cuda/index.js";
import type { Driver, DriverExtras, DriverHooks } from "../driver.js";
import { createDriver } from "./create-driver.js";

/** Cheap: devices are opened when they are first asked for. */
export function openWeftDriver(hooks: DriverHooks = {}): Driver & { extras: DriverExtras } {
  const { currentFolder = process.cwd } = hooks;
  return createDriver({
    openDevices: hooks.openDevices ?? (() => [openCpuDevice()]),
    openGpus: hooks.openGpus ?? openCudaDevices,
    readInclude: (path) => readInclude(resolve(currentFolder(), path)),
    print: hooks.print ?? ((text) => process.stdout.write(text)),
    handles: hooks.handles,
    mapsToAddresses: hooks.mapsToAddresses,
    onCommandFailure: hooks.onCommandFailure,
  });
}

/** The preprocessor tries one folder after another, and reports a file that none of them gives. */
export function readInclude(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
