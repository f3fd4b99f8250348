/** The whole path from a kernel's IR to LLVM text, for one variant on one CPU. */
import type { Kernel, Module } from "../ir/ir.js";
import { CompileLimitError } from "../limits.js";
import { writeLlvm } from "../llvm/writer.js";
import type { Remark } from "../remark.js";
import { generateLaneCode } from "./lane-code.js";
import type { ScratchLayout } from "./launch.js";
import type { Variant } from "./plan.js";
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
const PASSES = "function(early-cse,simplifycfg,loop-mssa(licm),early-cse)";

/**
 * In machine instructions. LLVM's optimizing code generator takes more than linear time: about 5 s
 * for 20,000, against 0.5 s without it.
 */
const MAX_OPTIMIZED_SIZE = { draft: 8_000, quick: 8_000, full: 200_000 };

/** At worst every instruction's result gets a slot on the stack, of which a thread has 32 MiB. */
const MAX_SPILL_BYTES = 30 * 2 ** 20;

export function generateKernel(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: CpuTarget,
): KernelCode {
  const { flushSubnormals } = module;
  const { code, scratch, remarks, hasLoops } = generateLaneCode(module, kernel, variant, target);
  const { text, size } = writeLlvm(code, { target, flushSubnormals, hasLoops });
  const maxSize = MAX_SPILL_BYTES / target.registerBytes;
  if (size > maxSize) {
    throw new CompileLimitError(
      `kernel '${kernel.signature.name}' needs ${size} machine instructions; the limit is ${maxSize}`,
    );
  }
  if (size > MAX_OPTIMIZED_SIZE[variant.effort]) {
    remarks.push({ message: "the kernel is very large, so its machine code is not optimized" });
  } else if (variant.effort !== "draft" || hasLoops) {
    return { llvm: text, passes: PASSES, codegenLevel: 2, scratch, remarks };
  }
  return { llvm: text, passes: "", codegenLevel: 0, scratch, remarks };
}
