import { describe, expect, test } from "vitest";
import { BuildError, createContext, listDevices } from "../../src/index.js";
import { isOwnPlatform, platform, sharedContext } from "./support.js";

const context = await sharedContext();
const source = "kernel void put(global int *out) { *out = VALUE; }";
const options = "-D VALUE=42";

async function resultOf(program) {
  const out = new Int32Array(1);
  await program.kernel("put").run({ out }, { global: 1 });
  return out[0];
}

describe("programs", () => {
  test("take options, and a byte order mark", async () => {
    using program = await context.build(`\uFEFF${source}`, { options, fileName: "put.cl" });
    expect(await resultOf(program)).toBe(42);
    expect(program.kernelNames).toEqual(["put"]);
    expect(() => program.kernel("get")).toThrow(/no kernel 'get'; it has put/);
  });

  test("with errors give a log and diagnostics", async () => {
    const error = await context.build(`\n${source}`, { fileName: "put.cl" }).catch((e) => e);
    expect(error).toBeInstanceOf(BuildError);
    expect(error.code).toBe(-11);
    expect(error.message).toMatch(/put\.cl:2:43: .*VALUE/);
    if (!isOwnPlatform) return;
    expect(error.diagnostics).toMatchObject([
      { severity: "error", file: "put.cl", line: 2, column: 43 },
    ]);
  });

  test("come back from their binaries", async () => {
    using program = await context.build(source, { options });
    const binary = await program.binary();
    expect(await resultOf(await context.loadBinary(binary))).toBe(42);
    await expect(context.loadBinary(new Uint8Array(64))).rejects.toThrow(/CL_INVALID_BINARY/);
  });

  test("compile ahead of the first call", async () => {
    using program = await context.build(source, { options });
    await Promise.all([
      program.kernel("put").compile(),
      program.kernel("put").compile({ global: 1 }),
    ]);
    expect(await resultOf(program)).toBe(42);
  });
});

describe("contexts", () => {
  test("release all that was made in them", async () => {
    const other = await createContext({ platform });
    const buffer = other.createBuffer(Int32Array, 1);
    const kernel = (await other.build(source, { options })).kernel("put");
    other.release();
    other.release();
    expect(buffer.released).toBe(true);
    await expect(kernel.run([buffer], { global: 1 })).rejects.toThrow(/has been released/);
    expect(() => other.createBuffer(Int32Array, 1)).toThrow(/context has been released/);
  });

  test("refuse another's objects", async () => {
    using other = await createContext({ platform });
    const kernel = (await context.build(source, { options })).kernel("put");
    const launch = kernel.run([other.createBuffer(Int32Array, 1)], { global: 1 });
    await expect(launch).rejects.toThrow(/'out'.*belongs to another context/);
    const read = context.createBuffer(Int32Array, 1).read({ queue: other.queue });
    await expect(read).rejects.toThrow(/not a queue of this context/);
  });

  test("say which platforms there are", async () => {
    await expect(createContext({ platform: "nowhere" })).rejects.toThrow(/'nowhere'.*has: WeftCL/);
  });

  test("run the same program on every installed platform", async ({ skip }) => {
    const others = (await listDevices()).filter((device) => device.platform !== "WeftCL");
    skip(others.length === 0, "no other OpenCL driver is installed");
    const typed = `
      typedef struct { short low; int high; } Pair;
      kernel void sum(Pair pair, global int *out) { *out = pair.low + pair.high; }`;
    for (const device of others) {
      using foreign = await createContext({ platform: device.platform });
      const out = new Int32Array(1);
      const kernel = (await foreign.build(typed)).kernel("sum");
      await kernel.run({ pair: { low: 2, high: 40 }, out }, { global: 1 });
      expect([foreign.device.platform, out[0]]).toEqual([device.platform, 42]);
    }
  });
});
