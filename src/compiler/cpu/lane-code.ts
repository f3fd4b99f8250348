/** The steps that the CPU back ends share: from a kernel's IR to the lane code of one variant. */
import type { Kernel, Module } from "../ir/ir.js";
import { optimizeKernel } from "../optimize.js";
import { layoutProgramData } from "../program-data.js";
import { type VectorizedKernel, vectorize } from "../spmd/vectorize.js";
import type { Variant } from "./plan.js";
import { argumentLoads, specialize } from "./specialize.js";
import type { VectorTarget } from "./target.js";

/** Enough for the loops over a vector's components or a small array. */
const QUICK_UNROLL_BUDGET = 100;
/** `sha256` is as fast with its rounds in a loop, and compiles in a quarter of the time. */
const UNASKED_UNROLL_BUDGET = 600;

export function generateLaneCode(
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: VectorTarget,
): VectorizedKernel {
  const { flushSubnormals } = module;
  const fn = optimizeKernel(kernel, {
    hasFma: target.hasFma,
    flushSubnormals,
    knownLoad: argumentLoads(variant),
    specialize: (inlined) => specialize(inlined, variant),
    unrollBudget: variant.effort === "full" ? undefined : QUICK_UNROLL_BUDGET,
    unaskedUnrollBudget: UNASKED_UNROLL_BUDGET,
  });
  const programOffsets = layoutProgramData(module).offsets;
  return vectorize(fn, { variant, target, flushSubnormals, programOffsets });
}
