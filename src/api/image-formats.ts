/** Image formats by name. */
import * as cl from "../driver/index.js";

export interface ChannelArrays {
  unorm8: Uint8Array;
  unorm16: Uint16Array;
  snorm8: Int8Array;
  snorm16: Int16Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  /** The bits of each `half`. */
  half: Uint16Array;
  float: Float32Array;
}

export type ChannelType = keyof ChannelArrays;
export type ChannelOrder =
  "r" | "a" | "rg" | "ra" | "rgba" | "bgra" | "argb" | "intensity" | "luminance" | "depth";

/**
 * `color` is the scalar type that kernels and fills see.
 * @internal
 */
export const CHANNEL_TYPES = {
  unorm8: { code: cl.CL_UNORM_INT8, array: Uint8Array, color: "float" },
  unorm16: { code: cl.CL_UNORM_INT16, array: Uint16Array, color: "float" },
  snorm8: { code: cl.CL_SNORM_INT8, array: Int8Array, color: "float" },
  snorm16: { code: cl.CL_SNORM_INT16, array: Int16Array, color: "float" },
  uint8: { code: cl.CL_UNSIGNED_INT8, array: Uint8Array, color: "uint" },
  uint16: { code: cl.CL_UNSIGNED_INT16, array: Uint16Array, color: "uint" },
  uint32: { code: cl.CL_UNSIGNED_INT32, array: Uint32Array, color: "uint" },
  int8: { code: cl.CL_SIGNED_INT8, array: Int8Array, color: "int" },
  int16: { code: cl.CL_SIGNED_INT16, array: Int16Array, color: "int" },
  int32: { code: cl.CL_SIGNED_INT32, array: Int32Array, color: "int" },
  half: { code: cl.CL_HALF_FLOAT, array: Uint16Array, color: "float" },
  float: { code: cl.CL_FLOAT, array: Float32Array, color: "float" },
} as const satisfies Record<ChannelType, unknown>;

/** @internal */
export const CHANNEL_ORDERS: Record<ChannelOrder, { code: number; count: number }> = {
  r: { code: cl.CL_R, count: 1 },
  a: { code: cl.CL_A, count: 1 },
  rg: { code: cl.CL_RG, count: 2 },
  ra: { code: cl.CL_RA, count: 2 },
  rgba: { code: cl.CL_RGBA, count: 4 },
  bgra: { code: cl.CL_BGRA, count: 4 },
  argb: { code: cl.CL_ARGB, count: 4 },
  intensity: { code: cl.CL_INTENSITY, count: 1 },
  luminance: { code: cl.CL_LUMINANCE, count: 1 },
  depth: { code: cl.CL_DEPTH, count: 1 },
};
