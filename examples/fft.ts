/**
 * Finds the tones in a noisy signal with an FFT. Usage: fft.ts [PLATFORM]
 *
 * Its kernels are written to be read. For real work use weftcl/fft, as spectrogram.ts does.
 */
import { readFileSync } from "node:fs";
import { createContext } from "weftcl";
import { bestMilliseconds } from "./timing.js";

const SAMPLES = 2 ** 20;
const SAMPLE_RATE = 48_000;
const TONES = [440, 1250, 9000];
const MAX_ERROR = 1e-5;

const signal = Float32Array.from({ length: SAMPLES }, (_, index) => {
  const seconds = index / SAMPLE_RATE;
  const noise = 2 * Math.random() - 1;
  return TONES.reduce((sum, hertz) => sum + 0.1 * Math.sin(2 * Math.PI * hertz * seconds), noise);
});

using context = await createContext({ platform: process.argv[2] });
const program = await context.build(readFileSync(new URL("fft.cl", import.meta.url), "utf8"));
const join = program.kernel("join");
const untangle = program.kernel("untangle");

const points = SAMPLES / 2;
const input = context.createBuffer(signal);
const work = [0, 1].map(() => context.createBuffer(Float32Array, SAMPLES));
const output = context.createBuffer(Float32Array, 2 * (points + 1));

/** The queue runs commands in order, so only the last is awaited. */
async function transform(): Promise<void> {
  let from = input;
  for (let width = 1; width < points; width *= 2) {
    const to = from === work[0] ? work[1] : work[0];
    join.run({ from, to, width }, { global: points / 2 });
    from = to;
  }
  await untangle.run({ packed: from, spectrum: output, points }, { global: points + 1 });
}

const milliseconds = await bestMilliseconds(transform);
const spectrum = await output.read();
const peaks = strongestBins(TONES.length);
const hertz = peaks.map((bin) => ((bin * SAMPLE_RATE) / SAMPLES).toFixed(1));
const checked = [...peaks, 0, 1, 12_345, points / 2, 400_001, points - 1, points];
const error = Math.max(...checked.map(relativeError));

console.log(
  `FFT of ${SAMPLES} real samples on ${context.device.name} (${context.device.platform})`,
);
console.log(`  result  tones at ${hertz.join(", ")} Hz`);
console.log(`  check   ${checked.length} bins within ${error.toExponential(1)} of a direct DFT`);
console.log(`  speed   ${milliseconds.toFixed(1)} ms`);
if (!(error <= MAX_ERROR)) throw new Error(`the spectrum is off by more than ${MAX_ERROR}`);

function magnitude(bin: number): number {
  return Math.hypot(spectrum[2 * bin], spectrum[2 * bin + 1]);
}

function strongestBins(count: number): number[] {
  const isPeak = (bin: number): boolean =>
    magnitude(bin) > magnitude(bin - 1) && magnitude(bin) > magnitude(bin + 1);
  const peaks = Array.from({ length: points - 1 }, (_, index) => index + 1).filter(isPeak);
  const strongest = peaks.sort((a, b) => magnitude(b) - magnitude(a)).slice(0, count);
  return strongest.sort((a, b) => a - b);
}

/** Against the transform's definition in double precision, as a share of a typical bin or more. */
function relativeError(bin: number): number {
  let real = 0;
  let imaginary = 0;
  for (let index = 0; index < SAMPLES; index++) {
    const angle = (-2 * Math.PI * ((bin * index) % SAMPLES)) / SAMPLES;
    real += signal[index] * Math.cos(angle);
    imaginary += signal[index] * Math.sin(angle);
  }
  const scale = Math.max(Math.hypot(real, imaginary), Math.sqrt(SAMPLES));
  return Math.hypot(spectrum[2 * bin] - real, spectrum[2 * bin + 1] - imaginary) / scale;
}
