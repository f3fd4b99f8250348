/** The whole path from a kernel's IR to LLVM text, for one variant on one CPU. */
import type { Kernel, Module } from "../ir/ir.js";
import { writeLlvm } from "../llvm/writer.js";
import { optimizeKernel } from "../optimize.js";
import { layoutProgramData } from "../program-data.js";
import type { Remark } from "../remark.js";
import { vectorize } from "../spmd/vectorize.js";
import type { ScratchLayout } from "./launch.js";
import type { Variant } from "./plan.js";
import { specialize } from "./specialize.js";
import type { CpuTarget } from "./target.js";

export type { Remark };

export interface KernelCode {
  llvm: string;
  /** For `LLVMRunPasses`. */
  passes: string;
  codegenLevel: 0 | 1 | 2 | 3;
  scratch: ScratchLayout;
  remarks: Remark[];
}

/** The optimizer has done the rest. `instcombine` would undo the form that masks are kept in. */
const PASSES = "function(mem2reg,early-cse,simplifycfg,loop-mssa(licm),early-cse)";
const MINIMAL_PASSES = "function(mem2reg)";

/** In machine instructions. Beyond it LLVM's optimizing code generator takes many seconds. */
const MAX_OPTIMIZED_SIZE = 200_000;

/** Enough for the loops over a vector's components or a small array. */
const QUICK_UNROLL_BUDGET = 100;

export function generateKernel(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: CpuTarget,
): KernelCode {
  const { flushSubnormals } = module;
  const fn = optimizeKernel(kernel, {
    hasFma: target.hasFma,
    flushSubnormals,
    specialize: (inlined) => specialize(inlined, variant),
    unrollBudget: variant.effort === "quick" ? QUICK_UNROLL_BUDGET : undefined,
  });
  const programOffsets = layoutProgramData(module).offsets;
  const { code, scratch, remarks } = vectorize(fn, { variant, target, programOffsets });
  const { text, size } = writeLlvm(code, { target, flushSubnormals });
  if (size <= MAX_OPTIMIZED_SIZE) {
    return { llvm: text, passes: PASSES, codegenLevel: 2, scratch, remarks };
  }
  remarks.push({ message: "the kernel is very large, so its machine code is not optimized" });
  return { llvm: text, passes: MINIMAL_PASSES, codegenLevel: 0, scratch, remarks };
}
