/** Runs modules on the native CPU device, with a chosen instruction set. */
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import { CpuDevice } from "../../src/devices/cpu/cpu-device.js";
import { hostProcessor } from "../../src/devices/cpu/host.js";
import { systemAllocator } from "../../src/devices/cpu/memory.js";
import { readSettings } from "../../src/devices/cpu/settings.js";
import { type CpuLevel, cpuLevels } from "../../src/devices/cpu/targets.js";
import { deviceRunner, type KernelRunner, variantOfKind } from "./runner.js";

/**
 * For a level that this processor lacks, the compiler still writes that level's code (its widths,
 * masks and scatters), and LLVM lowers it to the instructions that there are.
 */
export function nativeRunner(level?: CpuLevel): KernelRunner {
  const isReal = !level || hostProcessor().levels.includes(level);
  const environment = { ...process.env, WEFTCL_CACHE_SIZE: "0" };
  const settings = readSettings(
    level && isReal ? { ...environment, WEFTCL_CPU: level } : environment,
  );
  const name = `${level ?? "native"}${isReal ? "" : " (lowered for this processor)"}`;
  return deviceRunner(name, (kind) =>
    CpuDevice.open(settings, systemAllocator, (module, kernel, variant, host) => {
      const { cpu, features, hasFma, convertsHalves, architecture } = host;
      const target = isReal
        ? host
        : { ...host, ...cpuLevels[level], cpu, features, hasFma, convertsHalves, architecture };
      return generateKernel(module, kernel, variantOfKind(variant, kind()), target);
    }),
  );
}
