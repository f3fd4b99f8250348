/** What Clang makes of OpenCL C must do in the interpreter what the source does. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { printFunc } from "../../src/compiler/ir/print.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { findDifference, runReference } from "../generated/compare.js";
import { generateKernel, KERNEL_NAME } from "../generated/kernel.js";
import { buildModule, interpret } from "../support/interpret.js";
import { describeUnless } from "../support/needs.js";
import { compileToSpirv, lackOfClang, readSpirv } from "./support.js";

const throughClang = (source: string, ...flags: string[]) =>
  readSpirv(compileToSpirv(source, flags));

const extensions =
  "--spirv-ext=+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate";

const optimized = ({ kernels }) =>
  optimizeKernel(kernels[0], { hasFma: true, flushSubnormals: false });

describeUnless(lackOfClang(), "Clang's SPIR-V", () => {
  describe.each(["-O0", "-O2"])("at %s", (level) => {
    const source = readFileSync(new URL("builtins.cl", import.meta.url), "utf8");
    const expected = buildModule(source, { options: "-cl-std=CL3.0" });
    const actual = readSpirv(compileToSpirv(source, ["-cl-std=CL2.0", level], [extensions]));

    test.each(expected.kernels.map(({ signature }) => signature.name))(
      "gives the same %s",
      (name) => {
        const [ours, theirs] = [expected, actual].map((module) => {
          const out = new BigInt64Array(16 * 512);
          const printed = interpret(module, name, { global: [16], local: [16] }, [out]);
          return {
            printed,
            written: [...out].flatMap((value, at) =>
              value ? `${at >> 9}.${at & 511}: ${value}` : [],
            ),
          };
        });
        expect(ours.written.length).toBeGreaterThan(16);
        expect(theirs).toEqual(ours);
      },
    );
  });

  test.each([1, 2])("gives the same results for generated kernel %i", async (seed) => {
    const kernel = generateKernel(seed);
    const difference = await findDifference(
      kernel,
      runReference(kernel),
      async ({ source }, range, args) => {
        interpret(throughClang(source, "-O0"), KERNEL_NAME, range, Object.values(args));
      },
    );
    expect(difference).toBeUndefined();
  });

  const loops = `kernel void k(global int *data, int n) {
    int id = get_global_id(0), sum = 0;
    for (int i = id; i < n; i += get_global_size(0)) {
      for (int j = id; j < i; j += 3) sum += data[j + 8];
      sum ^= i;
    }
    data[id] = sum;
  }`;

  test("has its rotated loops tested at the top again, and its shifts made extensions", () => {
    const module = throughClang(loops, "-O2");
    const text = printFunc(optimized(module));
    expect(text.match(/branch/g)).toHaveLength(2);
    expect(text).not.toMatch(/[al]shr/);
    for (const n of [0, 3, 30]) {
      const [ours, theirs] = [loops, module].map((program) => {
        const data = Int32Array.from({ length: 40 }, (_, i) => i % 7);
        interpret(program, "k", 8, [data, n]);
        return data;
      });
      expect(theirs).toEqual(ours);
    }
  });

  test("keeps source lines, no-wrap flags and unrolling hints", () => {
    const source = `#line 1 "lines.cl"
      kernel void k(global int *data, int n) {
        #pragma unroll 4
        for (int i = 0; i < n; i++)
          data[i * n] = i;
      }`;
    const insts = throughClang(source, "-O0", "-gline-tables-only").funcs.flatMap((fn) =>
      fn.blocks.flatMap((block) => block.insts),
    );
    expect(insts.find(({ op, type }) => op === "mul" && type === "i32")).toMatchObject({
      nsw: true,
      position: { file: expect.stringMatching(/lines\.cl$/), line: 4 },
    });
    expect(insts.flatMap((inst) => inst.unroll ?? [])).toEqual([4]);
  });

  test("describes a kernel as its source does, where the translator is asked to keep that", () => {
    const source = `__attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(float4)))
      kernel void k(global const uint *restrict a, local int2 *b, write_only image3d_t c, sampler_t d, char e) {}`;
    const keep = ["--preserve-ocl-kernel-arg-type-metadata-through-string"];
    const { kernels } = readSpirv(
      compileToSpirv(source, ["-cl-std=CL2.0", "-cl-kernel-arg-info"], keep),
    );
    expect(kernels[0].signature).toEqual(buildModule(source).kernels[0].signature);
  });
});
