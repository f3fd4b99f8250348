/** PNG files as RGBA pixels. */
import { PNG } from "pngjs";
import { UsageError } from "./errors.js";

export interface Picture {
  width: number;
  height: number;
  /** Four channels to a pixel, of 8 bits, or of 16 where the file has that many. */
  pixels: Uint8Array | Uint16Array;
}

const MAX_PIXELS = 2 ** 28;

/** The signature and the start of the IHDR chunk, which comes first and holds these fields. */
const START = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR", "latin1");
const WIDTH_OFFSET = 16;
const HEIGHT_OFFSET = 20;
const DEPTH_OFFSET = 24;

/** `name` is for messages. */
export function decodePng(file: Buffer, name: string): Picture {
  if (file.length <= DEPTH_OFFSET || !file.subarray(0, START.length).equals(START)) {
    throw new UsageError(`${name} is not a PNG file`);
  }
  const width = file.readUInt32BE(WIDTH_OFFSET);
  const height = file.readUInt32BE(HEIGHT_OFFSET);
  if (width * height > MAX_PIXELS) {
    throw new UsageError(`${name} is ${width}x${height}, over the limit of ${MAX_PIXELS} pixels`);
  }
  try {
    const { data } = PNG.sync.read(file, { skipRescale: file[DEPTH_OFFSET] === 16 });
    return { width, height, pixels: data };
  } catch (error) {
    throw new UsageError(`${name} is damaged or cut short (${(error as Error).message})`);
  }
}

export function encodePng({ width, height, pixels }: Picture): Uint8Array {
  // pngjs reads 16-bit channels from the start of the underlying buffer, so that must be their own.
  const data = Buffer.from(
    new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength).slice().buffer,
  );
  const bitDepth = pixels instanceof Uint16Array ? 16 : 8;
  return PNG.sync.write({ width, height, data } as PNG, { bitDepth });
}
