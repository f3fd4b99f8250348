/** PTX on a real GPU, against the interpreter. `long-run.ts --on gpu` runs more seeds. */
import { beforeEach, describe, expect, test } from "vitest";
import { findDifference, onLevel, runReference } from "../generated/compare.js";
import { generateKernel } from "../generated/kernel.js";
import { gpuRunner } from "../support/gpu.js";
import { buildModule, interpret } from "../support/interpret.js";
import { failedLines, languagePrograms, newReport } from "../support/language-programs.js";
import type { KernelRunner } from "../support/runner.js";
import { caseFiles, escapingArguments, seeds } from "./support.js";

const gpu = gpuRunner() as KernelRunner;
const kinds = ["full", "general"] as const;
const input = Uint32Array.from({ length: 4096 }, (_, i) => Math.imul(i + 1, 0x9e3779b1) >>> 3);

beforeEach(({ skip }) => skip(!gpu, "there is no NVIDIA GPU"));

describe.each(caseFiles)("$file", ({ module, names }) => {
  test.each(names)("%s", (name) => {
    for (const [size, groups] of [
      [128, 2],
      [37, 3],
    ]) {
      const range = { global: [size * groups], local: [size] };
      const expected = new Uint32Array(4096);
      interpret(module, name, range, [expected, input, 77]);
      for (const kind of kinds) {
        const actual = new Uint32Array(expected.length);
        gpu.run(module, name, range, [actual, input, 77], kind);
        const wrong = actual.findIndex((value, i) => value !== expected[i]);
        expect(wrong, `${kind}, local size ${size}`).toBe(-1);
      }
    }
  });
});

describe.each(languagePrograms())("the language program $name", ({ source, kernels }) => {
  test.each(kinds)("%s", (kind) => {
    const module = buildModule(source);
    for (const name of kernels) {
      const report = newReport();
      gpu.run(module, name, 1, [report, 0], kind);
      expect(failedLines(report), name).toEqual([]);
    }
  });
});

test.each(seeds(20))("seed %i", async (seed) => {
  const kernel = generateKernel(seed);
  const reference = runReference(kernel);
  for (const kind of kinds) {
    expect(await findDifference(kernel, reference, onLevel(gpu, kind)), kind).toBeUndefined();
  }
});

test.each([
  { global: [6, 10, 4], local: [3, 5, 2], offset: [2 ** 32 - 3, 7, 9] },
  { global: [2, 1, 256], local: [2, 1, 128] },
  { global: [1, 70_000], local: [1, 1] },
])("every query has its value in the range $global", (range) => {
  const module = buildModule(`kernel void k(global ulong *out) {
    ulong sum = get_work_dim();
    for (uint d = 0; d < 4; d++) {
      ulong answers[] = {get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d),
                         get_local_size(d), get_num_groups(d), get_global_offset(d)};
      for (int i = 0; i < 7 && get_global_id(1) % 1000 < 20; i++) sum = sum * 1000003 + answers[i];
    }
    size_t row = (get_global_id(2) - get_global_offset(2)) * get_global_size(1);
    row += get_global_id(1) - get_global_offset(1);
    out[row * get_global_size(0) + get_global_id(0) - get_global_offset(0)] = sum;
  }`);
  const expected = new BigUint64Array(range.global.reduce((all, size) => all * size));
  interpret(module, "k", range, [expected]);
  for (const kind of kinds) {
    const actual = new BigUint64Array(expected.length);
    gpu.run(module, "k", range, [actual], kind);
    expect(actual.findIndex((value, i) => value !== expected[i])).toBe(-1);
  }
});

test.each([2 ** 22, 2 ** 24 + 1025])(
  "threads that take turns run each of %i work-items",
  (size) => {
    const module = buildModule(`kernel void k(global uint *out, global const uint *in) {
    int id = get_global_id(0);
    if (id % 5 != 0) out[id] += in[id % 4096] + id;
  }`);
    for (const kind of kinds) {
      const out = new Uint32Array(size + 2048);
      gpu.run(module, "k", size, [out, input], kind);
      const expected = (id: number) => (id < size && id % 5 !== 0 ? input[id % 4096] + id : 0);
      expect(out.findIndex((value, id) => value !== expected(id))).toBe(-1);
    }
  },
);

test("rsqrt is within 2 ulp for every significand", () => {
  const module = buildModule(`kernel void k(global int *worst, uint first) {
    float x = as_float(first + (uint)get_global_id(0));
    double exact = 1 / sqrt((double)x);
    atomic_max(worst, (int)ceil(1000 * ldexp(fabs(rsqrt(x) - exact), 23 - ilogb(exact))));
  }`);
  for (const first of [1, 0x3f800000, 0x7e800000]) {
    const worst = new Int32Array(1);
    gpu.run(module, "k", 2 ** 24, [worst, first]);
    expect(worst[0]).toBeGreaterThan(400);
    expect(worst[0]).toBeLessThanOrEqual(2000);
  }
});

test("a large struct, program data and printf", () => {
  const table = Int32Array.from({ length: 2000 }, (_, i) => i + 10);
  const out = new Int32Array(2000);
  expect(gpu.run(buildModule(escapingArguments), "k", 2000, [out, table])).toBe("91 seen\n");
  expect(out).toEqual(table.map((value, i) => value * [2, 3, 5, 7][i % 4]));
});

test("work-items take turns at a lock", () => {
  const module = buildModule(`kernel void k(volatile global int *cell) {
    while (atomic_cmpxchg(cell, 0, 1) != 0);
    cell[1]++;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(cell, 0);
  }`);
  const cell = new Int32Array(2);
  gpu.run(module, "k", { global: [512], local: [64] }, [cell]);
  expect([...cell]).toEqual([0, 512]);
});
