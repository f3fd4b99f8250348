/** Runs modules on the native CPU device, with a chosen instruction set and kind of variant. */
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import { generalVariant, type Variant } from "../../src/compiler/cpu/plan.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import { CpuDevice } from "../../src/devices/cpu/cpu-device.js";
import { hostProcessor } from "../../src/devices/cpu/host.js";
import { systemAllocator } from "../../src/devices/cpu/memory.js";
import { readSettings } from "../../src/devices/cpu/settings.js";
import { type CpuLevel, cpuLevels } from "../../src/devices/cpu/targets.js";
import type { DeviceMemory, Outcome } from "../../src/devices/device.js";
import { type Argument, findKernel, packArguments, type Range, toNdRange } from "./interpret.js";

export type VariantKind = Variant["effort"] | "general";
export const variantKinds: VariantKind[] = ["draft", "quick", "full", "general"];

export interface NativeRunner {
  name: string;
  hasFma: boolean;
  /** `-cl-denorms-are-zero` leaves doubles alone, as the specification allows. */
  flushesOnlyFloats?: boolean;
  /** Changes the buffers in place, and gives what the kernel printed. */
  run(module: Module, kernel: string, range: Range, args: Argument[], kind?: VariantKind): string;
}

/**
 * For a level that this processor lacks, the compiler still writes that level's code (its widths,
 * masks and scatters), and LLVM lowers it to the instructions that there are.
 */
export function nativeRunner(level?: CpuLevel): NativeRunner {
  const isReal = !level || hostProcessor().levels.includes(level);
  const environment = { ...process.env, WEFTCL_CACHE_SIZE: "0" };
  const settings = readSettings(
    level && isReal ? { ...environment, WEFTCL_CPU: level } : environment,
  );
  let wanted: VariantKind = "full";
  const device = CpuDevice.open(settings, systemAllocator, (module, kernel, variant, host) => {
    const { cpu, features, hasFma, architecture } = host;
    const target = isReal
      ? host
      : { ...host, ...cpuLevels[level], cpu, features, hasFma, architecture };
    const chosen = wanted === "general" ? generalVariant : { ...variant, effort: wanted };
    return generateKernel(module, kernel, chosen, target);
  });
  const stream = device.createStream();

  function run(
    module: Module,
    name: string,
    range: Range,
    args: Argument[],
    kind: VariantKind = "full",
  ) {
    wanted = kind;
    const buffers: [DeviceMemory, Uint8Array][] = [];
    const packed = packArguments(findKernel(module, name), args, (_, bytes) => {
      const memory = device.allocate(bytes.length);
      memory.view(0, bytes.length).set(bytes);
      buffers.push([memory, bytes]);
      return memory.address;
    });
    const program = device.loadProgram(module, "never cached");
    let outcome: Outcome | undefined;
    const launch = { kernel: program.kernel(name), range: toNdRange(range), ...packed };
    stream.submit({ kind: "launch", ...launch }, (result) => {
      outcome = result;
    });
    while (!outcome) device.wait();
    for (const [memory, bytes] of buffers) {
      bytes.set(memory.view(0, bytes.length));
      memory.release();
    }
    program.release();
    if (outcome.error) throw outcome.error;
    return new TextDecoder().decode(outcome.printed);
  }

  const name = `${level ?? "CPU device"}${isReal ? "" : " (lowered for this processor)"}`;
  return { name, hasFma: device.description.hasFma, run };
}

/** NEON's code differs from SSE4.2's only in its register count. */
export function runnersForEachLevel() {
  return (["sse4.2", "avx2", "avx512"] as const).map((level) => nativeRunner(level));
}
