/** Image formats as the host sees them: the size of a pixel, and its bytes for a given colour. */
import { depthFormats, supportedImageFormats } from "../../compiler/image-formats.js";
import type { ImageFormat } from "../api-types.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";

const [RED, GREEN, BLUE, ALPHA] = [0, 1, 2, 3];

/** The component of a colour that each channel holds, in the order of memory. */
const channelComponents: Readonly<Record<number, readonly number[]>> = {
  [cl.CL_R]: [RED],
  [cl.CL_A]: [ALPHA],
  [cl.CL_DEPTH]: [RED],
  [cl.CL_INTENSITY]: [RED],
  [cl.CL_LUMINANCE]: [RED],
  [cl.CL_RG]: [RED, GREEN],
  [cl.CL_RGBA]: [RED, GREEN, BLUE, ALPHA],
  [cl.CL_BGRA]: [BLUE, GREEN, RED, ALPHA],
  [cl.CL_ARGB]: [ALPHA, RED, GREEN, BLUE],
};

interface ChannelType {
  bytes: number;
  /** The channel's bits for the component at `offset` of a colour. */
  encode(color: DataView, offset: number): number;
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

function normalized(bytes: number, low: number, high: number): ChannelType {
  return {
    bytes,
    encode: (color, offset) =>
      roundToEven(clamp(Math.fround(color.getFloat32(offset, true) * high) || 0, low, high)),
  };
}

function signed(bytes: number): ChannelType {
  const limit = 2 ** (8 * bytes - 1);
  return {
    bytes,
    encode: (color, offset) => clamp(color.getInt32(offset, true), -limit, limit - 1),
  };
}

function unsigned(bytes: number): ChannelType {
  const high = 2 ** (8 * bytes) - 1;
  return { bytes, encode: (color, offset) => Math.min(color.getUint32(offset, true), high) };
}

const HALF_INFINITY = 0x7c00;
const HALF_NAN = 0x7e00;

function encodeHalf(color: DataView, offset: number): number {
  const bits = color.getUint32(offset, true);
  const sign = (bits >>> 16) & 0x8000;
  const magnitude = Math.abs(color.getFloat32(offset, true));
  if (Number.isNaN(magnitude)) return sign | HALF_NAN;
  const exponent = Math.max(((bits >>> 23) & 0xff) - 127, -14);
  // The significand's leading bit, and any carry out of it, add to the exponent's field.
  const significand = roundToEven(magnitude * 2 ** (10 - exponent));
  return sign | Math.min((exponent + 14) * 1024 + significand, HALF_INFINITY);
}

const channelTypes: Readonly<Record<number, ChannelType>> = {
  [cl.CL_UNORM_INT8]: normalized(1, 0, 255),
  [cl.CL_UNORM_INT16]: normalized(2, 0, 65535),
  [cl.CL_SNORM_INT8]: normalized(1, -128, 127),
  [cl.CL_SNORM_INT16]: normalized(2, -32768, 32767),
  [cl.CL_SIGNED_INT8]: signed(1),
  [cl.CL_SIGNED_INT16]: signed(2),
  [cl.CL_SIGNED_INT32]: signed(4),
  [cl.CL_UNSIGNED_INT8]: unsigned(1),
  [cl.CL_UNSIGNED_INT16]: unsigned(2),
  [cl.CL_UNSIGNED_INT32]: unsigned(4),
  [cl.CL_HALF_FLOAT]: { bytes: 2, encode: encodeHalf },
  [cl.CL_FLOAT]: { bytes: 4, encode: (color, offset) => color.getUint32(offset, true) },
};

export function sameFormat(a: ImageFormat, b: ImageFormat): boolean {
  return a.channelOrder === b.channelOrder && a.channelType === b.channelType;
}

const packedTypes = [cl.CL_UNORM_SHORT_565, cl.CL_UNORM_SHORT_555, cl.CL_UNORM_INT_101010];

/** For a format that is not supported: whether the specification has it at all. */
function isValidFormat({ channelOrder: order, channelType: type }: ImageFormat): boolean {
  const isPackedOrder = order === cl.CL_RGB || order === cl.CL_RGBx;
  if (isPackedOrder || packedTypes.includes(type))
    return isPackedOrder && packedTypes.includes(type);
  if (type === cl.CL_UNORM_INT_101010_2) return order === cl.CL_RGBA;
  // An order that is supported at all is supported with every other type that it can have.
  const isOtherOrder = order >= cl.CL_R && order <= cl.CL_ABGR && !(order in channelComponents);
  return isOtherOrder && type in channelTypes;
}

export function checkFormat(format: ImageFormat | null): ImageFormat {
  if (!format) throw new ClError(cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const supported = [...supportedImageFormats(), ...depthFormats].find((candidate) =>
    sameFormat(candidate, format),
  );
  if (supported) return supported;
  const { channelOrder, channelType } = format;
  const name = `channel order ${hex(channelOrder)} with channel type ${hex(channelType)}`;
  if (isValidFormat(format)) {
    throw new ClError(cl.CL_IMAGE_FORMAT_NOT_SUPPORTED, `the device has no images of ${name}`);
  }
  throw new ClError(cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, `${name} is not an image format`);
}

/** The format must be a supported one. */
export function pixelBytes({ channelOrder, channelType }: ImageFormat): number {
  return channelComponents[channelOrder].length * channelTypes[channelType].bytes;
}

export function isDepth({ channelOrder }: ImageFormat): boolean {
  return channelOrder === cl.CL_DEPTH;
}

/** Of the colour that fills an image. */
export function colorBytes(format: ImageFormat): number {
  return isDepth(format) ? 4 : 16;
}

/** Converts as `write_image` does. The colour is four floats, ints or uints, as the format needs. */
export function packColor(format: ImageFormat, color: Uint8Array): Uint8Array {
  const components = new DataView(color.buffer, color.byteOffset, colorBytes(format));
  const { bytes, encode } = channelTypes[format.channelType];
  const pixel = new Uint8Array(pixelBytes(format));
  channelComponents[format.channelOrder].forEach((component, channel) => {
    const bits = encode(components, 4 * component);
    for (let byte = 0; byte < bytes; byte++) pixel[channel * bytes + byte] = bits >> (8 * byte);
  });
  return pixel;
}
