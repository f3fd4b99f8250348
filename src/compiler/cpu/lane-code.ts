/** The steps that the CPU back ends share: from a kernel's IR to the lane code of one variant. */
import type { Func, Kernel, Module } from "../ir/ir.js";
import { optimizeKernel } from "../optimize.js";
import { narrowFences } from "../passes/narrow-fences.js";
import { usesSubGroups } from "../passes/resolve-sub-groups.js";
import { layoutProgramData } from "../program-data.js";
import { type VectorizedKernel, vectorize } from "../spmd/vectorize.js";
import { flattenGroups } from "./flatten-groups.js";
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
  wanted: Variant,
  target: VectorTarget,
): VectorizedKernel {
  const { flushSubnormals } = module;
  const variant = kernel.isScalar ? { ...wanted, maxLanes: 1, maxRows: 1 } : wanted;
  let isFlat = false;
  const answerQueries = (inlined: Func): void => {
    specialize(inlined, variant);
    isFlat = usesSubGroups(inlined);
    if (!isFlat) return;
    flattenGroups(inlined, variant.localSize);
    specialize(inlined, variant);
  };
  const fn = optimizeKernel(kernel, {
    hasFma: target.hasFma,
    convertsHalves: target.convertsHalves,
    flushSubnormals,
    knownLoad: argumentLoads(variant),
    specialize: answerQueries,
    unrollBudget: variant.effort === "full" ? undefined : QUICK_UNROLL_BUDGET,
    unaskedUnrollBudget: UNASKED_UNROLL_BUDGET,
    sparesBarriers: variant.effort !== "full",
  });
  narrowFences(fn, target.atomicsAreFences ?? false);
  const programOffsets = layoutProgramData(module).offsets;
  return vectorize(fn, { variant, target, flushSubnormals, programOffsets, isFlat });
}
