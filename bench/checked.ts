/**
 * Checked mode against Oclgrind with race detection, on the workloads at sizes that Oclgrind can
 * finish. A time is that of one repetition, without the build: Oclgrind's first, and the median of
 * WeftCL's after a warm-up. A finding or a disagreement is a failure.
 *
 *   npx tsx bench/checked.ts [WORKLOAD...]
 */
import { fileURLToPath } from "node:url";
import { createContext } from "../src/index.js";
import { difference } from "./arrays.js";
import { Bench } from "./measure.js";
import { geometricMean, median } from "./statistics.js";
import { type Arrays, initialContents, loadWorkload, type Workload } from "./workload.js";

const FOLDER = fileURLToPath(new URL("workloads", import.meta.url));

/** The numbers of each workload's description that are replaced, and by what. */
const SMALL: Record<string, Record<number, number>> = {
  blackscholes: { 4194304: 8192 },
  convolve: { 1280: 64, 720: 16, 3686400: 4096 },
  fft: { 524288: 4096, 131072: 1024 },
  histogram: { 8388608: 32768, 65536: 2048 },
  mandelbrot: { 896: 32, 672: 24, 602112: 768, [3 / 896]: 3 / 32 },
  mt19937: { 2560: 64, 5120000: 12800, 2000: 200 },
  nbody: { 16384: 512, 4096: 128 },
  reduce: { 4194304: 8192, 2097152: 4096, 8192: 16, 4096: 256, 16: 1 },
  resample: { 800: 100, 450: 56, 1440000: 22400, 1280: 128, 720: 64, 3686400: 32768 },
  scan: { 2097152: 4096, 1048576: 2048, 4096: 8, 2048: 256, 8: 1 },
  sgemm_naive: { 400: 32, 160000: 1024 },
  sgemm_tiled: { 416: 32, 173056: 1024 },
  sha256: { 1572864: 2048, 393216: 512, 49152: 64 },
  spmv: { 500001: 2049, 7994489: 65536, 500000: 2048, 500096: 2048 },
  transpose: { 4000: 128, 2000: 128, 8000000: 16384 },
  triad: { 16777216: 32768 },
};
/** As many as the small transform has passes. No other workload has more. */
const MAX_LAUNCHES = 11;

function smallWorkload(name: string): Workload {
  const workload: Workload = JSON.parse(
    JSON.stringify(loadWorkload(FOLDER, name, "cpu")),
    (_key, value) => (typeof value === "number" ? (SMALL[name][value] ?? value) : value),
  );
  const launches = workload.launches.slice(0, MAX_LAUNCHES).map((launch) => ({
    ...launch,
    global: launch.global.map((extent, d) => Math.max(extent, launch.local?.[d] ?? 1)),
  }));
  return { ...workload, launches };
}

async function compare(workload: Workload): Promise<number> {
  const initial: Arrays = Object.fromEntries(
    Object.entries(workload.buffers).map(([name, spec]) => [name, initialContents(spec)]),
  );
  using ours = await createContext({ check: true });
  using theirs = await createContext({ platform: "oclgrind" });
  const [checked, peer] = [ours, theirs].map((context) => new Bench(context, workload, initial));
  const firstTime = await checked.buildAndRun();
  await checked.sample({ count: 2, seconds: 0.25 });
  const time = median(await checked.sample({ count: 5, seconds: 0.05 }));
  await peer.build();
  const [peerTime] = await peer.sample({ count: 1, seconds: 0 });

  const outputs = await checked.readOutputs();
  const problem =
    ours.findings[0]?.report ?? difference(await peer.readOutputs(), outputs, workload.tolerance);
  if (problem) process.exitCode = 1;
  const times = [firstTime, time, peerTime].map((each) => (1000 * each).toFixed(2).padStart(12));
  const ratio = (peerTime / time).toFixed(0).padStart(8);
  console.log(workload.name.padEnd(14) + times.join("") + ratio, problem ?? "");
  return peerTime / time;
}

process.env.OCL_ICD_VENDORS ??= "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
process.env.OCLGRIND_DATA_RACES = "1";
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SMALL);
const unknown = names.find((name) => !Object.hasOwn(SMALL, name));
if (unknown) throw new Error(`no workload is named '${unknown}'`);

console.log("milliseconds    with build     checked    Oclgrind   ratio");
const ratios: number[] = [];
for (const name of names) ratios.push(await compare(smallWorkload(name)));
console.log(`geometric mean: ${geometricMean(ratios).toFixed(0)} times as fast`);
