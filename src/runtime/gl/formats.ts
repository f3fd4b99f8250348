/** OpenGL's internal formats, and the image formats that hold the same bits. */
import type { ImageFormat } from "../api-types.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";
import * as gl from "./constants.js";
import type { GlFacts } from "./host.js";

export interface SharedFormat {
  image: ImageFormat;
  /** The same in the terms of OpenGL's pixel transfers. */
  format: number;
  type: number;
}

/** The columns of `CHANNEL_TYPES`. */
const ORDERS = [
  { channelOrder: cl.CL_R, plain: gl.GL_RED, integer: gl.GL_RED_INTEGER },
  { channelOrder: cl.CL_RG, plain: gl.GL_RG, integer: gl.GL_RG_INTEGER },
  { channelOrder: cl.CL_RGBA, plain: gl.GL_RGBA, integer: gl.GL_RGBA_INTEGER },
];

type Row = [channelType: number, type: number, kind: "plain" | "integer", internal: number[]];

// biome-ignore format: one row to a line
const CHANNEL_TYPES: Row[] = [
  [cl.CL_UNORM_INT8, gl.GL_UNSIGNED_BYTE, "plain", [gl.GL_R8, gl.GL_RG8, gl.GL_RGBA8]],
  [cl.CL_UNORM_INT16, gl.GL_UNSIGNED_SHORT, "plain", [gl.GL_R16, gl.GL_RG16, gl.GL_RGBA16]],
  [cl.CL_SNORM_INT8, gl.GL_BYTE, "plain", [gl.GL_R8_SNORM, gl.GL_RG8_SNORM, gl.GL_RGBA8_SNORM]],
  [cl.CL_SNORM_INT16, gl.GL_SHORT, "plain", [gl.GL_R16_SNORM, gl.GL_RG16_SNORM, gl.GL_RGBA16_SNORM]],
  [cl.CL_HALF_FLOAT, gl.GL_HALF_FLOAT, "plain", [gl.GL_R16F, gl.GL_RG16F, gl.GL_RGBA16F]],
  [cl.CL_FLOAT, gl.GL_FLOAT, "plain", [gl.GL_R32F, gl.GL_RG32F, gl.GL_RGBA32F]],
  [cl.CL_SIGNED_INT8, gl.GL_BYTE, "integer", [gl.GL_R8I, gl.GL_RG8I, gl.GL_RGBA8I]],
  [cl.CL_SIGNED_INT16, gl.GL_SHORT, "integer", [gl.GL_R16I, gl.GL_RG16I, gl.GL_RGBA16I]],
  [cl.CL_SIGNED_INT32, gl.GL_INT, "integer", [gl.GL_R32I, gl.GL_RG32I, gl.GL_RGBA32I]],
  [cl.CL_UNSIGNED_INT8, gl.GL_UNSIGNED_BYTE, "integer", [gl.GL_R8UI, gl.GL_RG8UI, gl.GL_RGBA8UI]],
  [cl.CL_UNSIGNED_INT16, gl.GL_UNSIGNED_SHORT, "integer", [gl.GL_R16UI, gl.GL_RG16UI, gl.GL_RGBA16UI]],
  [cl.CL_UNSIGNED_INT32, gl.GL_UNSIGNED_INT, "integer", [gl.GL_R32UI, gl.GL_RG32UI, gl.GL_RGBA32UI]],
];

/** OpenGL 1.0 named a format by its number of channels. */
const FOUR_CHANNELS = 4;

/** The formats that leave the size of a channel to the driver, with their order and transfer format. */
const UNSIZED: Record<number, [channelOrder: number, format: number] | undefined> = {
  [gl.GL_RED]: [cl.CL_R, gl.GL_RED],
  [gl.GL_RG]: [cl.CL_RG, gl.GL_RG],
  [gl.GL_RGBA]: [cl.CL_RGBA, gl.GL_RGBA],
  [FOUR_CHANNELS]: [cl.CL_RGBA, gl.GL_RGBA],
  [gl.GL_BGRA]: [cl.CL_BGRA, gl.GL_BGRA],
};

export function sharedFormat({ internalFormat, redBits }: GlFacts): SharedFormat {
  for (const [channelType, type, kind, internal] of CHANNEL_TYPES) {
    const order = ORDERS[internal.indexOf(internalFormat)];
    if (!order) continue;
    return { image: { channelOrder: order.channelOrder, channelType }, format: order[kind], type };
  }
  const unsized = UNSIZED[internalFormat];
  if (unsized && redBits === 8) {
    const [channelOrder, format] = unsized;
    const image = { channelOrder, channelType: cl.CL_UNORM_INT8 };
    return { image, format, type: gl.GL_UNSIGNED_BYTE };
  }
  throw new ClError(
    cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
    `the device has no images of OpenGL's internal format ${hex(internalFormat)}; ` +
      "those with 1, 2 or 4 linear channels of 8, 16 or 32 bits can be shared",
  );
}
