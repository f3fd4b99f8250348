/** `long-run.ts` runs more seeds, and shrinks the kernel of one that fails here. */
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { findDifference, onDevice, optimized, type Reference, runReference } from "./compare.js";
import { generateKernel } from "./kernel.js";

const seeds = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: 3, numRuns: 30 });
const context = await createContext();
afterAll(() => context.release());

describe.each(seeds)("the kernel of seed %i", (seed) => {
  const kernel = generateKernel(seed);
  let reference: Reference | undefined;

  test.each([
    ["once optimized", optimized],
    ["on the native device", onDevice(context, { general: seed % 3 === 0 })],
  ])("gives the interpreter's results %s", async (_, runner) => {
    reference ??= runReference(kernel);
    expect(await findDifference(kernel, reference, runner)).toBeUndefined();
  });
});
