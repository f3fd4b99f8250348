/** The form of the PTX, and the passes that only it uses. Neither needs a GPU. */
import { describe, expect, test } from "vitest";
import { printFunc } from "../../src/compiler/ir/print.js";
import { verifyFunc } from "../../src/compiler/ir/verify.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { divideByConstants } from "../../src/compiler/ptx/divide-by-constants.js";
import { generatePtx, inspectPtx, optimizeInnerLoops } from "../../src/compiler/ptx/generate.js";
import { gridsOf } from "../../src/compiler/ptx/launch.js";
import { generalVariant, planLaunch } from "../../src/compiler/ptx/plan.js";
import { rehearse } from "../../src/compiler/ptx/rehearse.js";
import { buildModule, interpret, type Range, toNdRange } from "../support/interpret.js";
import { caseFiles } from "./support.js";

function moduleOf(body: string, options = "") {
  const source = `kernel void k(global float *a, global float *b, int n) {
    int i = get_global_id(0);
    ${body}
  }`;
  return buildModule(source, { options });
}

function ptxOf(body: string, options = "") {
  const module = moduleOf(body, options);
  return inspectPtx(module, module.kernels[0], toNdRange({ global: [1024], local: [128] }));
}

function accesses(ptx: string) {
  return ptx.match(/\b(ld|st)\.(?!param)\S+/g);
}

test("halves are converted by the hardware", () => {
  const ptx = ptxOf("global half *h = (global half *)a; h[i] = h[i] * h[n] + 1;");
  expect(ptx.match(/cvt\S*f16\S*/g)).toEqual(["cvt.f32.f16", "cvt.f32.f16", "cvt.rn.f16.f32"]);
});

test("the programs that warm up the compiler all compile", () => {
  expect([...rehearse()]).not.toHaveLength(0);
});

describe("estimates", () => {
  const estimates = (body: string, options = "") => ptxOf(body, options).match(/\w+(?=\.approx)/g);

  test.each([
    ["native_exp(b[i]) + native_log10(b[n])", "", ["ex2", "lg2"]],
    ["native_divide(native_sin(b[i]), native_sqrt(b[n]))", "", ["sin", "sqrt", "rcp"]],
    ["native_cos(1.0f)", "", ["cos"]],
    ["powr(b[i], b[n])", "-cl-fast-relaxed-math", ["lg2", "ex2"]],
    ["powr(b[i], b[n]) + half_exp(b[i]) / sqrt(cos(b[n]))", "", null],
  ])("%s %s", (value, options, expected) => {
    expect(estimates(`a[i] = ${value};`, options)).toEqual(expected);
  });
});

describe("accesses", () => {
  test("are joined only as their type allows where a buffer may be unaligned", () => {
    const module = moduleOf("a[i] = b[2 * i] + b[2 * i + 1];");
    const widths = (unalignedBuffers) =>
      accesses(generatePtx(module, module.kernels[0], { ...generalVariant, unalignedBuffers }).ptx);
    expect(widths(false)).toContain("ld.global.v2.b32");
    expect(widths(true)).not.toContain("ld.global.v2.b32");
  });

  test.each([
    ["((global float4 *)a)[i] = ((global float4 *)b)[i];", "ld.global.nc.v4.b32 st.global.v4.b32"],
    ["a[i] = b[2 * i] + b[2 * i + 1];", "ld.global.nc.v2.b32 st.global.b32"],
    ["a[i] = b[i] + b[i + 1];", "ld.global.nc.b32 ld.global.nc.b32 st.global.b32"],
    ["a[i] += b[i];", "ld.global.nc.b32 ld.global.b32 st.global.b32"],
    ["(n ? a : b)[i] = b[n];", "ld.global.b32 st.global.b32"],
    ["*(global float *)(long)n = b[i];", "ld.global.b32 st.global.b32"],
    ["a[0] = 1; b[n] = 2; a[1] = 3;", "st.global.b32 st.global.b32 st.global.b32"],
    ["a[i] = ((volatile global float *)b)[i];", "ld.volatile.global.b32 st.global.b32"],
  ])("%s", (body, expected) => {
    expect(accesses(ptxOf(body))?.sort()).toEqual(expected.split(" ").sort());
  });

  test("no load is read-only where buffers may overlap", () => {
    const module = moduleOf("a[i] = b[i];");
    const { ptx } = generatePtx(module, module.kernels[0], generalVariant);
    expect(accesses(ptx)).toEqual(["ld.global.b32", "st.global.b32"]);
  });

  test("a constant offset is part of the address, and an index stays in 32 bits", () => {
    const ptx = ptxOf("a[i + 5] = 0;");
    expect(ptx).toMatch(/mul\.wide\.s32.*st\.global\.b32 \[%d\d+\+20\]/s);
    expect(ptx).not.toContain("mul.lo.s64");
  });

  test("a counted loop has four loads in flight, unless the source forbids it", () => {
    const loop = "for (int j = 0; j < n; j++) sum += b[i * n + j];";
    expect(ptxOf(`float sum = 0; ${loop} a[i] = sum;`)).toMatch(/\+4\].*\+8\].*\+12\]/s);
    expect(accesses(ptxOf(`float sum = 0;\n#pragma unroll 1\n${loop} a[i] = sum;`))).toHaveLength(
      2,
    );
  });
});

test.each([
  ["float p = a[i] * b[i]; a[i] = p + n;", "", /mul\.rn\.f32.*add\.rn\.f32/s],
  ["a[i] = a[i] * b[i] + n;", "-cl-denorms-are-zero", /fma\.rn\.ftz\.f32/],
  ["a[i] = 1 / sqrt(b[i]);", "", /sqrt\.rn\.f32.*div\.rn\.f32/s],
  ["a[i] = rsqrt(b[i]);", "", /rsqrt\.approx\.f32/],
  ["a[i] = rsqrt((double)b[i]);", "", /sqrt\.rn\.f64.*div\.rn\.f64/s],
])("the rounding of %s %s", (body, options, expected) => {
  expect(ptxOf(body, options)).toMatch(expected);
});

test("a narrow store never takes the register of a floating-point instruction", () => {
  const ptx = ptxOf("((global short *)a)[i] = as_int(b[i] * 3);");
  const [, stored] = /st\.global\.u16 .*, (%r\d+);/.exec(ptx) ?? [];
  expect(ptx).toContain(`mov.b32 ${stored},`);
});

test("arguments past the limit are refused", () => {
  const module = buildModule("typedef struct { char c[40000]; } S; kernel void k(S s) {}");
  expect(() => inspectPtx(module, module.kernels[0])).toThrow(/40000 bytes; the limit .* 32624/);
});

describe("plans", () => {
  const plan = (body: string, range: Range) =>
    planLaunch(kernelFacts(moduleOf(body).kernels[0]), toNdRange(range), new Uint8Array(), true);

  test("groups reach past the range only if the kernel cannot tell", () => {
    expect(plan("a[i] = 0;", 1001).grouping.groupCount).toEqual([4, 1, 1]);
    expect(plan("a[i] = 0;", 1001).variant.wholeGroups).toBe(false);
    expect(plan("a[i] = get_local_id(0);", 1001).grouping.localSize).toEqual([143, 1, 1]);
  });

  test("a range beyond one grid is split", () => {
    const { variant, grouping } = plan("a[get_group_id(1)] = 0;", {
      global: [1, 70_000],
      local: [1, 1],
    });
    expect(variant.smallRange).toBe(false);
    expect([...gridsOf(grouping, variant.turns)]).toEqual([
      { firstGroup: [0, 0, 0], size: [1, 65_535, 1] },
      { firstGroup: [0, 65_535, 0], size: [1, 4465, 1] },
    ]);
  });
});

test.each([
  ["int", 32, BigInt.asIntN],
  ["uint", 32, BigInt.asUintN],
  ["long", 64, BigInt.asIntN],
  ["ulong", 64, BigInt.asUintN],
])("%s is divided by constants without a division", (type, width, wrap) => {
  const top = 1n << BigInt(width - 1);
  const edges = [2n, 3n, 7n, 624n, 641n, 4096n, top - 1n, top, top + 1n, -2n, -7n, -624n];
  const divisors = edges.map((value) => wrap(width, value));
  const dividends = divisors.flatMap((d) => [d - 1n, d, d + 1n, (top / d) * d - 1n, 0n, -1n]);
  const results = divisors.flatMap((d) =>
    ["/", "%"].map((op) => `*out++ = x ${op} (${type})${BigInt.asUintN(64, d)}UL;`),
  );
  const module = buildModule(`kernel void k(global long *out, global long *in) {
    ${type} x = in[get_global_id(0)];
    out += ${results.length} * get_global_id(0);
    ${results.join("\n")}
  }`);
  const [kernel] = module.kernels;
  kernel.entry = optimizeKernel(kernel, { hasFma: true, flushSubnormals: false });
  divideByConstants(kernel.entry);
  expect(printFunc(kernel.entry)).not.toMatch(/[su](div|rem)/);
  const out = new BigInt64Array(dividends.length * results.length);
  interpret(module, "k", dividends.length, [out, BigInt64Array.from(dividends)]);
  const expected = dividends
    .map((x) => wrap(width, x))
    .flatMap((x) => divisors.flatMap((d) => [x / d, x % d]));
  expect(out).toEqual(BigInt64Array.from(expected));
});

test.each(caseFiles)("the loop passes keep the meaning of $file", ({ module }) => {
  const settings = { hasFma: true, flushSubnormals: false };
  const input = Uint32Array.from({ length: 4096 }, (_, i) => Math.imul(i + 1, 0x9e3779b1) >>> 3);
  for (const kernel of module.kernels) {
    const entry = optimizeKernel(kernel, settings);
    optimizeInnerLoops(entry, settings);
    verifyFunc(entry);
    const { name } = kernel.signature;
    const [expected, actual] = [module, { ...module, kernels: [{ ...kernel, entry }] }].map(
      (it) => {
        const out = new Uint32Array(4096);
        interpret(it, name, { global: [37], local: [37] }, [out, input, 77]);
        return out.join();
      },
    );
    expect(actual, name).toBe(expected);
  }
});
