/** Times `weftcl/fft` beside fft.js, clFFT and FFTW, in one process. See docs/fft.md. */
import { mkdirSync } from "node:fs";
import { Command } from "commander";
import { createContext } from "weftcl";
import { median } from "../statistics.js";
import { CASES, type Case, type Library, type Prepared, type Reals, randomInput } from "./cases.js";
import { openClFft } from "./clfft.js";
import { openFftw } from "./fftw.js";
import { fftJs, openWeftCl } from "./javascript.js";

const WISDOM_FOLDER = "node_modules/.cache/fft-bench";
const ROUNDS = 5;
const SAMPLE_MILLISECONDS = 20;
/** Long enough for V8 and WeftCL to optimize the code, unless WeftCL's cache is empty. */
const DEFAULT_WARM_UP_SECONDS = 2;
const MAX_DISAGREEMENT = 1e-5;

const options = new Command("bench:fft")
  .option("--only <NAMES...>", `of ${CASES.map(({ name }) => name).join(" ")}`)
  .option("--warm-up <SECONDS>", "for WeftCL, on each case", Number, DEFAULT_WARM_UP_SECONDS)
  .parse()
  .opts<{ only?: string[]; warmUp: number }>();
const cases = options.only?.map(caseNamed) ?? CASES;

mkdirSync(WISDOM_FOLDER, { recursive: true });
using context = await createContext();
const clFft = openClFft();
const threads = context.device.computeUnits;
const libraries: Record<string, Library> = {
  WeftCL: openWeftCl(context, "queued"),
  awaited: openWeftCl(context, "awaited"),
  arrays: openWeftCl(context, "arrays"),
  "fft.js": fftJs,
  clFFT: clFft.library,
  "FFTW 1": openFftw(1, WISDOM_FOLDER),
  "FFTW all": openFftw(threads, WISDOM_FOLDER),
};

console.log(`WeftCL on ${context.device.name}, ${threads} threads; clFFT on ${clFft.deviceName}`);
console.log("Times are in µs. Only 'arrays' includes copies. A ratio is the time over WeftCL's.");
printRow(["", ...Object.keys(libraries), "x fft.js", "x clFFT", "x FFTW"]);
for (const item of cases) {
  const times = await measure(item);
  const fftw = Math.min(times["FFTW 1"], times["FFTW all"]);
  const ratios = [times["fft.js"], times.clFFT, fftw].map((time) => time / times.WeftCL);
  const cells = Object.keys(libraries).map((name) => format(1000 * times[name], 1));
  printRow([item.name, ...cells, ...ratios.map((ratio) => format(ratio, 2))]);
}
clFft.close();

function caseNamed(name: string): Case {
  const item = CASES.find((candidate) => candidate.name === name);
  if (!item) throw new Error(`--only names '${name}', which is no case`);
  return item;
}

function format(value: number, digits: number): string {
  return Number.isNaN(value) ? "-" : value.toFixed(digits);
}

function printRow(cells: string[]): void {
  console.log(cells.map((cell) => cell.padStart(10)).join(""));
}

/** Milliseconds for one transform, of each library that has it. Libraries take turns. */
async function measure(item: Case): Promise<Record<string, number>> {
  const input = randomInput(item);
  const entries: { name: string; plan: Prepared; count: number; samples: number[] }[] = [];
  let expected: Reals | undefined;
  for (const [name, library] of Object.entries(libraries)) {
    const plan = await prepare(name, library, item, input);
    if (!plan) continue;
    const count = await warmUp(plan, name === "WeftCL" ? 1000 * options.warmUp : 0);
    const result = await plan.result();
    expected ??= result;
    if (!agrees(result, expected)) console.log(`${item.name}: ${name} disagrees with WeftCL`);
    entries.push({ name, plan, count, samples: [] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { plan, count, samples } of entries) samples.push((await time(plan, count)) / count);
  }
  for (const { plan } of entries) plan.release();
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)]));
}

/** clFFT refuses some lengths, and some drivers cannot build its kernels. */
async function prepare(
  name: string,
  library: Library,
  item: Case,
  input: Reals,
): Promise<Prepared | undefined> {
  try {
    return await library(item, input);
  } catch (error) {
    if (name !== "clFFT") throw error;
    console.error(`${item.name}: ${(error as Error).message}`);
  }
}

async function time(plan: Prepared, count: number): Promise<number> {
  const start = performance.now();
  await plan.repeat(count);
  return performance.now() - start;
}

/** Gives how many transforms make a sample. */
async function warmUp(plan: Prepared, milliseconds: number): Promise<number> {
  await plan.repeat(1);
  const end = performance.now() + milliseconds;
  let count = 1;
  for (;;) {
    if ((await time(plan, count)) < SAMPLE_MILLISECONDS) count *= 2;
    else if (performance.now() >= end) return count;
  }
}

function agrees(actual: Reals, expected: Reals): boolean {
  let error = 0;
  let total = 0;
  for (let at = 0; at < expected.length; at++) {
    error += (actual[at] - expected[at]) ** 2;
    total += expected[at] ** 2;
  }
  return Math.sqrt(error / total) <= MAX_DISAGREEMENT;
}
