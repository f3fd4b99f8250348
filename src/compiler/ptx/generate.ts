/** The whole path from a kernel's IR to PTX, for one variant. One text serves every NVIDIA GPU. */
import type { NdRange } from "../cpu/launch.js";
import { argumentLoads } from "../cpu/specialize.js";
import type { Func, Kernel, Module } from "../ir/ir.js";
import { kernelFacts } from "../kernel-facts.js";
import { CompileLimitError } from "../limits.js";
import { type OptimizeSettings, optimizeKernel } from "../optimize.js";
import { canonicalizeLoops, preheaderOf } from "../passes/canonicalize-loops.js";
import { usesSubGroups } from "../passes/resolve-sub-groups.js";
import { simplify } from "../passes/simplify.js";
import { unrollCounted } from "../passes/unroll-counted.js";
import { layoutProgramData } from "../program-data.js";
import { divideByConstants } from "./divide-by-constants.js";
import { estimateInPlaceOf } from "./estimates.js";
import { launchLayout, MAX_LAUNCH_BLOCK_BYTES } from "./launch.js";
import { generalVariant, type PtxVariant, planLaunch } from "./plan.js";
import { stepPointers } from "./step-pointers.js";
import { resolveWarps } from "./sub-groups.js";
import { nameMembers } from "./warp-members.js";
import { lowerWorkItems } from "./work-items.js";
import { writePtx } from "./writer.js";

/** Few copies of a loop with an unknown count, which may be small and may differ within a warp. */
const COPIES = { knownLimit: 8, unknownLimit: 4 };

export interface PtxCode {
  ptx: string;
  /** The size of the launch block. */
  parameterBytes: number;
}

/** Needs and leaves the form of `canonicalizeLoops`. */
export function optimizeInnerLoops(fn: Func, settings: OptimizeSettings): void {
  const { dominators, forest } = canonicalizeLoops(fn);
  if (forest.loops.length === 0) return;
  for (const loop of forest.loops.filter(({ children }) => children.length === 0)) {
    const preheader = preheaderOf(loop, dominators);
    // First, so that the copies share the pointers.
    stepPointers(loop, preheader);
    unrollCounted(fn, loop, preheader, COPIES);
  }
  canonicalizeLoops(fn);
  simplify(fn, settings);
  canonicalizeLoops(fn);
}

/** Leaves the module unchanged. Throws `CompileLimitError` for a kernel past the limits. */
export function generatePtx(module: Module, kernel: Kernel, variant: PtxVariant): PtxCode {
  const { flushSubnormals } = module;
  const { signature } = kernel;
  const parameterBytes = launchLayout.arguments + signature.argumentBytes;
  if (parameterBytes > MAX_LAUNCH_BLOCK_BYTES) {
    const limit = MAX_LAUNCH_BLOCK_BYTES - launchLayout.arguments;
    throw new CompileLimitError(
      `the arguments of kernel '${signature.name}' take ${signature.argumentBytes} bytes; ` +
        `the limit on a GPU is ${limit}`,
    );
  }
  const settings: OptimizeSettings = {
    hasFma: true,
    hasRsqrt: true,
    convertsHalves: true,
    flushSubnormals,
    substitute: estimateInPlaceOf,
    knownLoad: argumentLoads(variant),
    specialize: (inlined) => {
      if (usesSubGroups(inlined)) resolveWarps(inlined);
      lowerWorkItems(inlined, variant);
    },
  };
  const fn = optimizeKernel(kernel, settings);
  optimizeInnerLoops(fn, settings);
  divideByConstants(fn);
  if (usesSubGroups(fn)) nameMembers(fn);
  const programOffsets = layoutProgramData(module).offsets;
  const ptx = writePtx(fn, { signature, variant, parameterBytes, flushSubnormals, programOffsets });
  return { ptx, parameterBytes };
}

/** The code for a launch over this range with distinct buffers, or else for any launch. */
export function inspectPtx(module: Module, kernel: Kernel, range?: NdRange): string {
  // No argument's value is known, so none is specialized on.
  const facts = { ...kernelFacts(kernel), formatWords: [] };
  const variant = range ? planLaunch(facts, range, new Uint8Array(), true).variant : generalVariant;
  return generatePtx(module, kernel, variant).ptx;
}
