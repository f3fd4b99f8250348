/**
 * Damaged input to either front end gives an error in the log or a module that verifies, and never
 * an exception. WEFTCL_TEST_MUTATIONS sets the count for a longer run.
 */
import { expect, test } from "vitest";
import { build } from "../../src/compiler/compile.js";
import { generalVariant } from "../../src/compiler/cpu/plan.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { CompileLimitError } from "../../src/compiler/limits.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { generateWasm } from "../../src/compiler/wasm/generate.js";
import { ENVIRONMENT } from "../../src/typegen/compile-file.js";
import { Random } from "../generated/random.js";
import { fixture, tryReading } from "./support.js";

const COUNT = Number(process.env.WEFTCL_TEST_MUTATIONS ?? 400);
/** A back end takes far longer than a front end, so only one in so many survivors goes through it. */
const SURVIVORS_PER_BACK_END = 30;

/** `attempt` gives a module, or nothing after it has checked the error. */
function survive(count: number, attempt: (random: Random) => unknown) {
  let survivors = 0;
  for (let seed = 1; seed <= count; seed++) {
    try {
      const module = attempt(new Random(seed));
      if (!module || survivors++ % SURVIVORS_PER_BACK_END !== 0) continue;
      for (const kernel of module.kernels) {
        const { bytes } = generateWasm(module, kernel, generalVariant, { sharedMemory: true });
        expect(WebAssembly.validate(bytes)).toBe(true);
      }
    } catch (error) {
      if (!(error instanceof CompileLimitError)) throw new Error(`seed ${seed}`, { cause: error });
    }
  }
  expect(survivors).toBeGreaterThan(count / 100);
  expect(survivors).toBeLessThan(count / 2);
}

const SAMPLES: [string, number][] = [
  ["sample", COUNT],
  ["blocks", COUNT / 2],
];
const NAMES_THE_FAULT =
  /\bOp[A-Za-z]|not SPIR-V|is not supported|cut short|never defined|recursive/;

function mutateWords(random: Random, words: number[]) {
  const starts = [];
  for (let at = 5; at < words.length && words[at] >>> 16 > 0; at += words[at] >>> 16)
    starts.push(at);
  const [start, other] = [random.pick(starts), random.pick(starts)];
  const length = words[start] >>> 16;
  const at = start + random.between(0, length - 1);
  random.choose(
    () => words.splice(at, 1, random.between(0, words[3])),
    () => words.splice(at, 1, words[at] + random.pick([-2, -1, 1, 2])),
    () => words.splice(at, 1, words[at] ^ (1 << random.between(0, 31))),
    () => words.splice(at, 1, random.pick([0, 2 ** 16, 2 ** 30, 2 ** 31, -1])),
    () => words.splice(start, 1, (length << 16) | random.between(0, 403)),
    () => words.splice(start, length),
    () => words.splice(other, 0, ...words.slice(start, start + length)),
    () =>
      words.splice(
        start,
        length,
        words[start] - 2 ** 16,
        ...words.slice(start + 1, start + length - 1),
      ),
  );
}

test.each(SAMPLES)("mutated SPIR-V of %s", (name, count) => {
  const sample = fixture(`${name}.spv`);
  expect(tryReading(sample).log).toBe("");
  survive(count, (random) => {
    const words = Array.from(new Uint32Array(new Uint8Array(sample).buffer));
    for (let left = random.between(1, 2); left > 0; left--) mutateWords(random, words);
    const { module, log } = tryReading(new Uint8Array(Uint32Array.from(words).buffer));
    if (!module) expect(log).toMatch(NAMES_THE_FAULT);
    return module;
  });
});

test("SPIR-V that is cut anywhere is refused", () => {
  const scale = fixture("scale.spv");
  for (let length = 0; length < scale.length; length++) {
    expect(tryReading(scale.subarray(0, length)), `${length} bytes`).toEqual({
      log: expect.stringMatching(NAMES_THE_FAULT),
    });
  }
});

test.each(SAMPLES)("mutated OpenCL C of %s", (name, count) => {
  const tokens = String(fixture(`${name}.cl`))
    .replace(/\/\/.*/g, "")
    .match(/"[^"]*"|[\w.]+|\+\+|[*!]=|->|\S|\n/g);
  const extras =
    "^ __block # ## \\ ' \" /* ... -> ? 1e999 0x 4294967296 -1 void half bool union enum typedef static extern goto sizeof return private generic volatile #define #if".split(
      " ",
    );
  const options = parseBuildOptions("-cl-std=CL3.0", "build");
  const whole = build({ name: "test.cl", text: tokens.join(" ") }, options, ENVIRONMENT);
  expect(whole.diagnostics).toEqual([]);
  survive(count, (random) => {
    const mutant = [...tokens];
    const at = random.between(0, tokens.length - 1);
    const alike = tokens.filter((token) => /\w/.test(token) === /\w/.test(tokens[at]));
    random.choose(
      () => mutant.splice(at, 1, random.pick(alike)),
      () => mutant.splice(at, random.between(0, 1), random.pick(extras)),
      () => mutant.splice(at, random.between(1, 4)),
      () => mutant.splice(at, 0, ...tokens.slice(at, at + random.between(1, 8))),
      () => mutant.splice(at),
    );
    const { module, diagnostics } = build(
      { name: "test.cl", text: mutant.join(" ") },
      options,
      ENVIRONMENT,
    );
    if (module) verifyModule(module);
    else expect(diagnostics.map(({ severity }) => severity)).toContain("error");
    return module;
  });
});
