/**
 * Takes the noise out of a photo and keeps its edges. With no photo, it makes up a noisy scene, and
 * writes that above the result.
 * Usage: photo-filter.ts [PHOTO.png] [RESULT.png] [STRENGTH]
 */
import { readFileSync } from "node:fs";
import { type Context, createContext } from "weftcl";
import { arange, toDevice } from "weftcl/array";
import { Philox } from "weftcl/random";
import { type Picture, readPng, writePng } from "./support/png.js";
import { showProgress } from "./support/progress.js";

/** Each pass finds less noise, and so can tell finer edges from it. */
const PASS_STRENGTHS = [1, 0.35];
const BAND_ROWS = 64;
const SCENE_NOISE = 18;

try {
  await main(...process.argv.slice(2));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

async function main(source?: string, path = "filtered.png", strength = "40"): Promise<void> {
  if (!/\.png$/i.test(path)) throw new Error(`the result's name must end in .png, unlike ${path}`);
  const colorSigma = Number(strength);
  if (!(colorSigma >= 1 && colorSigma <= 255)) {
    throw new Error(`the strength must be from 1 to 255 levels of colour, not ${strength}`);
  }
  using context = await createContext();
  const original = source ? readPng(source) : drawScene(960, 480);
  const photo = source ? original : await addNoise(context, original);

  const started = performance.now();
  const result = await filter(context, photo, colorSigma);
  const seconds = ((performance.now() - started) / 1000).toFixed(2);
  console.log(
    `Filtered ${photo.width} x ${photo.height} in ${seconds} s on ${context.device.name}`,
  );

  if (source) {
    writePng(path, result);
  } else {
    const before = await difference(context, photo, original);
    const after = await difference(context, result, original);
    console.log(`The error fell from ${before.toFixed(1)} to ${after.toFixed(1)} levels of colour`);
    const data = Buffer.concat([photo.data, result.data]);
    writePng(path, { width: photo.width, height: 2 * photo.height, data });
  }
  console.log(`Wrote ${path}`);
}

async function filter(context: Context, photo: Picture, colorSigma: number): Promise<Picture> {
  const source = readFileSync(new URL("photo-filter.cl", import.meta.url), "utf8");
  const bilateral = (await context.build(source)).kernel("bilateral");
  const { width, height, data } = photo;
  const report = showProgress("Filtering", PASS_STRENGTHS.length * height);
  let from = context.createBuffer(data);
  let to = context.createBuffer(Uint8Array, data.length);
  for (const [pass, share] of PASS_STRENGTHS.entries()) {
    for (let top = 0; top < height; top += BAND_ROWS) {
      const rows = Math.min(BAND_ROWS, height - top);
      await bilateral.run(
        { in: from, out: to, width, height, color_sigma: share * colorSigma },
        { global: [width, rows], offset: [0, top] },
      );
      report(pass * height + top + rows);
    }
    [from, to] = [to, from];
  }
  return { width, height, data: await from.read() };
}

async function addNoise(context: Context, picture: Picture): Promise<Picture> {
  const { length } = picture.data;
  using noise = toDevice(context, await new Philox(context).normal(new Float32Array(length)));
  using clean = toDevice(context, picture.data);
  const isColor = arange(context, Int32Array, length).and(3).lt(3);
  const noisy = noise.mul(SCENE_NOISE).add(clean.cast(Float32Array)).round().cast(Uint8Array);
  return { ...picture, data: await noisy.where(isColor, clean).read() };
}

/** The root mean square over the three colours. */
async function difference(context: Context, first: Picture, second: Picture): Promise<number> {
  using a = toDevice(context, first.data);
  using b = toDevice(context, second.data);
  const errors = a.cast(Float32Array).sub(b.cast(Float32Array));
  return Math.sqrt((await errors.mul(errors).sum()) / (3 * first.width * first.height));
}

/** A sunset behind hills, and a fence whose thin rails a plain blur would lose. */
function drawScene(width: number, height: number): Picture {
  const colorAt = (x: number, y: number): number[] => {
    const isPost = x % 48 < 6 && y > 390 && y < 460;
    if (isPost || Math.abs(y - 408) < 2 || Math.abs(y - 436) < 2) return [235, 228, 210];
    if (y > 340 + 28 * Math.sin(x / 130)) return [40, 125 - (y - 310) / 4, 55];
    if (y > 180 + Math.abs((x % 380) - 190) * 0.6 + 9 * Math.sin(x / 23)) return [72, 58, 112];
    if (Math.hypot(x - 740, y - 190) < 70) return [250, 235, 130];
    return [70 + 0.55 * y, 125 + 0.05 * y, 215 - 0.35 * y];
  };
  const data = new Uint8Array(4 * width * height).fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data.set(colorAt(x, y), 4 * (y * width + x));
  }
  return { width, height, data };
}
