/** The image formats that kernels can read and write. */

/** The API's `cl_channel_order` values, which OpenCL C's `CLK_*` macros share. */
export const channelOrders = {
  R: 0x10b0,
  A: 0x10b1,
  RG: 0x10b2,
  RA: 0x10b3,
  RGB: 0x10b4,
  RGBA: 0x10b5,
  BGRA: 0x10b6,
  ARGB: 0x10b7,
  INTENSITY: 0x10b8,
  LUMINANCE: 0x10b9,
  Rx: 0x10ba,
  RGx: 0x10bb,
  RGBx: 0x10bc,
  DEPTH: 0x10bd,
  DEPTH_STENCIL: 0x10be,
  sRGB: 0x10bf,
  sRGBx: 0x10c0,
  sRGBA: 0x10c1,
  sBGRA: 0x10c2,
  ABGR: 0x10c3,
} as const;

/** The same for `cl_channel_type`. */
export const channelTypes = {
  SNORM_INT8: 0x10d0,
  SNORM_INT16: 0x10d1,
  UNORM_INT8: 0x10d2,
  UNORM_INT16: 0x10d3,
  UNORM_SHORT_565: 0x10d4,
  UNORM_SHORT_555: 0x10d5,
  UNORM_INT_101010: 0x10d6,
  SIGNED_INT8: 0x10d7,
  SIGNED_INT16: 0x10d8,
  SIGNED_INT32: 0x10d9,
  UNSIGNED_INT8: 0x10da,
  UNSIGNED_INT16: 0x10db,
  UNSIGNED_INT32: 0x10dc,
  HALF_FLOAT: 0x10dd,
  FLOAT: 0x10de,
  UNORM_INT24: 0x10df,
  UNORM_INT_101010_2: 0x10e0,
} as const;

/** Kernels count texels within a slice in 32 bits: row pitch times height must stay below this. */
export const MAX_SLICE_TEXELS = 2 ** 31;

export interface ImageFormat {
  channelOrder: number;
  channelType: number;
}

type Order = keyof typeof channelOrders;
type ChannelType = keyof typeof channelTypes;

const byteTypes: ChannelType[] = ["UNORM_INT8", "SNORM_INT8", "SIGNED_INT8", "UNSIGNED_INT8"];
const floatTypes: ChannelType[] = [
  "UNORM_INT8",
  "UNORM_INT16",
  "SNORM_INT8",
  "SNORM_INT16",
  "HALF_FLOAT",
  "FLOAT",
];
const integerTypes: ChannelType[] = [
  "SIGNED_INT8",
  "SIGNED_INT16",
  "SIGNED_INT32",
  "UNSIGNED_INT8",
  "UNSIGNED_INT16",
  "UNSIGNED_INT32",
];

const supported: { orders: Order[]; types: ChannelType[] }[] = [
  { orders: ["R", "A", "RG", "RGBA"], types: [...floatTypes, ...integerTypes] },
  { orders: ["BGRA", "ARGB"], types: byteTypes },
  { orders: ["INTENSITY", "LUMINANCE"], types: floatTypes },
];

/** Only 2D images and their arrays have these, besides the others. */
export const depthFormats: readonly ImageFormat[] = [
  { channelOrder: channelOrders.DEPTH, channelType: channelTypes.UNORM_INT16 },
  { channelOrder: channelOrders.DEPTH, channelType: channelTypes.FLOAT },
];

/**
 * The same for every image type and kind of access. Kernels count on an image's data and pitches
 * being multiples of its texel's size.
 */
export function supportedImageFormats(): ImageFormat[] {
  return supported.flatMap(({ orders, types }) =>
    orders.flatMap((order) =>
      types.map((type) => ({
        channelOrder: channelOrders[order],
        channelType: channelTypes[type],
      })),
    ),
  );
}
