/**
 * Draws how a sound's frequencies change over time. With no file, it makes up a sound.
 * Usage: spectrogram.ts [SOUND.wav] [PICTURE.png] [PLATFORM]
 */
import { readFileSync } from "node:fs";
import { type Context, createContext } from "weftcl";
import { createFft } from "weftcl/fft";
import { type Box, type Color, drawScale, fillBox, type Scale } from "./support/axes.js";
import { type Picture, writePng } from "./support/png.js";
import { showProgress } from "./support/progress.js";
import { readWav, type Sound } from "./support/wav.js";

const FRAME = 1024;
/** A row for each bin below the highest frequency. */
const PLOT: Box = { left: 120, top: 24, width: 1024, height: FRAME / 2 };
const LEGEND: Box = { ...PLOT, left: PLOT.left + PLOT.width + 40, width: 20 };
const SIZE = { width: LEGEND.left + 130, height: PLOT.top + PLOT.height + 40 };
const DECIBELS: Scale = { from: -100, to: 0, unit: "dB" };
/** From quiet to loud. */
const COLORS: Color[] = [
  [0, 0, 8],
  [60, 15, 110],
  [180, 50, 110],
  [250, 140, 40],
  [255, 250, 190],
];
/** The device gets about this many frames at a time, however long the sound is. */
const BATCH_FRAMES = 2048;

try {
  await main(...process.argv.slice(2));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}

async function main(source?: string, path = "spectrogram.png", platform?: string): Promise<void> {
  if (!/\.png$/i.test(path)) throw new Error(`the picture's name must end in .png, unlike ${path}`);
  const sound = source ? readWav(source) : synthesize();
  using context = await createContext({ platform });
  const started = performance.now();
  const levels = await analyze(context, sound);
  const seconds = (performance.now() - started) / 1000;
  if (levels.some(Number.isNaN)) throw new Error(`${source} has samples that are not numbers`);
  writePng(path, draw(levels, sound));

  const { length, rate, channels } = sound;
  console.log(
    `${(length / rate).toFixed(2)} s of sound, ${channels} x ${rate} Hz, on ${context.device.name}`,
  );
  console.log(`  result  ${path}`);
  console.log(`  peak    ${describePeak(levels, sound)}`);
  console.log(`  speed   ${seconds.toFixed(1)} s`);
}

/** Gives the level of each bin, column by column. Frames overlap by half or more. */
async function analyze(context: Context, sound: Sound): Promise<Float32Array> {
  const { length, channels } = sound;
  const framesPerColumn = Math.ceil(length / (PLOT.width * (FRAME / 2)));
  const hop = length / (PLOT.width * framesPerColumn);
  const spectraPerColumn = framesPerColumn * channels;
  let columns = PLOT.width;
  while (columns > 1 && columns * spectraPerColumn > BATCH_FRAMES) columns /= 2;

  const source = readFileSync(new URL("spectrogram.cl", import.meta.url), "utf8");
  const program = await context.build(source, { options: `-D FRAME=${FRAME}` });
  const batch = columns * spectraPerColumn;
  using fft = await createFft(context, { shape: FRAME, batch, real: true });
  using frames = context.createBuffer(Float32Array, fft.signalLength);
  using spectra = context.createBuffer(Float32Array, fft.spectrumLength);

  const levels = new Float32Array(PLOT.width * PLOT.height);
  const report = showProgress("spectrogram", PLOT.width);
  for (let column = 0; column < PLOT.width; column += columns) {
    const starts = Int32Array.from({ length: columns * framesPerColumn }, (_, frame) =>
      Math.floor((column * framesPerColumn + frame + 0.5) * hop - FRAME / 2),
    );
    const first = Math.max(0, starts[0]);
    const end = Math.min(length, starts[starts.length - 1] + FRAME);
    const samples = sound.samples(first, end);
    const part = levels.subarray(column * PLOT.height, (column + columns) * PLOT.height);
    const cut = [samples, end - first, starts.map((start) => start - first), frames];
    await Promise.all([
      program.kernel("cut_frames").run(cut, { global: [FRAME, channels, starts.length] }),
      fft.forward(frames, { into: spectra }),
      program
        .kernel("measure")
        .run([spectra, spectraPerColumn, part], { global: [PLOT.height, columns] }),
    ]);
    report(column + columns);
  }
  return levels;
}

function describePeak(levels: Float32Array, { length, rate }: Sound): string {
  const peak = levels.reduce((most, level) => Math.max(most, level));
  if (peak === -Infinity) return "none, the sound is silent";
  const at = levels.indexOf(peak);
  const hertz = ((at % PLOT.height) * rate) / FRAME;
  const time = ((Math.floor(at / PLOT.height) + 0.5) / PLOT.width) * (length / rate);
  return `${peak.toFixed(1)} dB at ${hertz.toFixed(0)} Hz, after ${time.toFixed(2)} s`;
}

function draw(levels: Float32Array, { length, rate }: Sound): Picture {
  const picture = { ...SIZE, data: new Uint8Array(4 * SIZE.width * SIZE.height).fill(255) };
  const bottom = PLOT.top + PLOT.height - 1;
  for (const [at, level] of levels.entries()) {
    const left = PLOT.left + Math.floor(at / PLOT.height);
    const top = bottom - (at % PLOT.height);
    const share = (level - DECIBELS.from) / (DECIBELS.to - DECIBELS.from);
    fillBox(picture, { left, top, width: 1, height: 1 }, colorAt(share));
  }
  for (let row = 0; row < LEGEND.height; row++) {
    fillBox(picture, { ...LEGEND, top: bottom - row, height: 1 }, colorAt(row / LEGEND.height));
  }
  drawScale(picture, PLOT, "bottom", timeScale(length / rate));
  drawScale(picture, PLOT, "left", { from: 0, to: rate / 2000, unit: "kHz" });
  drawScale(picture, LEGEND, "right", DECIBELS);
  return picture;
}

function timeScale(seconds: number): Scale {
  if (seconds < 1) return { from: 0, to: 1000 * seconds, unit: "ms" };
  return seconds < 300
    ? { from: 0, to: seconds, unit: "s" }
    : { from: 0, to: seconds / 60, unit: "min" };
}

function colorAt(share: number): Color {
  const position = Math.min(Math.max(share, 0), 1) * (COLORS.length - 1);
  const below = Math.min(Math.floor(position), COLORS.length - 2);
  return COLORS[below].map(
    (low, part) => low + (position - below) * (COLORS[below + 1][part] - low),
  );
}

/** A plucked scale with its overtones, under a rising sweep and a warbling whistle. */
function synthesize(): Sound {
  const [rate, seconds] = [16_000, 8];
  const semitones = [0, 2, 4, 5, 7, 9, 11, 12];
  const sine = (turns: number): number => Math.sin(2 * Math.PI * turns);
  const all = Float32Array.from({ length: rate * seconds }, (_, index) => {
    const time = index / rate;
    const sinceNote = time % 1;
    const hertz = 262 * 2 ** (semitones[Math.floor(time)] / 12);
    let sum =
      0.05 * sine(500 * time + 400 * time ** 2) + 0.02 * sine(7000 * time + 20 * sine(2 * time));
    for (let overtone = 1; overtone <= 8; overtone++) {
      const strength = (0.5 / overtone ** 2) * Math.exp(-(4 + overtone) * sinceNote);
      sum += strength * sine(overtone * hertz * sinceNote);
    }
    return sum;
  });
  return {
    rate,
    channels: 1,
    length: all.length,
    samples: (start, end) => all.subarray(start, end),
  };
}
