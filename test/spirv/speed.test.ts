/** What Clang's SPIR-V hides from the vectorizer, and the reader must bring out again. */
import { describe, expect, test } from "vitest";
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import { variantFor } from "../../src/compiler/cpu/variant-for.js";
import { channelOrders, channelTypes } from "../../src/compiler/image-formats.js";
import { samplerBits } from "../../src/compiler/image-layout.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { levelTarget } from "../../src/devices/cpu/targets.js";
import { buildModule, findKernel, interpret, toNdRange } from "../support/interpret.js";
import { describeUnless } from "../support/needs.js";
import { compileToSpirv, lackOfClang, readSpirv } from "./support.js";

const bothForms = (source: string, level: string) => [
  buildModule(source),
  readSpirv(compileToSpirv(source, [level])),
];

function codeOf(module, name: string, words: number[] = []) {
  const kernel = findKernel(module, name);
  const argumentWords = kernelFacts(kernel).formatWords.map((at, i) => [at, words[i]]);
  const variant = { ...variantFor(kernel, toNdRange(65536), 2), argumentWords };
  const { llvm, remarks } = generateKernel(module, kernel, variant, levelTarget("avx2", 15));
  return { lines: llvm.split("\n").length, remarks: remarks.map(({ message }) => message) };
}

function resultsOf(module, name: string) {
  return [0, 1, 7].map((n) => {
    const out = new Int32Array(8);
    interpret(module, name, 8, [out, Int32Array.from({ length: 64 }, (_, i) => (i * i) % 11), n]);
    return out;
  });
}

const kernels = (bodies: Record<string, string>) =>
  Object.entries(bodies)
    .map(
      ([name, body]) => `kernel void ${name}(global int *out, global const int *in, uint n) {
        int id = get_global_id(0), sum = 3;
        ${body}
      }`,
    )
    .join("\n");

describeUnless(lackOfClang(), "Clang's SPIR-V", () => {
  describe("at -O2", () => {
    const row = "for (uint i = 0; i < n; i++) sum += in[id * n + i];";
    const bodies = {
      reversed: "out[id] = in[(int)n + 8 - id] + in[(int)n * 2 - 1 - (id - 8)];",
      unsigned_loop: `${row} out[id] = sum;`,
      widened_limit: "for (size_t i = 0; i < n; i++) sum += in[id * (size_t)n + i]; out[id] = sum;",
      work_after_loop: `${row} out[id] = sum * 5 + 1;`,
      last_values: `int before = 0, last = 0;
        for (uint i = 0; i < n; i++) { before = sum; last = in[id * n + i]; sum = sum * 3 + last; }
        out[id] = (before ^ last) * sum;`,
    };
    const [source, spirv] = bothForms(kernels(bodies), "-O2");

    test.each(Object.keys(bodies))("%s is vectorized as from source, to the same end", (name) => {
      expect(codeOf(spirv, name).remarks).toEqual(codeOf(source, name).remarks);
      expect(resultsOf(spirv, name)).toEqual(resultsOf(source, name));
    });
  });

  describe("at -O0", () => {
    const bodies = {
      unused_id: "int lid = get_local_id(0); out[id] = sum;",
      written_in_loop: "int kept; for (int i = 0; i <= n; i++) kept = in[i]; out[id] = kept;",
      read_before_write: `int old;
        for (int i = 0; i <= n; i++) { if (i) sum += old; old = in[i + id]; }
        out[id] = sum;`,
      punned: "float x = in[id]; out[id] = *(int *)&x + *(short *)&sum;",
      overlapping: "int a[2] = {id, in[id]}; out[id] = ((short *)a)[1] + ((short *)a)[2] + a[0];",
      partly_fixed: "int2 v = (int2)(id, 1); if (n) v.y = in[id]; out[id] = v.x * v.y;",
      escaping: "int *p = &sum; *p = in[id]; out[id] = sum;",
    };
    const image = `kernel void image(global float4 *out, read_only image2d_t from, sampler_t sampler) {
      size_t id = get_global_id(0);
      if (id > 2) out[id] = read_imagef(from, sampler, (float2)(id, id));
    }`;
    const [source, spirv] = bothForms(`${kernels(bodies)}\n${image}`, "-O0");

    test.each(Object.keys(bodies))("%s gives the same results", (name) => {
      expect(resultsOf(spirv, name)).toEqual(resultsOf(source, name));
    });

    test("an id that is only stored does not tie the kernel to its work-groups", () => {
      expect(kernelFacts(findKernel(spirv, "unused_id")).observesGroups).toBe(false);
    });

    test("code is made for the launch's image format and sampler alone", () => {
      const words = [channelOrders.RGBA, channelTypes.UNORM_INT8, samplerBits.CLK_FILTER_NEAREST];
      expect(codeOf(spirv, "image", words)).toEqual(codeOf(source, "image", words));
    });
  });
});
