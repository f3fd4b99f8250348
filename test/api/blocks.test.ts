/** What the front ends make of enqueued blocks and of depth images: the same from source and from SPIR-V. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { assemble, compileToSpirv, lackOfAssembler, lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";
import { sharedContext } from "./support.js";

const context = await sharedContext({ device: "cpu" });
const source = readFileSync(new URL("blocks.cl", import.meta.url), "utf8");

function checkProgram(build: () => ReturnType<typeof context.build>) {
  let built: ReturnType<typeof build> | undefined;
  const program = () => (built ??= build());

  async function run(name: string, length: number, ...args) {
    const out = new Int32Array(length);
    await (await program()).kernel(name).run([out, ...args], { global: 1 });
    return [...out];
  }

  test("lists no block as a kernel", async () => {
    const names = [
      "append",
      "captures",
      "count_down",
      "depths",
      "in_groups",
      "in_order",
      "queries",
    ];
    expect((await program()).kernelNames.toSorted()).toEqual(names);
  });

  test("hands captures of every kind to a child and a grandchild", async () => {
    const data = Int32Array.of(40, 50);
    using image = context.createImage({ width: 2, height: 1, channels: "r", type: "int32", data });
    using sampler = context.createSampler({ addressing: "clamp-to-edge" });
    expect(await run("captures", 9, image, sampler)).toEqual([105, 4, 5, -3, 1, 8, 50, 42, 9]);
  });

  test("gives a child its range and its local memory", async () => {
    expect(await run("in_groups", 8)).toEqual([1121, 1021, 1321, 1221, 1120, 1020, 1320, 1220]);
  });

  test("orders children by events", async () => {
    expect((await run("in_order", 8)).slice(0, 3)).toEqual([123, 1, 1]);
  });

  test("lets a kernel enqueue itself, and a program-scope block", async () => {
    expect(await run("count_down", 2, 4)).toEqual([10, -1]);
  });

  test("answers for a block what the child then finds", async () => {
    const { maxWorkGroupSize } = context.device;
    expect(await run("queries", 6)).toEqual([maxWorkGroupSize, 1, 3, 16, 3, 16]);
  });

  test("reads, filters and writes depths", async () => {
    const shape = { height: 1, channels: "depth" };
    const data = Uint16Array.of(0, 65535);
    using from = context.createImage({ ...shape, width: 2, type: "unorm16", data });
    using to = context.createImage({ ...shape, width: 1, layers: 3, type: "float" });
    await (await program()).kernel("depths").run([from, to], { global: 1 });
    expect([...(await to.read())]).toEqual([1, 0.5, 23]);
  });
}

describe("OpenCL C 2.0", () => {
  checkProgram(() => context.build(source, { options: "-cl-std=CL2.0" }));
});

describeUnless(lackOfClang(), "Clang's", () => {
  describe.each([
    ["-cl-std=CL2.0", "-O2"],
    ["-cl-std=CL3.0", "-O0"],
  ])("SPIR-V for %s %s", (...flags) => {
    checkProgram(() => context.build(compileToSpirv(source, flags)));
  });

  test("C++ for OpenCL has the device's features", async () => {
    const cxx = `kernel void k(global int *out) { *out = __opencl_c_device_enqueue + __opencl_c_pipes; }`;
    using program = await context.build(cxx, { options: "-cl-std=CLC++2021" });
    const out = new Int32Array(1);
    await program.kernel("k").run([out], { global: 1 });
    expect(out[0]).toBe(2);
  });
});

describeUnless(lackOfAssembler(), "assembled SPIR-V", () => {
  test("enqueues with values for operands, and asks about sub-groups", async () => {
    const text = readFileSync(new URL("blocks.spvasm", import.meta.url), "utf8");
    using program = await context.build(assemble(text));
    const out = new Int32Array(4).fill(-1);
    await program.kernel("parent").run([out], { global: 1 });
    expect([...out]).toEqual([8, context.device.maxWorkGroupSize / 16, 48, 0]);
  });
});
