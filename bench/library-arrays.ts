/**
 * Times `weftcl/array` beside plain JavaScript on typed arrays, and `weftcl/random`.
 * Usage: npx tsx bench/library-arrays.ts [PLATFORM] [cpu|gpu]
 */
import { createContext, type TypedArray } from "../src/index.js";
import { type DeviceArray, toDevice } from "../src/lib/array/index.js";
import { MersenneTwister, Philox } from "../src/lib/random/index.js";
import { median } from "./statistics.js";

const LENGTH = 2 ** 24;
const BYTES = 4 * LENGTH;
const ROUNDS = 15;
/** Long enough for a kernel to get its better code, and likewise for a JavaScript loop. */
const WARM_UP_MILLISECONDS = 300;

type Run = () => unknown;

async function timeOnce(run: Run): Promise<number> {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

/** The median of each. They take turns, so that a slow spell of the machine hits all alike. */
async function time(runs: Run[], rounds: number): Promise<number[]> {
  for (const run of runs) {
    for (let spent = 0; spent < WARM_UP_MILLISECONDS; ) spent += await timeOnce(run);
  }
  const times = runs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of runs.entries()) times[index].push(await timeOnce(run));
  }
  return times.map(median);
}

function sumFloats(values: Float32Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

function scanFloats(values: Float32Array, out: Float32Array): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    total += values[i];
    out[i] = total;
  }
}

function scanIntegers(values: Int32Array, out: Int32Array): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    total = (total + values[i]) | 0;
    out[i] = total;
  }
}

function check(found: TypedArray | number[], expected: ArrayLike<number>, tolerance = 0): void {
  for (let i = 0; i < expected.length; i++) {
    if (Math.abs(Number(found[i]) - expected[i]) <= tolerance * Math.abs(expected[i])) continue;
    throw new Error(`result ${i} is ${found[i]}, not ${expected[i]}`);
  }
}

/** `floor` is the time of a kernel that does nothing but move `bytes`. */
function report(name: string, plain: number, [ours, floor]: number[], bytes = 0): void {
  const times = `${ours.toFixed(2)} ms, JavaScript ${plain.toFixed(1)} ms`;
  const rate = (bytes / floor / 1e6).toFixed(1);
  const share = floor ? `, ${((100 * floor) / ours).toFixed(0)}% of ${rate} GB/s` : "";
  console.log(`${name.padEnd(28)}${times}: ${(plain / ours).toFixed(1)} times${share}`);
}

const floats = new Float32Array(LENGTH).map(Math.random);
const integers = new Int32Array(floats.buffer);
const [floatTotals, integerTotals] = [new Float32Array(LENGTH), new Int32Array(LENGTH)];
const sorted = floats.slice();

// Before any context, so that nothing of a device's can slow the plain loops.
const [plainSum, plainFloatScan, plainIntegerScan, plainAllocatingScan] = await time(
  [
    () => sumFloats(floats),
    () => scanFloats(floats, floatTotals),
    () => scanIntegers(integers, integerTotals),
    () => scanIntegers(integers, new Int32Array(LENGTH)),
  ],
  ROUNDS,
);
const plainSort = await timeOnce(() => sorted.sort());

const [platform, device] = process.argv.slice(2) as [string?, ("cpu" | "gpu")?];
using context = await createContext({ platform, device });
console.log(`${LENGTH} values on ${context.device.name} (${context.device.platform})`);
const x = toDevice(context, floats);
const n = toDevice(context, integers);
const into = context.createBuffer(Float32Array, LENGTH);
const intoIntegers = into.as(Int32Array);

const floors = await context.build(`
  kernel void read_all(global const float *in, global float *out) {
    if (in[get_global_id(0)] < 0) *out = 0;
  }
  kernel void copy_all(global const float *in, global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
  }`);
const readAll: Run = () => floors.kernel("read_all").run([x.buffer, into], { global: LENGTH });
const copyAll: Run = () => floors.kernel("copy_all").run([x.buffer, into], { global: LENGTH });
const discard = async (result: Promise<DeviceArray>): Promise<void> => (await result).release();

report("sum of floats", plainSum, await time([() => x.sum(), readAll], ROUNDS), BYTES);
check([await x.sum()], [sumFloats(floats)], 1e-6);

const floatScan = await time([() => x.scan({ into }), copyAll], ROUNDS);
report("scan of floats", plainFloatScan, floatScan, 2 * BYTES);
check(await (await x.scan({ into })).read(), floatTotals, 1e-5);

const integerScan = await time([() => n.scan({ into: intoIntegers }), copyAll], ROUNDS);
report("scan of integers", plainIntegerScan, integerScan, 2 * BYTES);
check(await (await n.scan({ into: intoIntegers })).read(), integerTotals);
report(
  "the same, to new memory",
  plainAllocatingScan,
  await time([() => discard(n.scan())], ROUNDS),
);

report("sort of floats", plainSort, await time([() => discard(x.sort())], 3));
check(await (await x.sort()).read(), sorted);

for (const generator of [new Philox(context), new MersenneTwister(context)]) {
  const times = await time([() => generator.uniform(into), () => generator.normal(into)], 5);
  const [uniform, normal] = times.map((milliseconds) => (LENGTH / milliseconds / 1e3).toFixed(0));
  console.log(`${generator.constructor.name}: ${uniform} uniform, ${normal} normal floats per µs`);
}
const jump: Run = () => new MersenneTwister(context, { stream: 1 }).words(new Uint32Array(1));
const split: Run = async () => (await MersenneTwister.createStates(context, 1024)).release();
const [jumping, splitting] = (await time([jump, split], 3)).map((time) => time.toFixed(0));
console.log(`A jump of 2^128 words: ${jumping} ms. The states of 1024 streams: ${splitting} ms`);
