/** Images. Their pixels lie in rows and slices, with the pitches of the memory they came from. */
import { depthFormats, supportedImageFormats } from "../../compiler/image-formats.js";
import { imageDescriptor } from "../../compiler/image-layout.js";
import type { HostMemory } from "../../devices/device.js";
import type { ImageDescription, ImageFormat, Properties, Sizes } from "../api-types.js";
import { invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { handles, hex, type InfoTable, int32, int64 } from "../info.js";
import { type Box, checkExtent, checkTriple, type Place, pitched, span } from "./box.js";
import { ClBuffer } from "./buffer.js";
import { checkHostPointer, checkMemFlags, inheritFlags } from "./flags.js";
import {
  type Axis,
  checkShape,
  extentOf,
  hasSlices,
  type ImageShape,
  imageKinds,
  invalidDescription,
} from "./image-shape.js";
import { type Backing, checkMemProperties, MemObject, withNewStorage } from "./mem-object.js";
import { checkFormat, isDepth, pixelBytes, sameFormat } from "./pixel.js";

export class ClImage extends MemObject {
  static override readonly noun = "image";

  readonly type: number;

  constructor(
    context: Context,
    flags: number,
    backing: Backing,
    properties: readonly number[],
    readonly format: ImageFormat,
    readonly shape: ImageShape,
  ) {
    super(context, flags, backing, properties);
    this.type = shape.type;
  }

  /** The API gives 0 for an image without slices. */
  get reportedSlicePitch(): number {
    return hasSlices(this.shape.kind) ? this.shape.slicePitch : 0;
  }

  /** The bytes of a region, whatever its origin. */
  boxOf(region: Sizes): Box {
    const [width, rows, slices] = checkExtent(region);
    return [width * this.shape.pixelBytes, rows, slices];
  }

  /** Where a region lies in the image. The layers of a 1D array are its box's rows. */
  placeOf(origin: Sizes, region: Sizes): Place {
    const { shape } = this;
    const start = checkTriple(origin, "the origin");
    const size = checkExtent(region);
    const extent = extentOf(shape);
    if (extent.some((limit, axis) => start[axis] + size[axis] > limit)) {
      throw invalidValue(
        `${size.join(" x ")} pixels at (${start.join(", ")}) are not inside ` +
          `an image of ${extent.join(" x ")}`,
      );
    }
    const { slicePitch } = shape;
    const rowPitch = this.type === cl.CL_MEM_OBJECT_IMAGE1D_ARRAY ? slicePitch : shape.rowPitch;
    const offset = start[0] * shape.pixelBytes + start[1] * rowPitch + start[2] * slicePitch;
    return { offset, rowPitch, slicePitch };
  }

  /** Where a box of this image lies in host memory that has these pitches. */
  hostPlace(box: Box, rowPitch: number, slicePitch: number): Place {
    if (this.type === cl.CL_MEM_OBJECT_IMAGE1D_ARRAY) {
      const layerPitch = pitched([box[0], 1, 1], rowPitch, slicePitch).slicePitch;
      return pitched(box, layerPitch, 0);
    }
    if (slicePitch !== 0 && !hasSlices(this.shape.kind)) {
      throw invalidValue("the image has no slices, so the slice pitch must be 0");
    }
    return pitched(box, rowPitch, slicePitch);
  }

  writeDescriptor(view: DataView, start: number, device: ClDevice): void {
    const { shape, format } = this;
    view.setBigUint64(start + imageDescriptor.data, this.addressOn(device), true);
    for (const field of ["rowPitch", "slicePitch"] as const) {
      view.setBigUint64(start + imageDescriptor[field], BigInt(shape[field]), true);
    }
    for (const field of ["channelOrder", "channelType"] as const) {
      view.setUint32(start + imageDescriptor[field], format[field], true);
    }
    for (const field of ["width", "height", "depth", "arraySize"] as const) {
      view.setUint32(start + imageDescriptor[field], shape[field], true);
    }
  }
}

function canHoldDepths(type: number): boolean {
  return type === cl.CL_MEM_OBJECT_IMAGE2D || type === cl.CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

export function createImage(
  context: Context,
  properties: Properties,
  flags: number,
  givenFormat: ImageFormat | null,
  description: ImageDescription | null,
  hostPointer: HostMemory | null,
): ClImage {
  const kept = checkMemProperties(properties);
  checkMemFlags(flags);
  const format = checkFormat(givenFormat);
  if (!description) throw invalidDescription("the image's description is null");
  const shape = checkShape(description, pixelBytes(format));
  if (isDepth(format) && !canHoldDepths(shape.type)) {
    throw new ClError(
      cl.CL_IMAGE_FORMAT_NOT_SUPPORTED,
      "only 2D images and their arrays hold depths",
    );
  }
  if (description.memObject !== 0 || shape.type === cl.CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    const parent = resolveParent(context, description);
    const inherited = inheritFlags(flags, parent.flags);
    checkHostPointer(flags, hostPointer, 0);
    const shared = sharedShape(parent, format, shape);
    return new ClImage(context, inherited, parent.part(0, sizeOf(shared)), kept, format, shared);
  }
  const host = checkHostPointer(flags, hostPointer, usedBytes(shape));
  if (!host && (description.rowPitch !== 0 || description.slicePitch !== 0)) {
    throw invalidDescription("an image that is not made from other memory takes no pitches");
  }
  return imageOfShape(context, flags, kept, format, shape, host);
}

/** Makes an image with storage of its own. */
export function imageOfShape(
  context: Context,
  flags: number,
  properties: readonly number[],
  format: ImageFormat,
  shape: ImageShape,
  host: HostMemory | undefined,
): ClImage {
  const size = sizeOf(shape);
  const limit = context.maxAllocationBytes;
  if (size > limit) {
    throw new ClError(
      cl.CL_INVALID_IMAGE_SIZE,
      `the image takes ${size} bytes, and the device allocates at most ${limit} at once`,
    );
  }
  return withNewStorage(
    context,
    { flags, size, host, alignment: shape.pixelBytes },
    (backing) => new ClImage(context, flags, backing, properties, format, shape),
  );
}

function sizeOf(shape: ImageShape): number {
  return shape.slicePitch * shape.depth * shape.arraySize;
}

/** Host memory need not have the padding after the last pixel. */
function usedBytes(shape: ImageShape): number {
  const box: Box = [shape.width * shape.pixelBytes, shape.height, shape.depth * shape.arraySize];
  return span({ offset: 0, rowPitch: shape.rowPitch, slicePitch: shape.slicePitch }, box);
}

function resolveParent(context: Context, { type, memObject }: ImageDescription): MemObject {
  const parent = context.registry.resolve(MemObject, memObject, cl.CL_INVALID_IMAGE_DESCRIPTOR);
  context.checkOwns(parent, "object that the image is made from");
  const isAllowed =
    parent instanceof ClBuffer
      ? type === cl.CL_MEM_OBJECT_IMAGE1D_BUFFER || type === cl.CL_MEM_OBJECT_IMAGE2D
      : type === cl.CL_MEM_OBJECT_IMAGE2D && parent.type === type;
  if (isAllowed) return parent;
  throw invalidDescription(
    "a 1D image buffer is made from a buffer, a 2D image may be made from a buffer or a 2D image, " +
      "and no other image from another object",
  );
}

/** Depths may be seen as a red channel, and the reverse. */
function asColors(format: ImageFormat): ImageFormat {
  return isDepth(format) ? { ...format, channelOrder: cl.CL_R } : format;
}

/** The shape of an image that has its parent's pixels. */
function sharedShape(parent: MemObject, format: ImageFormat, shape: ImageShape): ImageShape {
  if (parent instanceof ClImage) {
    if (!sameFormat(asColors(format), asColors(parent.format))) {
      throw new ClError(cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the two images' formats differ");
    }
    if (shape.width !== parent.shape.width || shape.height !== parent.shape.height) {
      throw invalidDescription("an image made from another has the same width and height");
    }
    return parent.shape;
  }
  if (sizeOf(shape) > parent.size) {
    throw new ClError(
      cl.CL_INVALID_IMAGE_SIZE,
      `the image takes ${sizeOf(shape)} bytes, but its buffer has only ${parent.size}`,
    );
  }
  if (parent.addressOn(parent.context.home) % BigInt(shape.pixelBytes) !== 0n) {
    throw new ClError(
      cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
      `the buffer's host pointer is not aligned to a pixel of ${shape.pixelBytes} bytes`,
    );
  }
  return shape;
}

export function findImageFormats(flags: number, type: number): ImageFormat[] {
  checkMemFlags(flags, cl.CL_MEM_KERNEL_READ_AND_WRITE);
  if (!imageKinds[type]) throw invalidValue(`${hex(type)} is not a type of image`);
  return [...supportedImageFormats(), ...(canHoldDepths(type) ? depthFormats : [])];
}

function sizeAlong(axis: Axis): InfoTable<ClImage>[number] {
  return ({ shape }) => int64(shape.kind.axes.includes(axis) ? shape[axis] : 0);
}

export const imageInfo: InfoTable<ClImage> = {
  [cl.CL_IMAGE_FORMAT]: ({ format }) => int32(format.channelOrder, format.channelType),
  [cl.CL_IMAGE_ELEMENT_SIZE]: ({ shape }) => int64(shape.pixelBytes),
  [cl.CL_IMAGE_ROW_PITCH]: ({ shape }) => int64(shape.rowPitch),
  [cl.CL_IMAGE_SLICE_PITCH]: (image) => int64(image.reportedSlicePitch),
  [cl.CL_IMAGE_WIDTH]: sizeAlong("width"),
  [cl.CL_IMAGE_HEIGHT]: sizeAlong("height"),
  [cl.CL_IMAGE_DEPTH]: sizeAlong("depth"),
  [cl.CL_IMAGE_ARRAY_SIZE]: sizeAlong("arraySize"),
  [cl.CL_IMAGE_BUFFER]: ({ backing: { parent } }) =>
    handles(parent instanceof ClBuffer ? parent : undefined),
  [cl.CL_IMAGE_NUM_MIP_LEVELS]: () => int32(0),
  [cl.CL_IMAGE_NUM_SAMPLES]: () => int32(0),
};
