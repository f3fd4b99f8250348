/** Findings as the typed API gives them, for all kinds of memory and of program. */
import { describe, expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { compileToSpirv, lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";

const SHIFT = `kernel void shift(global int *to, global const int *from) {
  int i = get_global_id(0) + 8 * get_global_id(1);
  to[i] = from[i + 1];
}`;

async function open(source: string | Uint8Array, name: string) {
  const context = await createContext({ check: true });
  const options = typeof source === "string" ? { fileName: "my kernels.cl" } : {};
  return { context, kernel: (await context.build(source, options)).kernel(name) };
}

describe("findings", () => {
  test("name the place, the work-item and the memory, and count repeats", async () => {
    const { context, kernel } = await open(SHIFT, "shift");
    const [to, from] = [32, 30].map((length) => context.createBuffer(new Int32Array(length)));
    const range = { global: [8, 4], local: [4, 2] };
    kernel.run([to, from], range);
    await kernel.run([to, from], range);
    expect(context.findings).toMatchObject([
      {
        kind: "out-of-bounds",
        kernel: "shift",
        action: "read",
        bytes: 4,
        source: { file: "my kernels.cl", line: 3, text: "to[i] = from[i + 1];" },
        workItem: { global: [5, 3], local: [1, 1], group: [1, 1] },
        memory: { name: "from", space: "global", size: 120, offset: 120 },
        count: 6,
      },
    ]);
    expect(context.findings[0].report).toMatch(/^my kernels.cl:3:\d+: out of bounds.*6 times$/s);
  });

  test("have both sides of a race, also between two arguments that are one buffer", async () => {
    const { context, kernel } = await open(SHIFT, "shift");
    const [data, other] = [9, 9].map((length) => context.createBuffer(new Int32Array(length)));
    await kernel.run([data, other], { global: 8 });
    expect(context.findings).toEqual([]);
    await kernel.run([data, data], { global: 8 });
    expect(context.findings).toMatchObject([
      {
        kind: "data-race",
        action: "write",
        workItem: { global: [1] },
        other: { action: "read", workItem: { global: [0] }, source: { line: 3 } },
      },
    ]);
  });

  test("include the lanes of a sub-group that write one place", async () => {
    const source = "kernel void k(global int *a) { a[0] = get_sub_group_local_id(); }";
    const { context, kernel } = await open(source, "k");
    await kernel.run([context.createBuffer(new Int32Array(1))], { global: 4, local: 4 });
    expect(context.findings.map(({ kind }) => kind)).toEqual(["data-race"]);
  });

  test("name both lanes of a sub-group that write one byte of local memory", async () => {
    const source = "kernel void k(local char *a) { *a = get_sub_group_local_id() / 2; }";
    const { context, kernel } = await open(source, "k");
    await kernel.run([{ localBytes: 1 }], { global: 3, local: 3 });
    const sides = context.findings.map(({ workItem, other }) => [workItem, other?.workItem]);
    expect(sides).toMatchObject([[{ group: [0] }, { group: [0] }]]);
    expect(sides[0].map((side) => side?.local[0] === 2).sort()).toEqual([false, true]);
  });

  test("include image coordinates that no sampler gives a meaning", async () => {
    const source = `kernel void k(read_only image2d_t in, write_only image2d_t out) {
      const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE, none = CLK_ADDRESS_NONE;
      int2 at = (int2)(get_global_id(0), 1);
      float4 sum = read_imagef(in, edge, at - 1) + read_imagef(in, none, at);
      sum += read_imagef(in, at - 1);
      sum += read_imagef(in, none, convert_float2(at) + 1.5f);
      write_imagef(out, at + (int2)(1, 0), sum);
    }`;
    const { context, kernel } = await open(source, "k");
    const images = [2, 2].map((height) => context.createImage({ width: 4, height }));
    await kernel.run(images, { global: 4 });
    expect(context.findings.map(({ source, image }) => [source?.line, image])).toEqual([
      [5, { name: "in", coordinates: [-1, 0, 0] }],
      [6, { name: "in", coordinates: [1, 2, 0] }],
      [7, { name: "out", coordinates: [4, 1, 0] }],
    ]);
  });

  test("stay empty without the option, which must be a boolean", async () => {
    const context = await createContext();
    const kernel = (await context.build("kernel void k(global int *a) { *a = 1 / *a; }")).kernel(
      "k",
    );
    await kernel.run([context.createBuffer(new Int32Array(1))], { global: 1 });
    expect(context.findings).toEqual([]);
    await expect(createContext({ check: "yes" })).rejects.toThrow("'check'");
  });
});

describeUnless(lackOfClang(), "SPIR-V", () => {
  test.for([
    { flags: ["-O0", "-gline-tables-only"], line: 3 },
    { flags: ["-O1"], line: undefined },
  ])("made with $flags is checked", async ({ flags, line }) => {
    const { context, kernel } = await open(compileToSpirv(SHIFT, flags), "shift");
    const buffers = [8, 8].map((length) => context.createBuffer(new Int32Array(length)));
    await kernel.run(buffers, { global: 8 });
    const found = context.findings.map(({ source, memory }) => [source?.line, memory?.offset]);
    expect(found).toEqual([[line, 32]]);
  });

  test.for([
    ["CLK_GLOBAL_MEM_FENCE", []],
    ["CLK_LOCAL_MEM_FENCE", ["data-race"]],
  ] as const)("keeps the flag %s of a barrier", async ([flag, kinds]) => {
    const source = `kernel void k(global int *a) {
      size_t i = get_local_id(0);
      a[i] = 1;
      barrier(${flag});
      a[2 + i] = a[1 - i];
    }`;
    const { context, kernel } = await open(compileToSpirv(source, ["-O1"]), "k");
    await kernel.run([context.createBuffer(new Int32Array(4))], { global: 2, local: 2 });
    expect([...new Set(context.findings.map(({ kind }) => kind))]).toEqual(kinds);
  });
});
