/** `long-run.ts` runs more seeds, and shrinks the kernel of one that fails here. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isNarrowed, runnersByLevel } from "../support/runners.js";
import { findDifference, onLevel, optimized, type Reference, runReference } from "./compare.js";
import { generateKernel } from "./kernel.js";

const seeds = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed: 3, numRuns: 30 });
const backends = runnersByLevel();

describe.each(seeds)("the kernel of seed %i", (seed) => {
  const kernel = generateKernel(seed);
  const levels = backends.map((runners) => runners[seed % runners.length]);
  let reference: Reference | undefined;

  test.each([
    ...(isNarrowed ? [] : [["once optimized", optimized] as const]),
    ...levels.map((level) => [`on ${level.name}`, onLevel(level)] as const),
  ])("gives the interpreter's results %s", async (_, runner) => {
    reference ??= runReference(kernel);
    expect(await findDifference(kernel, reference, runner)).toBeUndefined();
  });
});
