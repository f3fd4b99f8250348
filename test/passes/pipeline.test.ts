/** The whole pipeline, from source: what it makes of typical kernels, and of extreme ones. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { dominatorTree } from "../../src/compiler/analysis/dominators.js";
import { findLoops } from "../../src/compiler/analysis/loops.js";
import { generalVariant, type Variant } from "../../src/compiler/cpu/plan.js";
import { argumentLoads } from "../../src/compiler/cpu/specialize.js";
import { channelOrders, channelTypes } from "../../src/compiler/image-formats.js";
import { samplerBits } from "../../src/compiler/image-layout.js";
import { intConst } from "../../src/compiler/ir/constants.js";
import { type Func, type Module, replaceValues, type Value } from "../../src/compiler/ir/ir.js";
import { printModule } from "../../src/compiler/ir/print.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { CompileLimitError } from "../../src/compiler/limits.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { inlineCalls } from "../../src/compiler/passes/inline.js";
import { optimizeModule } from "../support/canonical-form.js";
import { buildModule, interpret } from "../support/interpret.js";

const settings = { hasFma: true, flushSubnormals: false };
const times = (count: number, text: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => text(i)).join("\n");
const instsOf = (fn: Func) => fn.blocks.flatMap((block) => block.insts);
const loopCount = (fn: Func) => findLoops(fn, dominatorTree(fn)).loops.length;
const optimizedEntry = (module: Module) => optimizeModule(module).kernels[0].entry;

function workload(name: string) {
  const url = new URL(`../../bench/workloads/${name}.cl`, import.meta.url);
  return buildModule(readFileSync(url, "utf8"));
}

test("SHA-256 keeps only its loop over blocks, and nothing in private memory", () => {
  const fn = optimizedEntry(workload("sha256"));
  expect(instsOf(fn).filter(({ op }) => op === "alloca")).toEqual([]);
  expect(loopCount(fn)).toBe(1);
});

test("the Mersenne Twister keeps its loops, and reads only its words from private memory", () => {
  const fn = optimizedEntry(workload("mt19937"));
  expect(loopCount(fn)).toBe(3);
  const loads = instsOf(fn).filter(
    ({ op, args }) => op === "load" && args[0].type === "ptr.private",
  );
  expect(loads).toHaveLength(4);
});

test("large loops that run twice are not doubled at each level", () => {
  let body = times(400, (i) => `p[${i}] *= p[${i + 1}];`);
  for (let level = 0; level < 5; level++) body = `{ int i = 0; do { ${body} } while (++i < 2); }`;
  expect(loopCount(optimizedEntry(buildModule(`kernel void k(global int *p) ${body}`)))).toBe(5);
});

test("the module is left as it was", () => {
  const module = workload("fft");
  const before = printModule(module);
  optimizeModule(module);
  expect(printModule(module)).toBe(before);
});

test("what `specialize` supplies is folded and unrolled", () => {
  const { kernels } = buildModule(`
    size_t size(uint dimension) { return get_local_size(dimension); }
    kernel void k(global int *out) { for (int i = 0; i < size(1); i++) out[i] = i; }`);
  const specialize = (fn: Func) => {
    const queries = instsOf(fn).filter(({ op }) => op === "workitem");
    expect(queries.map(({ args }) => args)).toEqual([[intConst("i32", 1)]]);
    replaceValues(fn, new Map<Value, Value>([[queries[0], intConst("i64", 3)]]));
  };
  const fn = optimizeKernel(kernels[0], { ...settings, specialize });
  expect(instsOf(fn).filter(({ op }) => op === "store")).toHaveLength(3);
  expect(fn.blocks).toHaveLength(1);
});

test("the code for other image formats and samplers is never copied", () => {
  const [kernel] = workload("resample").kernels;
  const { RGBA } = channelOrders;
  const sampler = samplerBits.CLK_ADDRESS_CLAMP_TO_EDGE | samplerBits.CLK_FILTER_LINEAR;
  const words = [RGBA, channelTypes.UNORM_INT8, RGBA, channelTypes.FLOAT, sampler];
  const argumentWords = kernelFacts(kernel).formatWords.map((offset, i) => [offset, words[i]]);
  const knownLoad = argumentLoads({ ...generalVariant, argumentWords } as Variant);
  const fn = inlineCalls(kernel.entry, () => {}, knownLoad);
  const texelLoads = instsOf(fn).filter(
    ({ op, args }) => op === "load" && args[0].type === "ptr.global",
  );
  expect(texelLoads).toHaveLength(4);
});

test("a builtin's instructions take the position of its call", () => {
  const fn = optimizedEntry(buildModule("kernel void k(global int *p) {\n\n*p = popcount(*p); }"));
  expect(instsOf(fn).find(({ op }) => op === "popcount")?.position?.line).toBe(3);
});

test("calls that double 60 times are refused", () => {
  const { kernels } = buildModule(`
    int f0(int x) { return x + 1; }
    ${times(60, (i) => `int f${i + 1}(int x) { return f${i}(f${i}(x)); }`)}
    kernel void bomb(global int *p) { *p = f60(*p); }`);
  expect(() => optimizeKernel(kernels[0], settings)).toThrow(CompileLimitError);
  expect(() => optimizeKernel(kernels[0], settings)).toThrow(/'bomb' is too large/);
});

test("loops nested past the limit are refused", () => {
  const { kernels } = buildModule(`
    void f0(global int *p) { ++*p; }
    ${times(501, (i) => `void f${i + 1}(global int *p) { while (--*p) f${i}(p); }`)}
    kernel void k(global int *p) { f501(p); }`);
  expect(() => optimizeKernel(kernels[0], settings)).toThrow(/nested more than 500 deep/);
});

test.each([
  [
    "an else-if chain",
    "",
    `${times(2_000, (i) => `if (x == ${i}) p[1] = x * ${i}; else`)} p[1] = 1;`,
  ],
  ["one long block", "", `${times(10_000, (i) => `x = x * x + ${i};`)} p[1] = x;`],
  [
    "a chain of calls",
    `uint f0(uint x) { return x; } ${times(2_000, (i) => `uint f${i + 1}(uint x) { return f${i}(x) * 3 + 1; }`)}`,
    "p[1] = f2000(x);",
  ],
])("%s of great length", (_, functions, body) => {
  const module = buildModule(`${functions} kernel void k(global uint *p) { uint x = *p; ${body} }`);
  const [expected, actual] = [Uint32Array.of(1_999, 0), Uint32Array.of(1_999, 0)];
  const entry = optimizeKernel(module.kernels[0], settings);
  interpret(module, "k", 1, [expected]);
  interpret({ ...module, kernels: [{ ...module.kernels[0], entry }] }, "k", 1, [actual]);
  expect(expected[1]).not.toBe(0);
  expect(actual).toEqual(expected);
});
