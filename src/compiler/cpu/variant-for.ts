/** The variant that a launch would get, for showing its code without running it. */
import type { Kernel } from "../ir/ir.js";
import { kernelFacts } from "../kernel-facts.js";
import type { NdRange } from "./launch.js";
import { planLaunch, type Variant } from "./plan.js";

export function variantFor(kernel: Kernel, range: NdRange, threads: number): Variant {
  // No argument's value is known, so none is specialized on.
  const facts = { ...kernelFacts(kernel), formatWords: [] };
  return planLaunch(facts, range, new Uint8Array(kernel.signature.argumentBytes), threads, 0)
    .variant;
}
