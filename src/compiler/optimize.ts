/** The passes that every target shares, in their order. */
import type { Func, Kernel } from "./ir/ir.js";
import { canonicalizeLoops } from "./passes/canonicalize-loops.js";
import { expandHalves } from "./passes/expand-halves.js";
import type { FlattenSettings } from "./passes/flatten.js";
import { hoistInvariants } from "./passes/hoist-invariants.js";
import { inlineCalls } from "./passes/inline.js";
import { lowerGenericPointers } from "./passes/lower-generic.js";
import { makeReducible } from "./passes/make-reducible.js";
import { numberValues } from "./passes/number-values.js";
import { UNROLL_BUDGET } from "./passes/plan-unrolling.js";
import { resolveMad } from "./passes/resolve-mad.js";
import { resolveRsqrt } from "./passes/resolve-rsqrt.js";
import { foldAndPromote, runnerFor, type SimplifySettings, simplify } from "./passes/simplify.js";
import { simplifyControlFlow } from "./passes/simplify-control-flow.js";
import { unrollLoops } from "./passes/unroll.js";

export interface OptimizeSettings extends SimplifySettings {
  hasFma: boolean;
  /** The target has an instruction for single-precision `rsqrt`. */
  hasRsqrt?: boolean;
  /** The target has instructions for `fromhalf` and `tohalf`. */
  convertsHalves?: boolean;
  /** The target's own body for a builtin, if it has one. It makes no calls. */
  substitute?: (callee: Func) => Func | undefined;
  /** Absent where the launch fixes no argument. */
  knownLoad?: FlattenSettings["knownLoad"];
  /** Replaces work-item queries by what is known of the launch. */
  specialize?: (fn: Func) => void;
  /** The instructions that unrolling may add, where that is less than it would by itself. */
  unrollBudget?: number;
  /** The same for one loop that has no `#pragma unroll`. */
  unaskedUnrollBudget?: number;
  /** Loops with a barrier stay loops. */
  sparesBarriers?: boolean;
}

/** Each round unrolls one level of every nest of loops. */
const MAX_UNROLL_ROUNDS = 6;

/**
 * Gives a new function: the kernel's entry with every call inlined, optimized, and in the form
 * that `canonicalizeLoops` describes. It shares only globals with the kernel, which is unchanged.
 * Throws `CompileLimitError` for a kernel past the limits.
 */
export function optimizeKernel(kernel: Kernel, settings: OptimizeSettings): Func {
  const entry = { ...kernel.entry, name: kernel.signature.name };
  const tidy = (callee: Func): void => tidyCallee(callee, settings);
  const fn = inlineCalls(entry, tidy, settings.knownLoad, settings.substitute);
  const run = runnerFor(fn, settings);
  settings.afterPass?.("inline", fn);
  buildSsa(fn, settings);
  // Dimensions are constants by now, and no loop is unrolled yet.
  if (settings.specialize) run("specialize", settings.specialize);
  simplify(fn, settings);
  if (!settings.convertsHalves && run("expand-halves", expandHalves)) simplify(fn, settings);

  let loops = run("canonicalize-loops", canonicalizeLoops);
  const budget = {
    left: settings.unrollBudget ?? UNROLL_BUDGET,
    unasked: settings.unaskedUnrollBudget,
    sparesBarriers: settings.sparesBarriers,
  };
  for (let round = 0; round < MAX_UNROLL_ROUNDS; round++) {
    if (!run("unroll", () => unrollLoops(fn, loops, budget))) break;
    simplify(fn, settings);
    loops = run("canonicalize-loops", canonicalizeLoops);
  }

  // Not before unrolling, which may still show where an array of pointers points.
  if (run("lower-generic", lowerGenericPointers)) {
    simplify(fn, settings);
    loops = run("canonicalize-loops", canonicalizeLoops);
  }

  if (run("hoist-invariants", () => hoistInvariants(fn, loops))) {
    // Equal values from different paths have met in the preheaders.
    if (run("number-values", numberValues)) simplify(fn, settings);
    run("canonicalize-loops", canonicalizeLoops);
  }
  return fn;
}

function buildSsa(fn: Func, settings: OptimizeSettings): void {
  const run = runnerFor(fn, settings);
  run("resolve-mad", () => resolveMad(fn, settings.hasFma));
  run("resolve-rsqrt", () => resolveRsqrt(fn, settings.hasRsqrt ?? false));
  // Before promotion there are few phis for a dispatcher to take over.
  run("make-reducible", makeReducible);
  foldAndPromote(fn, settings);
}

function tidyCallee(fn: Func, settings: OptimizeSettings): void {
  buildSsa(fn, settings);
  runnerFor(fn, settings)("simplify-control-flow", simplifyControlFlow);
}
