/** WeftCL's own driver under Node: the runtime with its devices, files and standard output. */
import { resolve } from "node:path";
import { once } from "../../devices/cpu/native.js";
import { openChosenCpu } from "../../devices/cpu-backend.js";
import { openCudaDevices } from "../../devices/cuda/index.js";
import type { Driver, DriverExtras, DriverHooks } from "../driver.js";
import { openBuildCache } from "./build-cache.js";
import { openCheckLog } from "./check-log.js";
import { findClang } from "./clang.js";
import { createDriver } from "./create-driver.js";
import { readInclude } from "./read-include.js";

export { prepareProcessChecks } from "./check-log.js";

/** Cheap: devices are opened when they are first asked for. */
export function openWeftDriver(hooks: DriverHooks = {}): Driver & { extras: DriverExtras } {
  const { currentFolder = process.cwd } = hooks;
  const builds = once(() => ({ cache: openBuildCache() }));
  return createDriver({
    openDevices: hooks.openDevices ?? (() => [openChosenCpu()]),
    openGpus: hooks.openGpus ?? openCudaDevices,
    countGpus: hooks.countGpus,
    readInclude: (path) => readInclude(resolve(currentFolder(), path)),
    buildCache: () => builds().cache,
    findCxxCompiler: () => findClang(currentFolder),
    print: hooks.print ?? ((text) => process.stdout.write(text)),
    checkLog: openCheckLog(),
    handles: hooks.handles,
    mapsToAddresses: hooks.mapsToAddresses,
    gl: hooks.gl,
    onCommandFailure: hooks.onCommandFailure,
  });
}
