import { describe, expect, test } from "vitest";
import { asSize, Bench, bytesOf, cl, counting, expectCode } from "./support.js";

const bench = new Bench();
const { driver, context, queue } = bench;
const BYTE = { channelOrder: cl.CL_R, channelType: cl.CL_UNSIGNED_INT8 };
const ORIGIN = [0, 0, 0];

function createImage(fields, { format = BYTE, host = null, flags = 0 } = {}) {
  const sizes = { width: 0, height: 0, depth: 0, arraySize: 0, rowPitch: 0, slicePitch: 0 };
  const rest = { type: cl.CL_MEM_OBJECT_IMAGE2D, mipLevels: 0, samples: 0, memObject: 0 };
  const allFlags = flags | (host ? cl.CL_MEM_COPY_HOST_PTR : 0);
  return driver.createImage(context, allFlags, format, { ...sizes, ...rest, ...fields }, host);
}

function readImage(image, origin, region, byteLength, rowPitch = 0, slicePitch = 0) {
  const host = new Uint8Array(byteLength);
  bench.wait(
    driver.enqueueReadImage(queue, image, origin, region, rowPitch, slicePitch, host, [], true),
  );
  return [...host];
}

describe("geometry", () => {
  test("a volume keeps the host's pitches, whose last padding may be missing", () => {
    const sizes = { width: 2, height: 2, depth: 2, rowPitch: 3, slicePitch: 9 };
    const image = createImage({ type: cl.CL_MEM_OBJECT_IMAGE3D, ...sizes }, { host: counting(14) });
    expect(readImage(image, ORIGIN, [2, 2, 2], 8)).toEqual([0, 1, 3, 4, 9, 10, 12, 13]);
    expect(asSize(driver.getImageInfo(image, cl.CL_IMAGE_SLICE_PITCH))).toBe(9);
    expect(asSize(driver.getImageInfo(image, cl.CL_IMAGE_ARRAY_SIZE))).toBe(0);
  });

  test("the layers of a 1D array are a slice pitch apart, on both sides", () => {
    const fields = { type: cl.CL_MEM_OBJECT_IMAGE1D_ARRAY, width: 2, arraySize: 3, slicePitch: 4 };
    const image = createImage(fields, { host: counting(12) });
    expect(readImage(image, [0, 1, 0], [2, 2, 1], 5, 0, 3)).toEqual([4, 5, 0, 8, 9]);
    const flat = createImage({ width: 2, height: 3 });
    driver.enqueueCopyImage(queue, image, flat, ORIGIN, ORIGIN, [2, 3, 1], [], false);
    expect(readImage(flat, ORIGIN, [2, 3, 1], 6)).toEqual([0, 1, 4, 5, 8, 9]);
  });

  test("an image made from a buffer has its bytes, and copies to another without padding", () => {
    const image = createImage({
      width: 2,
      height: 2,
      rowPitch: 4,
      memObject: bench.buffer(counting(8)),
    });
    const target = bench.buffer(new Uint8Array(5));
    driver.enqueueCopyImageToBuffer(queue, image, target, ORIGIN, [2, 2, 1], 1, [], false);
    expect(bench.read(target)).toEqual([0, 0, 1, 4, 5]);
    const where = [[1, 1, 0], [1, 1, 1], true, false];
    const mapping = driver.enqueueMapImage(queue, image, cl.CL_MAP_READ, ...where, [], true);
    bench.wait(mapping.event);
    expect([mapping.rowPitch, mapping.slicePitch, mapping.memory[0]]).toEqual([4, 0, 5]);
  });

  test.each([
    [cl.CL_INVALID_IMAGE_SIZE, { width: 0, height: 1 }],
    [cl.CL_INVALID_IMAGE_SIZE, { width: 1, height: 2 ** 20 }],
    [cl.CL_INVALID_IMAGE_SIZE, { width: 4, height: 4, memObject: bench.buffer(15) }],
    [cl.CL_INVALID_IMAGE_DESCRIPTOR, { width: 1, height: 1, rowPitch: 8 }],
    [cl.CL_INVALID_IMAGE_DESCRIPTOR, { width: 1, height: 1, mipLevels: 2 }],
    [cl.CL_INVALID_IMAGE_DESCRIPTOR, { type: cl.CL_MEM_OBJECT_IMAGE1D_BUFFER, width: 1 }],
    [cl.CL_INVALID_IMAGE_DESCRIPTOR, { type: cl.CL_MEM_OBJECT_BUFFER, width: 1 }],
  ])("gives %i for %j", (code, fields) => {
    expectCode(code, () => createImage(fields));
  });

  test.each([
    [cl.CL_IMAGE_FORMAT_NOT_SUPPORTED, cl.CL_RGB, cl.CL_UNORM_SHORT_565],
    [cl.CL_IMAGE_FORMAT_NOT_SUPPORTED, cl.CL_sRGBA, cl.CL_UNORM_INT8],
    [cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, cl.CL_RGB, cl.CL_UNORM_INT8],
    [cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, cl.CL_BGRA, cl.CL_FLOAT],
    [cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, cl.CL_FLOAT],
  ])("gives %i for order %i with type %i", (code, channelOrder, channelType) => {
    const format = { channelOrder, channelType };
    expectCode(code, () => createImage({ width: 1, height: 1 }, { format }));
  });

  test("refuses regions outside the image", () => {
    const image = createImage({ width: 2, height: 2 });
    expectCode(cl.CL_INVALID_VALUE, () => readImage(image, [1, 0, 0], [2, 1, 1], 8), /2 x 2 x 1/);
    expectCode(cl.CL_INVALID_VALUE, () => readImage(image, ORIGIN, [1, 1, 2], 8));
    expectCode(cl.CL_INVALID_VALUE, () => readImage(image, ORIGIN, [1, 0, 1], 8));
  });
});

describe("fills", () => {
  const floats = (...values) => Float32Array.from(values);
  test.each([
    [cl.CL_BGRA, cl.CL_UNORM_INT8, floats(1, 0.5, -1, Number.NaN), Uint8Array.of(0, 128, 255, 0)],
    [cl.CL_A, cl.CL_SNORM_INT16, floats(0, 0, 0, -1), Int16Array.of(-32767)],
    [cl.CL_RG, cl.CL_SIGNED_INT8, Int32Array.of(-300, 300, 0, 0), Int8Array.of(-128, 127)],
    [cl.CL_R, cl.CL_UNSIGNED_INT16, Uint32Array.of(2 ** 31, 0, 0, 0), Uint16Array.of(65535)],
    [
      cl.CL_RGBA,
      cl.CL_HALF_FLOAT,
      floats(1 + 3 * 2 ** -11, -(2 ** -24), 65520, 2 - 2 ** -12),
      Uint16Array.of(0x3c02, 0x8001, 0x7c00, 0x4000),
    ],
  ])("convert a colour for order %i and type %i", (channelOrder, channelType, color, expected) => {
    const image = createImage({ width: 2, height: 2 }, { format: { channelOrder, channelType } });
    driver.enqueueFillImage(queue, image, bytesOf(color), ORIGIN, [2, 2, 1], [], false);
    const pixel = readImage(image, [1, 1, 0], [1, 1, 1], expected.byteLength);
    expect(pixel).toEqual([...bytesOf(expected)]);
  });

  test("work for every format that is listed", () => {
    for (const format of driver.getSupportedImageFormats(context, 0, cl.CL_MEM_OBJECT_IMAGE2D)) {
      const image = createImage({ width: 1, height: 1 }, { format, host: counting(16).fill(9) });
      const size = asSize(driver.getImageInfo(image, cl.CL_IMAGE_ELEMENT_SIZE));
      driver.enqueueFillImage(queue, image, new Uint8Array(16), ORIGIN, [1, 1, 1], [], false);
      expect(readImage(image, ORIGIN, [1, 1, 1], size)).toEqual(new Array(size).fill(0));
    }
  });
});

describe("in kernels", () => {
  const source = `kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, s, at + (int2)(1, 0)));
  }`;

  test.each([
    [cl.CL_ADDRESS_CLAMP, [1, 0, 4, 0]],
    [cl.CL_ADDRESS_CLAMP_TO_EDGE, [1, 1, 4, 4]],
  ])("a sampler with addressing %i reads past the edge", (addressing, expected) => {
    const input = createImage({ width: 2, height: 2, rowPitch: 3 }, { host: counting(6) });
    const output = createImage({ width: 2, height: 2 });
    const sampler = driver.createSampler(context, false, addressing, cl.CL_FILTER_NEAREST);
    bench.wait(bench.launch(bench.kernel(source, input, sampler, output), [2, 2]));
    expect(readImage(output, ORIGIN, [2, 2, 1], 4)).toEqual(expected);
  });

  test("an image must have the argument's type and access", () => {
    const kernel = bench.kernel(source);
    const line = createImage({ type: cl.CL_MEM_OBJECT_IMAGE1D, width: 1 });
    const sink = createImage({ width: 1, height: 1 }, { flags: cl.CL_MEM_WRITE_ONLY });
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.setArgs(kernel, line), /image1d_t/);
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.setArgs(kernel, bench.buffer(4)));
    expectCode(cl.CL_INVALID_ARG_VALUE, () => bench.setArgs(kernel, sink));
    expectCode(cl.CL_INVALID_SAMPLER, () => driver.setKernelArg(kernel, 1, 8, null));
  });
});
