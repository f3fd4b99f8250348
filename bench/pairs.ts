/**
 * Times a workload from source and as SPIR-V in one process. A machine's speed drifts over seconds,
 * so the two take turns, repetition by repetition, and they use the same buffers.
 */
import { MAX_QUICK_BACKLOG } from "../src/devices/tiered-code.js";
import type { Context } from "../src/index.js";
import { difference, implausibility } from "./arrays.js";
import { Bench, type Method } from "./measure.js";
import type { Arrays, Workload } from "./workload.js";

/** The seconds of two repetitions in a row. */
export interface Pair {
  source: number;
  spirv: number;
}

export interface Pairing {
  pairs: Pair[];
  hasSameBits: boolean;
}

/** At least this many pairs, and for at least this long. */
const EFFORTS = { full: { count: 20, seconds: 0.5 }, quick: { count: 6, seconds: 0 } };

/** Launches that far back in a queue wait for the full-effort code, which all later ones then get. */
const WARM_UP_REPETITIONS = MAX_QUICK_BACKLOG + 1;

function areSameBits(first: Arrays, second: Arrays): boolean {
  const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
    Buffer.from(buffer, byteOffset, byteLength);
  return Object.keys(first).every((name) => bytesOf(first[name]).equals(bytesOf(second[name])));
}

export async function measurePairs(
  context: Context,
  workload: Workload,
  module: Uint8Array,
  initial: Arrays,
  method: Method,
): Promise<Pairing> {
  const source = new Bench(context, workload, initial);
  const spirv = new Bench(context, workload, initial, source);
  await source.build();
  await spirv.build(module);
  const outputs: Arrays[] = [];
  for (const bench of [source, spirv]) {
    await bench.run(WARM_UP_REPETITIONS);
    await bench.timeOnce();
    outputs.push(await bench.readOutputs());
  }
  const [expected, actual] = outputs;
  const hasSameBits = areSameBits(actual, expected);
  const problem =
    implausibility(actual, initial) ??
    (hasSameBits ? undefined : difference(actual, expected, workload.tolerance));
  if (problem) throw new Error(problem);

  const { count, seconds } = EFFORTS[method];
  const deadline = performance.now() + 1000 * seconds;
  const pairs: Pair[] = [];
  while (pairs.length < count || performance.now() < deadline) {
    // Each goes first in every other pair.
    pairs.push({ source: await source.timeOnce(), spirv: await spirv.timeOnce() });
    pairs.push({ spirv: await spirv.timeOnce(), source: await source.timeOnce() });
  }
  return { pairs, hasSameBits };
}
