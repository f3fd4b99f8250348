/** From a signature and the text of its fields to a run. */
import { expect, test } from "vitest";
import { planRun } from "../../src/playground/model/plan.js";
import { formatScalar, ticksAround } from "../../src/playground/views/scale.js";
import { firstKernel, runDraft } from "./support.js";

test("a pasted kernel without const runs on its defaults", async () => {
  const read = await runDraft(`
    __kernel void vadd(__global float *a, __global float *b, __global float *c, unsigned int n) {
      int i = get_global_id(0);
      if (i < n) c[i] = a[i] + b[i];
    }`);
  expect(read("c")).toEqual(Array.from({ length: 1024 }, (_, i) => 2 * i));
});

test.each([
  ["", "*o = get_global_id(1);", { global: [256, 256], local: undefined }],
  ["", "*o = get_local_id(2);", { global: [32, 32, 32], local: [4, 4, 4] }],
  ["", "barrier(CLK_LOCAL_MEM_FENCE);", { global: [1024], local: [64] }],
  ["", 'printf("hi");', { global: [16] }],
  ["__attribute__((reqd_work_group_size(3, 5, 1)))", "", { global: [48, 80], local: [3, 5] }],
])("the default range of %s { %s }", (attribute, body, range) => {
  const kernel = firstKernel(`kernel ${attribute} void k(global int *o) { ${body} }`);
  expect(planRun(kernel, {}).plan).toMatchObject(range);
});

test("a kernel that takes a pipe has no plan", () => {
  const { errors } = planRun(firstKernel("kernel void k(pipe int in) {}", "-cl-std=CL3.0"), {});
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("'in' is a pipe")]);
});

test("structs, vectors and 64-bit values arrive unchanged", async () => {
  const read = await runDraft(
    `typedef struct { char tag; float3 at; } Item;
     kernel void k(Item one, global const Item *items, ulong big, int2 pair, global int *out) {
       out[0] = one.tag; out[1] = one.at.z; out[2] = items[1].tag; out[3] = items[1].at.x;
       out[4] = big == ULONG_MAX - 1; out[5] = pair.y;
     }`,
    {
      global: "1",
      "one.value": "-1, 2, 3, 4.0f",
      "items.length": "2",
      "items.fill": "list",
      "items.list": "5, 0.5, 0, 0, 6, 7, 0, 0",
      "big.value": "0xfffffffffffffffe",
      "pair.value": "9 * items",
      "out.length": "6",
    },
  );
  expect(read("out", Int32Array)).toEqual([-1, 4, 6, 7, 1, 9]);
});

test.each(["image1d_t", "image1d_buffer_t", "image3d_t", "image2d_array_t"])(
  "an %s is filled",
  async (type) => {
    const at = type.startsWith("image1d") ? "1" : "(int4)(1, 0, 0, 0)";
    const read = await runDraft(
      `kernel void k(read_only ${type} image, global uint4 *out) { *out = read_imageui(image, ${at}); }`,
      {
        global: "2",
        "out.length": "1",
        "image.fill": "formula",
        "image.formula": "(uchar4)(i, n, x, 7)",
      },
    );
    expect(read("out", Uint32Array)).toEqual([1, 2, 1, 7]);
  },
);

const MANY = `kernel void k(uchar u, float2 v, global float *a, global float *b, sampler_t s,
  read_only image2d_t m) {}`;

test.each([
  [{ global: "0" }, "global", "above 0"],
  [{ global: "ten" }, "global", "not 'ten'"],
  [{ global: "1, 2, 3, 4" }, "global", "three sizes"],
  [{ global: "99999, 99999" }, "global", "up to 2³¹"],
  [{ global: "100", local: "64" }, "local", "64 does not divide the global size, 100"],
  [{ local: "4, 4" }, "local", "as many sizes"],
  [{ steps: "1.5" }, "steps", "whole number"],
  [{ "u.value": "256" }, "u.value", "from 0 to 255"],
  [{ "v.value": "1, 2, 3" }, "v.value", ".x, .y"],
  [{ "v.value": "1e39" }, "v.value", "range of a float"],
  [{ "a.length": "groups" }, "a.length", "needs a local size"],
  [{ "a.length": "items / 0" }, "a.length", "too large"],
  [{ "a.length": "100000000" }, "a.length", "382 MiB"],
  [{ "a.fill": "list", "a.list": "1, two" }, "a.list", "not 'two'"],
  [{ steps: "2", "a.length": "3", "a.copy": "b" }, "a.copy", "differ in size"],
  [{ "m.fill": "list", "m.list": "1, 2, 3" }, "m.list", "4 for each element"],
  [{ "s.addressing": "repeat" }, "s.addressing", "normalized"],
  [{ "m.size": "8" }, "m.size", "width, height"],
])("%j is refused at its field", (settings, key, message) => {
  const { plan, errors } = planRun(firstKernel(MANY), settings);
  expect(plan).toBeUndefined();
  expect(errors.map((error) => [error.key, error.message])).toEqual([
    [key, expect.stringContaining(message)],
  ]);
});

test.each([
  [{ "a.fill": "formula", "a.formula": "j + 1" }, "a.formula", "'j'"],
  [{ global: "65536", local: "65536" }, "local", "at most"],
  [{ "b.length": "1000000000" }, "b.length", "4000000000 bytes"],
])("%j fails at its field when it runs", async (settings, key, message) => {
  const run = runDraft("kernel void k(global int *a, local int *b) {}", settings);
  await expect(run).rejects.toMatchObject({ key, message: expect.stringContaining(message) });
});

test.each([
  [0, 0],
  [-3, -3],
  [Infinity, -Infinity],
  [-Number.MAX_VALUE, Number.MAX_VALUE],
  [0, Number.MIN_VALUE],
  [2 ** 63, 2 ** 63 + 2048],
])("an axis from %d to %d has a few rising ticks", (low, high) => {
  const ticks = ticksAround({ low, high }, 5);
  expect(ticks.length).toBeGreaterThan(1);
  expect(ticks.length).toBeLessThan(12);
  expect(ticks.every((tick, i) => Number.isFinite(tick) && (i === 0 || tick > ticks[i - 1]))).toBe(
    true,
  );
});

test("a table gives a float its shortest exact digits", () => {
  const texts = [0.1, 1 / 3, 16777216, Number.NaN].map((value) =>
    formatScalar(Math.fround(value), "float"),
  );
  expect(texts).toEqual(["0.1", "0.33333334", "16777216", "NaN"]);
});
