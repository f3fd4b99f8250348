/** Vectorized code against the interpreter, for each back end and instruction set. */
import { describe, expect, test } from "vitest";
import { buildModule, interpret } from "../support/interpret.js";
import { failedLines, languagePrograms, newReport } from "../support/language-programs.js";
import { variantKinds } from "../support/runner.js";
import { runnersByLevel, runnersUnderTest } from "../support/runners.js";
import { buildCases } from "./support.js";

const backends = runnersByLevel();
const devices = runnersUnderTest();
const input = Uint32Array.from({ length: 4096 }, (_, i) => Math.imul(i + 1, 0x9e3779b1) >>> 3);
const N = 77;
/** Whole vectors, and a tail in each group. */
const ranges = [
  { global: [256], local: [128] },
  { global: [111], local: [37] },
];

describe.each(["strides.cl", "indices.cl", "control.cl"])("%s", (file) => {
  const { module, names } = buildCases(file);
  test.each(names)("%s", (name) => {
    for (const [turn, range] of ranges.entries()) {
      const expected = new Uint32Array(4096);
      interpret(module, name, range, [expected, input, N]);
      expect(expected.some((value) => value !== 0)).toBe(true);
      for (const [index, runner] of backends.flat().entries()) {
        const kind = variantKinds[(index + turn + name.length) % variantKinds.length];
        const actual = new Uint32Array(expected.length);
        runner.run(module, name, range, [actual, input, N], kind);
        const wrong = actual.findIndex((value, i) => value !== expected[i]);
        expect(wrong, `${runner.name}, ${kind}, local size ${range.local}`).toBe(-1);
      }
    }
  });
});

describe.each(languagePrograms())("the language program $name", ({ source, kernels }) => {
  const module = buildModule(source);
  test.each(kernels)("%s", (name) => {
    for (const levels of backends) {
      const runner = levels[name.length % levels.length];
      const report = newReport();
      runner.run(module, name, 1, [report, 0], "general");
      expect(failedLines(report), runner.name).toEqual([]);
    }
  });
});

describe.each(devices)("what the interpreter cannot show, on $name", (runner) => {
  test("work-items that take turns at a lock do not wait for each other for ever", () => {
    const module = buildModule(`kernel void count(volatile global int *cell) {
      while (atomic_cmpxchg(cell, 0, 1) != 0);
      cell[1]++;
      atomic_xchg(cell, 0);
    }`);
    const cell = new Int32Array(2);
    runner.run(module, "count", { global: [512], local: [64] }, [cell]);
    expect([...cell]).toEqual([0, 512]);
  });

  test.each(variantKinds)("work-items that return before a barrier stay gone (%s)", (kind) => {
    const module = buildModule(`kernel void mirror(global int *out, int n) {
      local int shared[128];
      int id = get_global_id(0);
      if (id >= n) return;
      shared[id] = id + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = shared[n - 1 - id];
    }`);
    const out = new Int32Array(128);
    runner.run(module, "mirror", { global: [128], local: [128] }, [out, 45], kind);
    expect([...out]).toEqual([...out.keys()].map((id) => Math.max(45 - id, 0)));
  });

  test("a private array of 16 KiB lives through a barrier in a group of 1024", () => {
    const module = buildModule(`kernel void keep(global uint *out, uint stride) {
      uint table[4096], id = get_global_id(0), sum = 0;
      for (uint i = 0; i < 4096; i++) table[i * stride % 4096] = id + i;
      barrier(CLK_GLOBAL_MEM_FENCE);
      for (uint i = 0; i < 4096; i++) sum += table[i];
      out[id] = sum;
    }`);
    const out = new Uint32Array(2048);
    runner.run(module, "keep", { global: [2048], local: [1024] }, [out, 5]);
    expect([...out]).toEqual([...out.keys()].map((id) => 4096 * id + (4096 * 4095) / 2));
  });

  test("ids beyond 32 bits keep their value", () => {
    const module = buildModule(`kernel void ids(global ulong *out) {
      size_t id = get_global_id(0);
      out[id - get_global_offset(0)] = id + (uint)id;
    }`);
    const [out, offset] = [new BigUint64Array(100), 2 ** 32 - 37];
    runner.run(module, "ids", { global: [100], offset: [offset] }, [out]);
    expect([...out].map(Number)).toEqual(
      [...out.keys()].map((i) => offset + i + ((offset + i) >>> 0)),
    );
  });
});

describe.each(devices)("very long kernels, on $name", (runner) => {
  const counts = (length: number) => Array.from({ length }, (_, i) => i);

  function run(body: string) {
    const out = Uint32Array.from(counts(100), (i) => 23 * i);
    const module = buildModule(`kernel void k(global uint *out) {
      uint x = out[get_global_id(0)], r = 7;
      ${body}
      out[get_global_id(0)] = r;
    }`);
    runner.run(module, "k", out.length, [out], "quick");
    return [...out];
  }

  test("a sum of 10,000 terms", () => {
    const sum = (x: number) => counts(10_000).reduce((total, i) => total + (x ^ i), 0);
    const terms = counts(10_000).map((i) => `(x ^ ${i})`);
    expect(run(`r = ${terms.join(" + ")};`)).toEqual(counts(100).map((i) => sum(23 * i)));
  });

  test("an else-if chain of 2,000 branches", () => {
    const branches = counts(2000).map((i) => `if (x == ${i}) r = x * ${i} + 1;`);
    const expected = counts(100).map((i) => (23 * i < 2000 ? (23 * i) ** 2 + 1 : 7));
    expect(run(branches.join(" else "))).toEqual(expected);
  });
});
