/** Shows the code that the device would run for a kernel. */
import { generateKernel } from "../../compiler/cpu/generate.js";
import type { NdRange } from "../../compiler/cpu/launch.js";
import { generalVariant } from "../../compiler/cpu/plan.js";
import { variantFor } from "../../compiler/cpu/variant-for.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import type { Remark } from "../../compiler/remark.js";
import { usableCpus } from "../system.js";
import { hostProcessor } from "./host.js";
import { llvmInstallation } from "./llvm/library.js";
import { readSettings } from "./settings.js";
import { type CpuLevel, levelTarget } from "./targets.js";
import { emitAssembly, hostTarget } from "./toolchain.js";

export interface InspectOptions {
  /** Shows the variant for this launch, and not the general one. */
  range?: NdRange;
  /** Any level, whatever this processor can run. By default, the one that the device uses. */
  level?: CpuLevel;
}

export interface KernelInspection {
  llvm: string;
  remarks: Remark[];
  assembly(): string;
}

export function inspectKernel(
  module: Module,
  kernel: Kernel,
  { range, level }: InspectOptions = {},
): KernelInspection {
  const settings = readSettings(process.env);
  const target = level
    ? levelTarget(level, llvmInstallation().version)
    : hostTarget(hostProcessor(), settings.level);
  const threads = settings.threads ?? usableCpus();
  const variant = range ? variantFor(kernel, range, threads) : generalVariant;
  const code = generateKernel(module, kernel, variant, target);
  return { llvm: code.llvm, remarks: code.remarks, assembly: () => emitAssembly(code, target) };
}
