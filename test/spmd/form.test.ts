/** What the vectorizer makes of a kernel, as its remarks and the emitted code show. */
import { describe, expect, test } from "vitest";
import type { Module } from "../../src/compiler/ir/ir.js";
import { inspectKernel } from "../../src/devices/cpu/inspect.js";
import type { CpuLevel } from "../../src/devices/cpu/targets.js";
import { buildModule, findKernel, type Range, toNdRange } from "../support/interpret.js";
import { lackOfNative, skipFor } from "../support/needs.js";
import { buildCases, buildCasesFrom } from "./support.js";

skipFor(lackOfNative());

function inspect(module: Module, name: string, level: CpuLevel = "avx2", range: Range = 4096) {
  const inspection = inspectKernel(module, findKernel(module, name), {
    range: toNdRange(range),
    level,
  });
  return { ...inspection, messages: inspection.remarks.map(({ message }) => message) };
}

describe("evenly spaced accesses", () => {
  const { module, names } = buildCases("strides.cl");
  test.each(names)("%s has no gather", (name) => {
    const [width, ...others] = inspect(module, name).messages;
    expect(width).toMatch(/^vectorized/);
    expect(others.filter((message) => !/one work-item after another/.test(message))).toEqual([]);
  });
});

test("a remark names the line of a gather, and tells it from a tested one", () => {
  const module =
    buildModule(`kernel void k(global float *out, global float *in, global int *at, int n) {
    int id = get_global_id(0);
    float edge = in[min(id, n)]; out[id] = edge; edge += in[max(id, n)];
    out[id] = exp(edge * in[at[id]]);
  }`);
  const [, guessed, tested, gather] = inspect(module, "k").remarks;
  expect([tested.position?.line, gather.position?.line]).toEqual([3, 4]);
  expect(guessed.message).toMatch(/taken to stay evenly spaced/);
  expect(tested.message).toMatch(/gather only where a test/);
  expect(gather.message).toMatch(/is a gather: /);
});

test("an index that could only wrap gets no remark", () => {
  const module = buildModule(
    "kernel void k(global int *out, uint n) { out[(uint)get_global_id(0) + n] = 1; }",
  );
  expect(inspect(module, "k").messages).toHaveLength(1);
});

test("lanes run along the second dimension when the first is narrow", () => {
  const module = buildModule("kernel void k(global int *out) { out[get_global_id(1)] = 1; }");
  expect(inspect(module, "k", "avx2", { global: [1, 256] }).messages[0]).toMatch(
    /along dimension 1/,
  );
});

test("a loop of gathers stays scalar, and says why", () => {
  const module = buildModule(`kernel void k(global int *out, global int *next) {
    int at = get_global_id(0);
    while (at > 0) at = next[next[at]];
    out[get_global_id(0)] = at;
  }`);
  expect(inspect(module, "k").messages[0]).toMatch(/^not vectorized: .*gathers/);
});

test.each([
  ["sse4.2", /mulps\s.*%xmm/],
  ["avx2", /vfmadd\w+ps\s.*%ymm/],
  ["avx512", /vfmadd\w+ps\s.*%zmm/],
  ["neon", /fmla(\.4s|\s+v\d+\.4s)/],
] as const)("%s code uses that level's registers", (level, instruction) => {
  const module = buildModule(`kernel void k(global float *a, float s, int n) {
    int id = get_global_id(0);
    if (id < n) a[id] = a[id] * s + 1;
  }`);
  expect(inspect(module, "k", level).assembly()).toMatch(instruction);
});

describe.each(["indices.cl", "control.cl"])("%s", (file) => {
  const { module, names } = buildCases(file);
  test.each(["avx512", "neon"] as const)("compiles for %s", (level) => {
    for (const name of names) {
      expect(inspect(module, name, level, { global: [111], local: [37] }).assembly()).toContain(
        "weft_kernel",
      );
    }
  });
});

test.each([
  ["float", 32],
  ["float4", 32],
  ["uchar16", 64],
  ["float8", 16],
  ["float16", 8],
])("a record of %s leaves registers for %i lanes", (type, lanes) => {
  const module = buildModule(`kernel void k(global ${type} *a) { a[get_global_id(0)] *= 3; }`);
  expect(inspect(module, "k").messages[0]).toMatch(`vectorized: ${lanes} work-items`);
});

describe("a loop of arithmetic", () => {
  const repeated = (count: number, text: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => text(index)).join(" ");
  const keys = repeated(32, (k) => `uint k${k} = y * ${2 * k + 3};`);
  const rounds = repeated(32, (k) => `x = rotate(x + k${k}, 7u) + y; y ^= x;`);
  const chain = "x = x * y + y; y = y * x + x;";

  test.each([
    ["in one chain fills all the registers", "", chain, 64],
    ["that many values from before it feed is still widened", keys, rounds, 32],
    ["that loads is not widened further", "", `${chain} x += in[id + i * n];`, 32],
    ["that lanes leave early is not widened further", "", `${chain} if (x > n) break;`, 16],
  ])("%s", (_, before, body, lanes) => {
    const { module } = buildCasesFrom(`CASE(k) {
      uint x = id, y = in[id]; ${before}
      for (int i = 0; i < n; i++) { ${body} }
      out[id] = x + y;
    }`);
    expect(inspect(module, "k").messages[0]).toMatch(`vectorized: ${lanes} work-items`);
  });
});

test.each([
  ["four loads far apart", "n", 4, "get_global_size(0)", true],
  ["one load", "n", 1, "get_global_size(0)", false],
  ["short steps", "n", 4, "2", false],
  ["a count that differs between rows", "get_global_id(1)", 4, "n", false],
])("a loop with %s: whether the group goes through it in step", (_, count, loads, step, pauses) => {
  const { module } = buildCasesFrom(`CASE(k) {
    uint sum = 0;
    for (int i = 0, at = id; i < ${count}; i++) { ${`sum += in[at]; at += ${step};`.repeat(loads)} }
    out[id] = sum;
  }`);
  expect(inspect(module, "k").messages.some((text) => text.includes("in step"))).toBe(pauses);
});

test("a sub-group's sum is four fixed shuffles, and its result is uniform", () => {
  const module = buildModule(`kernel void k(global float *out, global float *in) {
    out[get_global_id(0)] = sqrt(sub_group_reduce_add(in[get_global_id(0)]));
  }`);
  const { llvm, messages } = inspect(module, "k", "avx2", { global: [96, 4], local: [48, 2] });
  expect(messages).toEqual(["vectorized: a sub-group of 16 work-items at a time"]);
  expect(llvm.match(/fadd <16 x float>/g)).toHaveLength(4);
  expect(llvm).not.toContain("alloca");
  expect(llvm).toContain("@llvm.sqrt.f32");
});

test.each([
  ["a[8 * id] += a[8 * id + 4];", true],
  ["atomic_inc(a + bytes[id]);", true],
  ["a[id] += a[id + 4096];", false],
  ["a[8 * id] = exp((float)a[8 * id + 4]);", false],
])("whether `%s` runs for one work-item after another: %s", (body, isScalar) => {
  const module = buildModule(`kernel void k(global int *a, global uchar *bytes, global float *f) {
    int id = get_global_id(0);
    f[id] = exp(f[id]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    ${body}
  }`);
  const { messages } = inspect(module, "k", "avx2", { global: [4096], local: [64] });
  expect(messages.some((message) => /one work-item after another/.test(message))).toBe(isScalar);
});

test("the slow path of `sin` is marked as rare", () => {
  const weighted = (body: string) =>
    inspect(buildModule(`kernel void k(global float *a) { ${body} }`), "k").llvm.includes("!prof");
  expect(weighted("a[get_global_id(0)] = sin(a[get_global_id(0)]);")).toBe(true);
  expect(weighted("a[get_global_id(0)] = exp(a[get_global_id(0)]);")).toBe(false);
});
