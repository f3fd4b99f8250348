/** `long-run.ts` runs more seeds, and shrinks the kernel of one that fails here. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runnersForEachLevel } from "../support/native.js";
import { findDifference, onLevel, optimized, type Reference, runReference } from "./compare.js";
import { generateKernel } from "./kernel.js";

const seeds = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: 3, numRuns: 30 });
const levels = runnersForEachLevel();

describe.each(seeds)("the kernel of seed %i", (seed) => {
  const kernel = generateKernel(seed);
  const level = levels[seed % levels.length];
  let reference: Reference | undefined;

  test.each([
    ["once optimized", optimized],
    [`on ${level.name}`, onLevel(level)],
  ])("gives the interpreter's results %s", async (_, runner) => {
    reference ??= runReference(kernel);
    expect(await findDifference(kernel, reference, runner)).toBeUndefined();
  });
});
