/** Images: pixels in a device's memory, which kernels read through samplers. */
import type { ImageType } from "../compiler/signature.js";
import * as cl from "../driver/index.js";
import {
  type ArrayType,
  allocateArray,
  arrayTypeOf,
  bytesOf,
  holdSameElements,
  type TypedArray,
} from "./arrays.js";
import { BUFFER, DeviceBuffer } from "./buffer.js";
import { checkInteger, checkOptions, choose, invalid, withArticle } from "./checks.js";
import type { Command } from "./command.js";
import type { Context } from "./context.js";
import type { ClEvent } from "./event.js";
import { type CanvasPixels, createImageData, type ImageDataLike } from "./image-data.js";
import {
  CHANNEL_ORDERS,
  CHANNEL_TYPES,
  type ChannelArrays,
  type ChannelOrder,
  type ChannelType,
} from "./image-formats.js";
import type { CommandOptions } from "./queue.js";
import { ContextResource } from "./resource.js";
import { encodeValue } from "./values.js";

/** The sizes that are given decide its kind: `width` and `height` make an `image2d_t`. */
export interface ImageOptions<Type extends ChannelType = ChannelType> {
  width: number;
  height?: number;
  depth?: number;
  /** Makes an array of 1D or 2D images. */
  layers?: number;
  /** The default is `rgba`. */
  channels?: ChannelOrder;
  /** The default is `unorm8`: bytes that a kernel sees as floats from 0 to 1. */
  type?: Type;
  /** Its first contents, row by row with no padding. */
  data?: ChannelArrays[Type] | Uint8ClampedArray;
  /** A buffer whose memory it shares. */
  buffer?: DeviceBuffer;
}

/** A box of pixels, with a number for each of the image's dimensions. The default is all. */
interface Box {
  origin?: readonly number[];
  size?: readonly number[];
}

const IMAGE = { ...BUFFER, noun: "image" };
const BOX_OPTIONS = ["origin", "size"];

const OBJECT_TYPES: Record<ImageType, number> = {
  image1d_t: cl.CL_MEM_OBJECT_IMAGE1D,
  image1d_buffer_t: cl.CL_MEM_OBJECT_IMAGE1D_BUFFER,
  image1d_array_t: cl.CL_MEM_OBJECT_IMAGE1D_ARRAY,
  image2d_t: cl.CL_MEM_OBJECT_IMAGE2D,
  image2d_array_t: cl.CL_MEM_OBJECT_IMAGE2D_ARRAY,
  image3d_t: cl.CL_MEM_OBJECT_IMAGE3D,
};

export class DeviceImage<Data extends TypedArray = TypedArray> extends ContextResource {
  readonly kind: ImageType;
  /** Its width, then whichever it has of height, depth and layers. */
  readonly size: readonly number[];
  readonly channels: ChannelOrder;
  readonly type: ChannelType;

  /** @internal */
  constructor(context: Context, options: ImageOptions) {
    const shape = shapeOf(options);
    super(IMAGE, context, createImage(context, options, shape));
    this.kind = shape.kind;
    this.size = shape.size;
    this.channels = shape.channels;
    this.type = shape.type;
  }

  /** Gives the pixels row by row, with no padding. */
  read(options: CommandOptions & Box = {}): ClEvent<Data> {
    return this.context.submit(options, BOX_OPTIONS, (command) => {
      const { origin, size } = this.#locate(options);
      const type = CHANNEL_TYPES[this.type].array as ArrayType as ArrayType<Data>;
      const array = allocateArray(type, elementCount(this.channels, size));
      this.#readInto(command, array, origin, size);
      return array;
    });
  }

  /** Gives the pixels for a canvas. The image must be 2D, with `rgba` channels of a byte each. */
  readImageData(options: CommandOptions & Box = {}): ClEvent<ImageDataLike> {
    return this.context.submit(options, BOX_OPTIONS, (command) => {
      this.#checkSuitsCanvas();
      const { origin, size } = this.#locate(options);
      const pixels = createImageData(size[0], size[1]);
      this.#readInto(command, pixels.data, origin, size);
      return pixels as ImageDataLike;
    });
  }

  /**
   * `data` is read in the command's turn, so it must not change until the event has ended. An
   * `ImageData` must have the size of the box.
   */
  write(
    data: Data | Uint8ClampedArray | CanvasPixels,
    options: CommandOptions & Box = {},
  ): ClEvent {
    return this.context.submit(options, BOX_OPTIONS, (command) => {
      const { origin, size } = this.#locate(options);
      const isForCanvas = typeof data === "object" && data !== null && "data" in data;
      const array = isForCanvas ? this.#canvasArray(data, size) : data;
      const bytes = pixelBytes(array, { channels: this.channels, type: this.type, size });
      command.mainStep((queue, waitList) =>
        this.driver.enqueueWriteImage(
          queue,
          this.handle,
          origin,
          size,
          0,
          0,
          bytes,
          waitList,
          true,
        ),
      );
    });
  }

  /** The colour is red, green, blue and alpha as a kernel would write them. */
  fill(color: readonly number[], options: CommandOptions & Box = {}): ClEvent {
    return this.context.submit(options, BOX_OPTIONS, (command) => {
      const { origin, size } = this.#locate(options);
      const scalar = CHANNEL_TYPES[this.type].color;
      const bytes = encodeValue(
        { kind: "vector", scalar, length: 4, size: 16 },
        color,
        "the colour",
      );
      command.mainStep((queue, waitList) =>
        this.driver.enqueueFillImage(queue, this.handle, bytes, origin, size, waitList, true),
      );
    });
  }

  /** Copies to an image of the same format, or to the start of a buffer. */
  copyTo(
    target: DeviceImage<Data> | DeviceBuffer,
    options: CommandOptions & Box & { targetOrigin?: readonly number[] } = {},
  ): ClEvent {
    const known = target instanceof DeviceImage ? [...BOX_OPTIONS, "targetOrigin"] : BOX_OPTIONS;
    return this.context.submit(options, known, (command) => {
      const { driver, handle } = this;
      const { origin, size } = this.#locate(options);
      if (!(target instanceof DeviceImage || target instanceof DeviceBuffer)) {
        throw invalid("the target", "an image or a buffer", target);
      }
      const to = target.handleIn(this.context, "the target");
      command.mainStep((queue, waitList) => {
        if (target instanceof DeviceBuffer) {
          return driver.enqueueCopyImageToBuffer(
            queue,
            handle,
            to,
            origin,
            size,
            0,
            waitList,
            true,
          );
        }
        const toOrigin = target.#locate({ origin: options.targetOrigin }).origin;
        return driver.enqueueCopyImage(queue, handle, to, origin, toOrigin, size, waitList, true);
      });
    });
  }

  /** Takes pixels from the start of a buffer. */
  copyFrom(source: DeviceBuffer, options: CommandOptions & Box = {}): ClEvent {
    return this.context.submit(options, BOX_OPTIONS, (command) => {
      const { origin, size } = this.#locate(options);
      if (!(source instanceof DeviceBuffer)) throw invalid("the source", "a buffer", source);
      const from = source.handleIn(this.context, "the source");
      command.mainStep((queue, waitList) =>
        this.driver.enqueueCopyBufferToImage(
          queue,
          from,
          this.handle,
          0,
          origin,
          size,
          waitList,
          true,
        ),
      );
    });
  }

  /** @internal */
  override get [Symbol.toStringTag](): string {
    return this.kind;
  }

  #readInto(command: Command, array: TypedArray, origin: number[], size: number[]): void {
    const bytes = bytesOf(array);
    command.mainStep((queue, waitList) =>
      this.driver.enqueueReadImage(queue, this.handle, origin, size, 0, 0, bytes, waitList, true),
    );
  }

  #checkSuitsCanvas(): void {
    const { kind, channels, type } = this;
    if (kind === "image2d_t" && channels === "rgba" && (type === "unorm8" || type === "uint8"))
      return;
    const reason = `an ImageData suits an image2d_t of rgba unorm8 or uint8, not an ${kind} of ${channels} ${type}`;
    throw new cl.ClError(cl.CL_IMAGE_FORMAT_MISMATCH, reason);
  }

  #canvasArray({ width, height, data }: CanvasPixels, size: number[]): Uint8ClampedArray {
    this.#checkSuitsCanvas();
    if (width === size[0] && height === size[1]) return data;
    const reason = `an ImageData of ${width}x${height} does not fit a box of ${size[0]}x${size[1]}`;
    throw new cl.ClError(cl.CL_INVALID_VALUE, reason);
  }

  /** Checks a box, and fills in all three of its dimensions. */
  #locate(box: Box): { origin: number[]; size: number[] } {
    for (const name of ["origin", "size"] as const) {
      const given = box[name];
      if (given !== undefined && (!Array.isArray(given) || given.length !== this.size.length)) {
        throw invalid(`the box's ${name}`, `an array of ${this.size.length}`, given);
      }
    }
    const limits = [0, 1, 2].map((axis) => this.size[axis] ?? 1);
    const origin = limits.map((limit, axis) =>
      checkInteger(`origin[${axis}]`, box.origin?.[axis] ?? 0, 0, limit - 1),
    );
    const size = limits.map((limit, axis) => {
      const room = limit - origin[axis];
      return checkInteger(`size[${axis}]`, box.size?.[axis] ?? room, 1, room);
    });
    return { origin, size };
  }
}

interface Pixels {
  size: readonly number[];
  channels: ChannelOrder;
  type: ChannelType;
}

function elementCount(channels: ChannelOrder, size: readonly number[]): number {
  return size.reduce((count, length) => count * length, CHANNEL_ORDERS[channels].count);
}

function pixelBytes(data: unknown, { size, channels, type }: Pixels): Uint8Array {
  const { array } = CHANNEL_TYPES[type];
  if (!holdSameElements(arrayTypeOf(data), array)) {
    throw invalid(`the data of an image of type ${type}`, withArticle(array.name), data);
  }
  const pixels = data as TypedArray;
  const count = elementCount(channels, size);
  if (pixels.length === count) return bytesOf(pixels);
  const reason = `${size.join("x")} ${channels} pixels take ${count} elements, not ${pixels.length}`;
  throw new cl.ClError(cl.CL_INVALID_VALUE, reason);
}

function shapeOf(options: ImageOptions): Pixels & { kind: ImageType } {
  checkOptions(options, [
    "width",
    "height",
    "depth",
    "layers",
    "channels",
    "type",
    "data",
    "buffer",
  ]);
  const { channels = "rgba", type = "unorm8" } = options;
  choose("'channels'", channels, CHANNEL_ORDERS);
  choose("'type'", type, CHANNEL_TYPES);
  const size = (["width", "height", "depth", "layers"] as const)
    .filter((name) => name === "width" || options[name] !== undefined)
    .map((name) => checkInteger(`'${name}'`, options[name], 1));
  return { kind: kindOf(options), size, channels, type };
}

function kindOf({ height, depth, layers, buffer }: ImageOptions): ImageType {
  if (depth) {
    if (height && !layers) return "image3d_t";
    const reason = "an image with a depth needs a height, and cannot have layers";
    throw new cl.ClError(cl.CL_INVALID_IMAGE_DESCRIPTOR, reason);
  }
  if (height) return layers ? "image2d_array_t" : "image2d_t";
  if (layers) return "image1d_array_t";
  return buffer ? "image1d_buffer_t" : "image1d_t";
}

function createImage(
  context: Context,
  { width, height = 0, depth = 0, layers = 0, data, buffer }: ImageOptions,
  shape: Pixels & { kind: ImageType },
): cl.Handle {
  if (buffer !== undefined && !(buffer instanceof DeviceBuffer)) {
    throw invalid("'buffer'", "a buffer", buffer);
  }
  const format = {
    channelOrder: CHANNEL_ORDERS[shape.channels].code,
    channelType: CHANNEL_TYPES[shape.type].code,
  };
  const description = {
    type: OBJECT_TYPES[shape.kind],
    width,
    height,
    depth,
    arraySize: layers,
    rowPitch: 0,
    slicePitch: 0,
    mipLevels: 0,
    samples: 0,
    memObject: buffer?.handleIn(context, "'buffer'") ?? 0,
  };
  const bytes = data === undefined ? null : pixelBytes(data, shape);
  const flags = cl.CL_MEM_READ_WRITE | (bytes ? cl.CL_MEM_COPY_HOST_PTR : 0);
  return context.driver.createImage(context.handle, flags, format, description, bytes);
}
