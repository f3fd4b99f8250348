/** The pixels for arguments that are filled with a picture: the built-in one, or the user's file. */
import { type Layout, MAX_PICTURE_SIDE } from "../model/elements.js";
import { FieldError } from "../model/field-reader.js";
import type { RunPlan } from "../model/plan.js";
import { drawLandscape, LANDSCAPE } from "./landscape.js";

/** By the key of the field that chose them. They never leave the browser, and a reload forgets them. */
const files = new Map<string, File>();

export function choosePicture(key: string, file: File): void {
  files.set(key, file);
}

export async function picturesFor({ args }: RunPlan): Promise<Map<string, Uint8ClampedArray>> {
  const pictures = new Map<string, Uint8ClampedArray>();
  for (const arg of args) {
    if (arg.kind !== "memory" || arg.fill.kind !== "picture") continue;
    const { name } = arg.parameter;
    const bitmap = arg.fill.isUsers ? await decode(`${name}.file`) : undefined;
    pictures.set(name, paint(name, arg.layout, bitmap));
    bitmap?.close();
  }
  return pictures;
}

async function decode(key: string): Promise<ImageBitmap> {
  const file = files.get(key);
  if (!file) throw new FieldError(key, "Choose a file.");
  return createImageBitmap(file).catch(() => {
    throw new FieldError(key, `${file.name} is not a picture that this browser can read.`);
  });
}

/** The picture keeps its proportions, and is cropped to cover the argument. */
function paint(name: string, { width, length }: Layout, bitmap?: ImageBitmap): Uint8ClampedArray {
  const height = Math.ceil(length / width);
  if (Math.max(width, height) > MAX_PICTURE_SIDE) {
    throw new FieldError(`${name}.fill`, `A picture's sides go up to ${MAX_PICTURE_SIDE} pixels.`);
  }
  const pen = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  const source = bitmap ?? LANDSCAPE;
  const scale = Math.max(width / source.width, height / source.height);
  pen.translate((width - scale * source.width) / 2, (height - scale * source.height) / 2);
  pen.scale(scale, scale);
  pen.imageSmoothingQuality = "high";
  if (bitmap) pen.drawImage(bitmap, 0, 0);
  else drawLandscape(pen);
  return pen.getImageData(0, 0, width, height).data;
}
