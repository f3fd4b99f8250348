/** How images and samplers are passed to a kernel. */

/** Byte offsets in an image's descriptor. `data` and the pitches take 8 bytes, the rest 4. */
export const imageDescriptor = {
  data: 0,
  rowPitch: 8,
  /** From one slice or array layer to the next. */
  slicePitch: 16,
  /** The API's `cl_channel_order` and `cl_channel_type`. */
  channelOrder: 24,
  channelType: 28,
  /** An extent that the image lacks is 1. */
  width: 32,
  height: 36,
  depth: 40,
  arraySize: 44,
} as const;

export const IMAGE_DESCRIPTOR_BYTES = 48;

/** A sampler is the union of one value of each kind. */
export const samplerBits = {
  CLK_NORMALIZED_COORDS_FALSE: 0,
  CLK_NORMALIZED_COORDS_TRUE: 1,
  CLK_ADDRESS_NONE: 0,
  CLK_ADDRESS_CLAMP_TO_EDGE: 2,
  CLK_ADDRESS_CLAMP: 4,
  CLK_ADDRESS_REPEAT: 6,
  CLK_ADDRESS_MIRRORED_REPEAT: 8,
  CLK_FILTER_NEAREST: 0x10,
  CLK_FILTER_LINEAR: 0x20,
} as const;
