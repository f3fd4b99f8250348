/** Image arguments: `FILE.png`, `FILE.npy` or `zeros:WIDTHxHEIGHT`, each with an optional `:TYPE`. */
import { SCALAR_ARRAYS, scalarOf, viewAs } from "../api/arrays.js";
import { CHANNEL_TYPES, type ChannelOrder, type ChannelType } from "../api/image-formats.js";
import type { ImageType } from "../compiler/signature.js";
import type { ArrayType, Context, ImageOptions } from "../index.js";
import { UsageError } from "./errors.js";
import { readBytes } from "./files.js";
import { DTYPES, type Dtype, decodeNpy, dtypeOf, elementCount } from "./npy.js";
import { isNpyPath, type Operand } from "./operands.js";
import { decodePng } from "./png.js";

interface Pixels {
  /** The width first. */
  size: number[];
  /** As an array has it: the width last, or before the channels. */
  shape: number[];
  channels: ChannelOrder;
  type: ChannelType;
  data?: ImageOptions["data"];
}

const AXES: Record<ImageType, ("width" | "height" | "depth" | "layers")[]> = {
  image1d_t: ["width"],
  image1d_buffer_t: ["width"],
  image1d_array_t: ["width", "layers"],
  image2d_t: ["width", "height"],
  image2d_array_t: ["width", "height", "layers"],
  image3d_t: ["width", "height", "depth"],
};

const ORDERS_BY_COUNT: Record<number, ChannelOrder> = { 1: "r", 2: "rg", 4: "rgba" };

const DEFAULT_TYPES: Partial<Record<Dtype, ChannelType>> = {
  uint8: "unorm8",
  uint16: "unorm16",
  uint32: "uint32",
  int8: "int8",
  int16: "int16",
  int32: "int32",
  float16: "half",
  float32: "float",
};

export async function parseImage(
  context: Context,
  { image: kind, typeName }: { image: ImageType; typeName: string },
  text: string,
): Promise<Operand> {
  const suffix = text.slice(text.lastIndexOf(":") + 1);
  const chosenType = Object.hasOwn(CHANNEL_TYPES, suffix) ? (suffix as ChannelType) : undefined;
  const axes = AXES[kind];
  const pixels = readPixels(chosenType ? text.slice(0, -suffix.length - 1) : text, axes);
  const image = typeName.includes("_depth_") ? asDepths(pixels) : pixels;
  const { size, shape, channels, data } = image;
  const type = chosenType ?? image.type;

  const { array } = CHANNEL_TYPES[type];
  const sizes = Object.fromEntries(axes.map((axis, index) => [axis, size[index]]));
  const buffer =
    kind === "image1d_buffer_t"
      ? context.createBuffer(array as ArrayType, elementCount(shape))
      : undefined;
  const memory = context.createImage({ width: size[0], ...sizes, channels, type, buffer });
  await (data ? memory.write(data) : memory.fill([0, 0, 0, 0]));
  const dtype = type === "half" ? "float16" : dtypeOf(scalarOf(array));
  return { argument: memory, contents: { memory, dtype, shape } };
}

function asDepths(pixels: Pixels): Pixels {
  const { size, data, channels } = pixels;
  if (!data) return { size, shape: size.toReversed(), channels: "depth", type: "float" };
  if (channels !== "r") throw new UsageError("a depth image has one channel");
  return { ...pixels, channels: "depth" };
}

function readPixels(text: string, axes: string[]): Pixels {
  if (isNpyPath(text)) return readNpyPixels(text, axes);
  if (/\.png$/i.test(text)) {
    if (axes.join() !== "width,height") throw new UsageError("a PNG file suits only an image2d_t");
    const { width, height, pixels } = decodePng(readBytes(text), text);
    const type = pixels instanceof Uint16Array ? "unorm16" : "unorm8";
    return {
      size: [width, height],
      shape: [height, width, 4],
      channels: "rgba",
      type,
      data: pixels,
    };
  }
  const size = /^zeros:(\d+(?:x\d+)*)$/.exec(text)?.[1].split("x").map(Number);
  if (size?.length === axes.length) {
    return { size, shape: [...size.toReversed(), 4], channels: "rgba", type: "unorm8" };
  }
  const zeros = `zeros:${axes.map((axis) => axis.toUpperCase()).join("x")}`;
  throw new UsageError(`expected a .png file, a .npy file or ${zeros}, not '${text}'`);
}

function readNpyPixels(path: string, axes: string[]): Pixels {
  const { dtype, shape, bytes } = decodeNpy(readBytes(path), path);
  const type = DEFAULT_TYPES[dtype];
  if (!type) throw new UsageError(`${path} holds ${dtype}, which an image cannot`);
  const channels = ORDERS_BY_COUNT[shape[axes.length] ?? 1];
  if (shape.length < axes.length || shape.length > axes.length + 1 || !channels) {
    const wanted = `(${axes.toReversed().join(", ")}), or that with 1, 2 or 4 channels`;
    throw new UsageError(`${path} has the shape (${shape.join(", ")}), not ${wanted}`);
  }
  const data = viewAs(SCALAR_ARRAYS[DTYPES[dtype].scalar], bytes) as Pixels["data"];
  return { size: shape.slice(0, axes.length).reverse(), shape, channels, type, data };
}
