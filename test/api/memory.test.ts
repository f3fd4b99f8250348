import { describe, expect, test } from "vitest";
import { iota, isOwnPlatform, sharedContext } from "./support.js";

const context = await sharedContext();
const program = await context.build(`
  kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }
  kernel void sample(read_only image2d_t in, sampler_t sampler, float2 at, global float4 *out) {
    *out = read_imagef(in, sampler, at);
  }
  kernel void invert(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, 1.0f - read_imagef(in, at));
  }
`);
const twice = program.kernel("twice");

describe("buffers", () => {
  test("are written, filled, copied and read in parts", async () => {
    using first = context.createBuffer(iota(6));
    using second = context.createBuffer(Int32Array, 6);
    second.fill(-1);
    second.fill(Int32Array.of(7, 8), { offset: 4 });
    first.write(Int32Array.of(50), { offset: 2 });
    first.copyTo(second, { offset: 1, length: 2, targetOffset: 1 });
    expect([...(await second.read())]).toEqual([-1, 1, 50, -1, 7, 8]);
    const into = new Int32Array(2);
    expect(await second.read({ into, offset: 2 })).toBe(into);
    expect([...into]).toEqual([50, -1]);
    expect(await second.read({ offset: 6 })).toHaveLength(0);
  });

  test("share memory with their sub-buffers and their views of another type", async () => {
    using whole = context.createBuffer(iota(2048));
    using part = whole.subBuffer(1024, 2);
    await twice.run([part], { global: 2 });
    expect([...(await whole.read({ offset: 1023, length: 4 }))]).toEqual([1023, 2048, 2050, 1026]);
    using bytes = part.as(Uint8Array);
    expect([...(await bytes.read())]).toEqual([0, 8, 0, 0, 2, 8, 0, 0]);
  });

  test("are filled and read through mappings", async () => {
    using buffer = context.createBuffer(Int32Array, 3);
    {
      using mapping = await buffer.map("write");
      mapping.array.set([1, 2, 3]);
    }
    twice.run([buffer], { global: 3 });
    using mapping = await buffer.map("read", { offset: 1 });
    expect([...mapping.array]).toEqual([4, 6]);
  });

  test.runIf(isOwnPlatform)(
    "map without a copy, and a release empties the mapped array",
    async () => {
      const buffer = context.createBuffer(iota(1 << 20));
      const mapping = await buffer.map();
      await mapping.unmap();
      await twice.run([buffer], { global: buffer.length });
      expect(mapping.array.at(-1)).toBe(2 * (buffer.length - 1));
      buffer.release();
      // A view of WebAssembly's memory cannot be taken back.
      if (!context.device.version.includes("WebAssembly")) expect(mapping.array).toHaveLength(0);
    },
  );

  test("refuse what does not fit", async () => {
    using buffer = context.createBuffer(Int32Array, 4);
    await expect(buffer.write(iota(3), { offset: 2 })).rejects.toThrow(/3 elements at offset 2/);
    await expect(buffer.write(new Float32Array(1))).rejects.toThrow(/must be an Int32Array/);
    await expect(buffer.fill(0.5)).rejects.toThrow(/an integer/);
    await expect(buffer.read({ into: iota(1), length: 2 })).rejects.toThrow(/'into'/);
    expect(() => context.createBuffer([1, 2])).toThrow(/typed array/);
    expect(() => context.createBuffer(Float64Array, 2 ** 45)).toThrow(/CL_INVALID_BUFFER_SIZE/);
  });
});

describe("images", () => {
  const data = Uint8Array.of(0, 51, 102, 255, 255, 153, 204, 255);

  test("go through a kernel", async () => {
    using input = context.createImage({ width: 2, height: 1, data });
    using output = context.createImage({ width: 2, height: 1 });
    program.kernel("invert").run([input, output], { global: output.size });
    expect(await output.read()).toEqual(data.map((value) => 255 - value));
  });

  test("are read through samplers", async () => {
    using image = context.createImage({ width: 2, height: 1, data });
    using sampler = context.createSampler({ normalized: true, filter: "linear" });
    const out = new Float32Array(4);
    await program.kernel("sample").run([image, sampler, [0.5, 0.5], out], { global: 1 });
    expect([...out]).toEqual([0.5, 0.4, 0.6, 1].map((value) => expect.closeTo(value, 2)));
  });

  test("are filled, written and copied in boxes", async () => {
    const format = { channels: "r", type: "int32" } as const;
    using volume = context.createImage({ width: 2, height: 2, depth: 2, ...format });
    using plane = context.createImage({ width: 2, height: 2, ...format });
    using buffer = context.createBuffer(iota(4));
    volume.fill([9, 0, 0, 0]);
    plane.copyFrom(buffer);
    plane.write(Int32Array.of(-1), { origin: [1, 1] });
    plane.copyTo(volume, { targetOrigin: [0, 0, 1] });
    expect([...(await volume.read())]).toEqual([9, 9, 9, 9, 0, 1, 2, -1]);
    volume.copyTo(buffer, { origin: [1, 0, 0] });
    expect([...(await buffer.read())]).toEqual([9, 9, 1, -1]);
  });

  test("can share a buffer's memory", async () => {
    using buffer = context.createBuffer(iota(8));
    using image = context.createImage({ width: 2, type: "int32", buffer });
    expect(image.kind).toBe("image1d_buffer_t");
    expect([...(await image.read({ origin: [1] }))]).toEqual([4, 5, 6, 7]);
  });

  test("refuse data and kinds that do not fit", async () => {
    expect(() => context.createImage({ width: 3, height: 1, data })).toThrow(/12 elements, not 8/);
    expect(() => context.createImage({ width: 2, type: "float", data })).toThrow(/Float32Array/);
    using line = context.createImage({ width: 2 });
    const launch = program.kernel("invert").run([line, line], { global: 1 });
    await expect(launch).rejects.toThrow(/'in'.*an image2d_t, not an image1d_t/);
  });
});
