import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import wavefile from "wavefile";
import { readPng } from "../../examples/support/png.js";
import { readWav } from "../../examples/support/wav.js";
import { repository, workspace } from "../cli/support.js";

const { path } = workspace({});

function save(bytes: Uint8Array) {
  writeFileSync(path("a sound.wav"), bytes);
  return path("a sound.wav");
}

function wav(depth: string, samples: ArrayLike<number>, channels = 1, container = "RIFF") {
  const file = new wavefile.WaveFile();
  file.fromScratch(channels, 8000, depth, samples, { container });
  return file;
}

function allSamples(bytes: Uint8Array) {
  const sound = readWav(save(bytes));
  return [...sound.samples(0, sound.length)];
}

test.each([
  ["8", [0, 128, 192], "RIFF"],
  ["16", [-(2 ** 15), 0, 2 ** 14], "RIFX"],
  ["24", [-(2 ** 23), 0, 2 ** 22], "RIFF"],
  ["32", [-(2 ** 31), 0, 2 ** 30], "RIFF"],
  ["32f", [-1, 0, 0.5], "RIFF"],
  ["64", [-1, 0, 0.5], "RIFF"],
])("samples of depth %s are read to scale, without padding", (depth, samples, container) => {
  expect(allSamples(wav(depth, samples, 1, container).toBuffer())).toEqual([-1, 0, 0.5]);
});

test("an extensible file's floats are read as floats", () => {
  const file = wav("32f", [-1, 0, 0.5]);
  const subformat = [3, 0x100000, 0xaa000080, 0x719b3800];
  const extension = { cbSize: 22, validBitsPerSample: 32, dwChannelMask: 4, subformat };
  Object.assign(file.fmt, { chunkSize: 40, audioFormat: 0xfffe, ...extension });
  expect(allSamples(file.toBuffer())).toEqual([-1, 0, 0.5]);
});

test("a chunk of odd size is skipped, and a file that was cut off keeps its whole samples", () => {
  const bytes = wav("16", [2 ** 14, 0, 1, 1], 2).toBuffer();
  const odd = Buffer.from("note\x03\0\0\0abc\0", "latin1");
  expect(allSamples(Buffer.concat([bytes.subarray(0, 36), odd, bytes.subarray(36, -1)]))).toEqual([
    0.5, 0,
  ]);
});

test("other files are refused", () => {
  expect(() => readWav(save(Buffer.from("ID3 and more")))).toThrow("is not a WAV file");
  expect(() => readWav(save(wav("8m", [1, 2]).toBuffer()))).toThrow("8-bit samples in encoding 7");
  expect(() => readWav(save(wav("16", []).toBuffer()))).toThrow("holds no samples");
});

test("a tone is drawn at its time and frequency, though its channels cancel", () => {
  const samples = Float32Array.from({ length: 2 * 16_000 }, (_, at) =>
    at < 16_000 ? 0 : (at % 2 ? -0.5 : 0.5) * Math.sin((2 * Math.PI * 1000 * (at >> 1)) / 8000),
  );
  const line = ["examples/spectrogram.ts", save(wav("32f", samples, 2).toBuffer()), path("a.png")];
  const tsx = join(repository, "node_modules/.bin/tsx");
  const { stdout } = spawnSync(tsx, line, { cwd: repository, encoding: "utf8" });
  expect(stdout).toMatch(/-6\.0 dB at 1000 Hz, after 1\.\d\d s/);

  const { width, data } = readPng(path("a.png"));
  const red = (seconds: number, hertz: number) =>
    data[4 * ((535 - (512 * hertz) / 4000) * width + 120 + 512 * seconds)];
  expect([red(0.5, 1000), red(1.5, 1000), red(1.5, 2000)]).toEqual([0, 253, 0]);
});
