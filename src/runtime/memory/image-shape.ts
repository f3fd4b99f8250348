/** The types of image, and the sizes and pitches that an image description may give each. */
import type { Triple } from "../../compiler/cpu/launch.js";
import { MAX_SLICE_TEXELS } from "../../compiler/image-formats.js";
import type { ImageType } from "../../compiler/signature.js";
import type { ImageDescription } from "../api-types.js";
import { imageLimits } from "../capabilities.js";
import { isSize } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";

export type Axis = "width" | "height" | "depth" | "arraySize";

export interface ImageKind {
  /** Its name in OpenCL C. */
  name: ImageType;
  /** What each coordinate of an origin or a region counts. */
  axes: readonly Axis[];
  /** The largest size along any axis but an array's. */
  limit: number;
}

const { size2d, size3d, bufferPixels } = imageLimits;

export const imageKinds: Readonly<Record<number, ImageKind | undefined>> = {
  [cl.CL_MEM_OBJECT_IMAGE1D]: { name: "image1d_t", axes: ["width"], limit: size2d },
  [cl.CL_MEM_OBJECT_IMAGE1D_BUFFER]: {
    name: "image1d_buffer_t",
    axes: ["width"],
    limit: bufferPixels,
  },
  [cl.CL_MEM_OBJECT_IMAGE1D_ARRAY]: {
    name: "image1d_array_t",
    axes: ["width", "arraySize"],
    limit: size2d,
  },
  [cl.CL_MEM_OBJECT_IMAGE2D]: { name: "image2d_t", axes: ["width", "height"], limit: size2d },
  [cl.CL_MEM_OBJECT_IMAGE2D_ARRAY]: {
    name: "image2d_array_t",
    axes: ["width", "height", "arraySize"],
    limit: size2d,
  },
  [cl.CL_MEM_OBJECT_IMAGE3D]: {
    name: "image3d_t",
    axes: ["width", "height", "depth"],
    limit: size3d,
  },
};

/** A size along an axis that the image lacks is 1. */
export interface ImageShape extends Record<Axis, number> {
  type: number;
  kind: ImageKind;
  pixelBytes: number;
  rowPitch: number;
  /** From one slice or layer to the next, even where there is only one. */
  slicePitch: number;
}

export function hasSlices({ axes }: ImageKind): boolean {
  return axes.includes("depth") || axes.includes("arraySize");
}

/** The sizes in the order of an origin's coordinates. */
export function extentOf(shape: ImageShape): Triple {
  const [x, y = 1, z = 1] = shape.kind.axes.map((axis) => shape[axis]);
  return [x, y, z];
}

export function invalidDescription(reason: string): ClError {
  return new ClError(cl.CL_INVALID_IMAGE_DESCRIPTOR, reason);
}

export function checkShape(description: ImageDescription, pixelBytes: number): ImageShape {
  const { type } = description;
  const kind = imageKinds[type];
  if (!kind) throw invalidDescription(`${hex(type)} is not a type of image`);
  if (description.mipLevels !== 0 || description.samples !== 0) {
    throw invalidDescription("the device has neither mipmaps nor multisampled images");
  }
  const sizes = { width: 1, height: 1, depth: 1, arraySize: 1 };
  for (const axis of kind.axes) sizes[axis] = checkSize(kind, axis, description[axis]);
  const rowPitch = checkPitch("row", description.rowPitch, sizes.width * pixelBytes, pixelBytes);
  if ((rowPitch / pixelBytes) * sizes.height >= MAX_SLICE_TEXELS) {
    throw new ClError(
      cl.CL_INVALID_IMAGE_SIZE,
      `a slice with its padding must have fewer than ${MAX_SLICE_TEXELS} pixels`,
    );
  }
  const givenSlicePitch = hasSlices(kind) ? description.slicePitch : 0;
  const slicePitch = checkPitch("slice", givenSlicePitch, rowPitch * sizes.height, pixelBytes);
  return { type, kind, pixelBytes, ...sizes, rowPitch, slicePitch };
}

function checkSize(kind: ImageKind, axis: Axis, size: number): number {
  const limit = axis === "arraySize" ? imageLimits.arraySize : kind.limit;
  if (isSize(size) && size > 0 && size <= limit) return size;
  throw new ClError(
    cl.CL_INVALID_IMAGE_SIZE,
    `the ${axis} of an ${kind.name} is from 1 to ${limit}, not ${size}`,
  );
}

function checkPitch(what: string, pitch: number, least: number, pixelBytes: number): number {
  if (pitch === 0) return least;
  if (pitch >= least && pitch % pixelBytes === 0) return pitch;
  throw invalidDescription(
    `the ${what} pitch must be a multiple of ${pixelBytes} and at least ${least}, not ${pitch}`,
  );
}
