/** Pictures, and their PNG files. */
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";

export interface Picture {
  width: number;
  height: number;
  /** Red, green, blue and alpha of each pixel, row by row from the top. */
  data: Uint8Array;
}

/** Any kind of PNG arrives as 8-bit RGBA. */
export function readPng(path: string): Picture {
  const bytes = readFileSync(path);
  try {
    const { width, height, data } = PNG.sync.read(bytes);
    return { width, height, data };
  } catch (cause) {
    throw new Error(`${path} is not a PNG file, or is damaged`, { cause });
  }
}

export function writePng(path: string, { width, height, data }: Picture): void {
  const png = new PNG({ width, height });
  png.data.set(data);
  writeFileSync(path, PNG.sync.write(png));
}
