/** `long-run.ts --idioms` runs more seeds. */
import { describe, expect, test } from "vitest";
import { generateLaneCode } from "../../src/compiler/cpu/lane-code.js";
import { planLaunch } from "../../src/compiler/cpu/plan.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { buildModule, toNdRange } from "../support/interpret.js";
import { runnersByLevel } from "../support/runners.js";
import { findDifference, onLevel, runReference } from "./compare.js";
import { generateIdiom } from "./idioms.js";
import { render } from "./scope.js";

const seeds = Array.from({ length: 60 }, (_, seed) => seed);

describe.each(runnersByLevel().map((levels) => ({ levels })))("on $levels.0.name", ({ levels }) => {
  test.each(seeds)("the idiom of seed %i gives the interpreter's results", async (seed) => {
    const kernel = generateIdiom(seed);
    const runner = onLevel(levels[seed % levels.length], "full");
    expect(await findDifference(kernel, runReference(kernel), runner)).toBeUndefined();
  });
});

test("those seeds meet every transformation", () => {
  const messages = seeds.flatMap((seed) => {
    const { program, range } = generateIdiom(seed);
    const module = buildModule(render(program));
    const [kernel] = module.kernels;
    const { variant } = planLaunch(kernelFacts(kernel), toNdRange(range), new Uint8Array(), 1, 0);
    const target = { registerBytes: 32, registerCount: 16, hasFma: true } as const;
    return generateLaneCode(module, kernel, variant, target).remarks.map(({ message }) => message);
  });
  for (const transformation of [
    /in each of \d rows/,
    /64 work-items/,
    /along dimension 1/,
    /taken to stay evenly spaced/,
    /this branch has a version without masks/,
    /this loop has a version without masks/,
    /takes this loop's iterations together/,
    /unrolled, so that/,
    /unrolled, to spare/,
    /split into/,
    /one work-item after another/,
    /all work-items share is tested apart/,
    /lie close together/,
    /goes through this loop in step/,
  ]) {
    expect([...new Set(messages)]).toContainEqual(expect.stringMatching(transformation));
  }
});
