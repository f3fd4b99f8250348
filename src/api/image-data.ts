/** A canvas's `ImageData`: bytes of red, green, blue and alpha, row by row. */

/** What an `ImageData` has, for programs whose types know no browser. */
export interface CanvasPixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray;
}

/** `ImageData` itself, where a program's types have it. */
export type ImageDataLike = typeof globalThis extends { ImageData: { prototype: infer Type } }
  ? Type
  : CanvasPixels;

/** Goes by name, so that it serves other realms. */
export function isImageData(value: unknown): value is CanvasPixels {
  return Object.prototype.toString.call(value) === "[object ImageData]";
}

/** Node has no `ImageData`, and gets a plain object with its fields. */
export function createImageData(width: number, height: number): CanvasPixels {
  if (typeof ImageData === "function") return new ImageData(width, height);
  return { width, height, data: new Uint8ClampedArray(4 * width * height) };
}
