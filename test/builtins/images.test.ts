import { describe, expect, test } from "vitest";
import {
  channelOrders,
  channelTypes,
  supportedImageFormats,
} from "../../src/compiler/image-formats.js";
import {
  IMAGE_DESCRIPTOR_BYTES,
  imageDescriptor,
  samplerBits,
} from "../../src/compiler/image-layout.js";
import { Random } from "../generated/random.js";
import { runKernel } from "../support/run-kernel.js";
import { halfValue, roundToFormat, roundToInteger } from "./rounding.js";
import { bitsOf, rangeOf, saturate, type TypeName, toArray } from "./support.js";

const storage: Record<string, TypeName> = {
  UNORM_INT8: "uchar",
  UNORM_INT16: "ushort",
  SNORM_INT8: "char",
  SNORM_INT16: "short",
  UNSIGNED_INT8: "uchar",
  UNSIGNED_INT16: "ushort",
  UNSIGNED_INT32: "uint",
  SIGNED_INT8: "char",
  SIGNED_INT16: "short",
  SIGNED_INT32: "int",
  HALF_FLOAT: "ushort",
  FLOAT: "float",
};

const channelsOf = (order: string) => (order.length > 4 ? "R" : order);
const colorType = (type: string): TypeName =>
  type.startsWith("SIGNED") ? "int" : type.startsWith("UNSIGNED") ? "uint" : "float";
const suffixOf = (type: string) => ({ int: "i", uint: "ui", float: "f" })[colorType(type)];

/** Rows and slices are padded, so that the pitches matter. */
function makeImage(order: string, type: string, [width, height, depth, arraySize]: number[]) {
  const channels = channelsOf(order).length;
  const row = (width + 1) * channels;
  const slice = row * (height + 1);
  const bytes = bitsOf(storage[type]) / 8;
  const random = new Random(7);
  const randomChannel = () => {
    if (type === "FLOAT") return random.between(-1000, 1000) / 64;
    return random.bits(32) & (type === "HALF_FLOAT" ? 0xbfffn : -1n);
  };
  const values = Array.from({ length: slice * depth * arraySize }, randomChannel);
  const pixels = toArray(storage[type], values);
  if (type.includes("NORM")) pixels.set(rangeOf(storage[type]).map(Number));

  const descriptor = new Uint8Array(IMAGE_DESCRIPTOR_BYTES);
  const fields = {
    rowPitch: row * bytes,
    slicePitch: slice * bytes,
    channelOrder: channelOrders[order],
    channelType: channelTypes[type],
    ...{ width, height, depth, arraySize },
  };
  for (const [name, value] of Object.entries(fields)) {
    new DataView(descriptor.buffer).setUint32(imageDescriptor[name], value, true);
  }
  const texel = ([x, y, z]: number[]) => {
    const start = z * slice + y * row + x * channels;
    return [...pixels.subarray(start, start + channels)] as number[];
  };
  return { pixels, descriptor, texel };
}

function toColor(order: string, type: string, texel: number[]) {
  const values = texel.map((value) => {
    if (type.includes("NORM")) return Math.max(-1, value / Number(rangeOf(storage[type])[1]));
    return type === "HALF_FLOAT" ? halfValue(value) : value;
  });
  if (order === "INTENSITY") return Array(4).fill(values[0]);
  if (order === "LUMINANCE") return [values[0], values[0], values[0], 1];
  return [..."RGBA"].map((name) => values[order.indexOf(name)] ?? Number(name === "A"));
}

function toStored(type: string, value: number) {
  if (type.endsWith("FLOAT"))
    return roundToFormat(value, type === "FLOAT" ? "float" : "half", "rte");
  const scale = type.includes("NORM") ? Number(rangeOf(storage[type])[1]) : 0;
  const scaled = scale ? Math.fround(value * scale) : value;
  return Number(saturate(storage[type], roundToInteger(scaled || 0, "rte")));
}

const nameIn = (table: object, code: number) =>
  Object.keys(table).find((key) => table[key] === code);
const formats = supportedImageFormats().map(({ channelOrder, channelType }) => [
  nameIn(channelOrders, channelOrder),
  nameIn(channelTypes, channelType),
]);

test.each(formats)("%s %s is read and written", async (order, type) => {
  const kind = colorType(type);
  const source = `kernel void test(
      read_only image2d_t from, write_only image2d_t to, global ${kind}4 *read, global ${kind}4 *colors) {
    int i = get_global_id(0);
    read[i] = read_image${suffixOf(type)}(from, (int2)(i % 2, i / 2));
    write_image${suffixOf(type)}(to, (int2)(i % 2, i / 2), colors[i]);
  }`;
  const [from, to] = [0, 1].map(() => makeImage(order, type, [2, 2, 1, 1]));
  const samples =
    kind === "float"
      ? [0.5, 1, -1, 0.1, Number.NaN, 2.5 / 255, -0.3, 7, -7, 0, 1e6, 1e-6, -1e6, 0.9, 0.2, 0.7]
      : [1, 127, 128, 255, 256, -1, -128, -129, 32768, 65536, -40000, 2 ** 31, 0, 2, 3, 4];
  const [read, colors] = [toArray(kind, Array(16).fill(0)), toArray(kind, samples)];
  await runKernel(source, 4, [from, to, read, colors]);

  for (let i = 0; i < 4; i++) {
    const at = [i % 2, i >> 1, 0];
    for (const [k, expected] of toColor(order, type, from.texel(at)).entries()) {
      const isRounded = type.includes("NORM") && Math.abs(expected) !== 1;
      const tolerance = isRounded ? 2 ** -23 * Math.abs(expected) : 0;
      expect(Math.abs(read[4 * i + k] - expected)).toBeLessThanOrEqual(tolerance);
    }
    const color = [...channelsOf(order)].map((name) => colors[4 * i + "RGBA".indexOf(name)]);
    const stored = type === "HALF_FLOAT" ? to.texel(at).map(halfValue) : to.texel(at);
    expect(stored).toEqual(color.map((value) => toStored(type, value)));
  }
  expect(to.texel([2, 0, 0])).toEqual(from.texel([2, 0, 0]));
});

test("halves are read from an image, filtered, and written", async () => {
  const source = `kernel void test(read_only image2d_t from, write_only image2d_t to, global half4 *read) {
    const sampler_t linear = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE;
    read[0] = read_imageh(from, (int2)(1, 0));
    read[1] = read_imageh(from, linear, (float2)(1, 0.5f));
    write_imageh(to, (int2)(0, 0), (half4)(0.5h, 1, -1, 0.25h));
  }`;
  const [from, to] = [0, 1].map(() => makeImage("RGBA", "UNORM_INT8", [2, 1, 1, 1]));
  const read = new Uint16Array(8);
  await runKernel(source, 1, [from, to, read]);
  const [left, right] = [0, 1].map((x) => toColor("RGBA", "UNORM_INT8", from.texel([x, 0, 0])));
  const expected = [...right, ...left.map((value, k) => (value + right[k]) / 2)];
  expect(Array.from(read, halfValue)).toEqual(expected.map((x) => roundToFormat(x, "half", "rte")));
  expect(to.texel([0, 0, 0])).toEqual([128, 255, 0, 64]);
});

/** The indices along one axis that a sampler reads, each with its weight. */
function taps(s: number, size: number, addressing: string, normalized: boolean, linear: boolean) {
  const u = normalized ? s * size : s;
  const first = Math.floor(linear ? u - 0.5 : u);
  const weights = linear ? [1 - (u - 0.5 - first), u - 0.5 - first] : [1];
  const modulo = (i: number, period: number) => ((i % period) + period) % period;
  const address = {
    CLAMP: (i: number) => i,
    CLAMP_TO_EDGE: (i: number) => Math.min(Math.max(i, 0), size - 1),
    REPEAT: (i: number) => modulo(i, size),
    MIRRORED_REPEAT: (i: number) => Math.min(modulo(i, 2 * size), modulo(-1 - i, 2 * size)),
  }[addressing];
  return weights.map((weight, step) => ({ index: address(first + step), weight }));
}

describe.each([
  { image: "image1d_t", size: [5, 1, 1, 1], swizzle: "x" },
  { image: "image1d_array_t", size: [5, 1, 1, 3], swizzle: "xz" },
  { image: "image2d_t", size: [5, 4, 1, 1], swizzle: "xy" },
  { image: "image2d_array_t", size: [5, 4, 1, 3], swizzle: "xyzw" },
  { image: "image3d_t", size: [5, 4, 3, 1], swizzle: "xyzw" },
])("$image", ({ image, size, swizzle }) => {
  const layers = size[3];
  const COUNT = 24;

  function sample(source, at: number[], ...mode: [string, boolean, boolean]) {
    const axes = [0, 1, 2].map((axis) =>
      size[axis] > 1 ? taps(at[axis], size[axis], ...mode) : [{ index: 0, weight: 1 }],
    );
    if (layers > 1) axes[2] = taps(Math.round(at[2]), layers, "CLAMP_TO_EDGE", false, false);
    const sum = [0, 0, 0, 0];
    for (const corner of axes.reduce(
      (all, axis) => all.flatMap((a) => axis.map((b) => [...a, b])),
      [[]],
    )) {
      const position = corner.map(({ index }) => index);
      const inside = position.every(
        (i, axis) => i >= 0 && i < size[axis] * (axis === 2 ? layers : 1),
      );
      const color = toColor("RG", "SNORM_INT16", inside ? source.texel(position) : [0, 0]);
      const weight = corner.reduce((product, tap) => product * tap.weight, 1);
      for (const k of sum.keys()) sum[k] += weight * color[k];
    }
    return sum;
  }

  test.each([
    ["CLAMP", false, "int"],
    ["CLAMP_TO_EDGE", false, "int"],
    ["CLAMP", false, "float"],
    ["CLAMP", true, "float"],
    ["CLAMP_TO_EDGE", false, "float"],
    ["REPEAT", true, "float"],
    ["MIRRORED_REPEAT", true, "float"],
  ] as const)("%s, normalized %s, %s coordinates", async (addressing, normalized, type) => {
    const random = new Random(3);
    const coordinate = () =>
      type === "int"
        ? random.between(-1, 5)
        : (random.between(-24, 96) + 0.25) / (normalized ? 48 : 16);
    const points = toArray(type, Array.from({ length: 4 * COUNT }, coordinate));
    const source = makeImage("RG", "SNORM_INT16", size);
    const kernel = `kernel void test(${image} image, sampler_t sampler, global ${type}4 *at, global float4 *out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].${swizzle});
    }`;
    for (const linear of type === "int" ? [false] : [false, true]) {
      const filter = samplerBits[linear ? "CLK_FILTER_LINEAR" : "CLK_FILTER_NEAREST"];
      const sampler = samplerBits[`CLK_ADDRESS_${addressing}`] | Number(normalized) | filter;
      const out = new Float32Array(4 * COUNT);
      await runKernel(kernel, COUNT, [source, sampler, points, out]);
      const expected = Array.from({ length: COUNT }, (_, i) =>
        sample(source, [...points.subarray(4 * i, 4 * i + 3)], addressing, normalized, linear),
      );
      expect([...out]).toEqual(expected.flat().map((value) => expect.closeTo(value, 5)));
    }
  });

  test("is written at a position, and not outside", async () => {
    const target = makeImage("R", "SIGNED_INT32", size);
    const before = [...target.pixels];
    const kernel = `kernel void test(write_only ${image} image) {
      write_imagei(image, ((int4)(3, 2, 1, 0)).${swizzle}, (int4)(42));
      write_imagei(image, ((int4)(5, 0, 0, 0)).${swizzle}, (int4)(43));
    }`;
    await runKernel(kernel, 1, [target]);
    expect(target.texel([3, size[1] > 1 ? 2 : 0, size[2] * layers > 1 ? 1 : 0])).toEqual([42]);
    expect([...target.pixels].filter((value, i) => value !== before[i])).toEqual([42]);
  });
});

test("no coordinate reads outside the image", async () => {
  const image = makeImage("R", "FLOAT", [1, 1, 1, 1]);
  const kernel = `kernel void test(image3d_t image, sampler_t sampler, global float *at) {
    at[get_global_id(0)] = read_imagef(image, sampler, (float4)(at[get_global_id(0)])).x;
  }`;
  for (const addressing of ["NONE", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"]) {
    const at = Float32Array.of(Number.NaN, Infinity, -Infinity, 3e9, -3e9, -1e-20);
    const sampler = samplerBits[`CLK_ADDRESS_${addressing}`] | samplerBits.CLK_FILTER_NEAREST | 1;
    await runKernel(kernel, at.length, [image, sampler, at]);
    expect([...at]).toEqual(Array(at.length).fill(image.pixels[0]));
  }
});

test("queries", async () => {
  const out = new Int32Array(12);
  const kernel = `kernel void test(image3d_t volume, write_only image2d_array_t stack, global int4 *out) {
    out[0] = get_image_dim(volume);
    out[1] = (int4)(get_image_dim(stack), (int)get_image_array_size(stack), get_image_depth(volume));
    out[2] = (int4)(get_image_width(stack), get_image_height(volume),
      get_image_channel_order(volume) == CLK_BGRA, get_image_channel_data_type(stack) == CLK_FLOAT);
  }`;
  const images = [
    makeImage("BGRA", "UNORM_INT8", [2, 3, 4, 1]),
    makeImage("A", "FLOAT", [5, 6, 1, 7]),
  ];
  await runKernel(kernel, 1, [...images, out]);
  expect([...out]).toEqual([2, 3, 4, 0, 5, 6, 7, 4, 5, 3, 1, 1]);
});
