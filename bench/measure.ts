/** Times one workload on one device, through the typed API, in the process that calls it. */
import { readFileSync } from "node:fs";
import type { Argument, Context, DeviceBuffer, DeviceImage, SamplerOptions } from "../src/index.js";
import { difference, implausibility } from "./arrays.js";
import { median } from "./statistics.js";
import {
  type ArgumentSpec,
  type Arrays,
  type BufferSpec,
  type NumberArray,
  outputNames,
  type Workload,
} from "./workload.js";

/** Times are in seconds. */
export interface Measurement {
  /** One repetition, from its first enqueue to its end. */
  steady: number;
  /** From source text to the end of the first repetition, less the steady time. */
  cold: number;
  /** The same in a second process, which has the caches that the first one left. */
  warm?: number;
  samples: number[];
  /** The process's peak memory, less the buffers and the benchmark's own copies of them. */
  extraBytes: number;
}

/** At least this many repetitions, and for at least this long. */
interface Effort {
  count: number;
  seconds: number;
}

const METHODS = {
  full: { warmUp: { count: 2, seconds: 0.25 }, timed: { count: 5, seconds: 0.5 }, pick: median },
  quick: {
    warmUp: { count: 1, seconds: 0 },
    timed: { count: 3, seconds: 0.2 },
    pick: (samples: number[]) => Math.min(...samples),
  },
};

export type Method = keyof typeof METHODS;

export async function measure(
  context: Context,
  workload: Workload,
  initial: Arrays,
  method: Method,
): Promise<{ measurement: Measurement; outputs: Arrays }> {
  const { warmUp, timed, pick } = METHODS[method];
  const bench = new Bench(context, workload, initial);
  const firstTime = await bench.buildAndRun();
  const firstOutputs = await bench.readOutputs();
  await bench.sample(warmUp);
  const samples = await bench.sample(timed);
  const extraBytes = peakBytes() - 2 * totalBytes(initial) - totalBytes(firstOutputs);
  const outputs = await bench.readOutputs();

  const problem = implausibility(outputs, initial);
  if (problem) throw new Error(problem);
  const drift = difference(firstOutputs, outputs, workload.tolerance);
  if (drift) throw new Error(`the first repetition disagrees with the last: ${drift}`);
  const steady = pick(samples);
  return { measurement: { steady, cold: firstTime - steady, samples, extraBytes }, outputs };
}

export class Bench {
  private readonly memory: Record<string, DeviceBuffer | DeviceImage> = {};
  private readonly launches: (() => unknown)[] = [];

  /** Given a `lender`, it has no buffers of its own. */
  constructor(
    private readonly context: Context,
    private readonly workload: Workload,
    private readonly initial: Arrays,
    lender?: Bench,
  ) {
    for (const [name, spec] of Object.entries(workload.buffers)) {
      this.memory[name] = lender?.memory[name] ?? this.allocate(spec, initial[name]);
    }
  }

  async buildAndRun(): Promise<number> {
    const start = now();
    await this.build();
    await this.run(1);
    return now() - start;
  }

  async build(source: string | Uint8Array = this.workload.source): Promise<void> {
    const program = await this.context.build(source, { options: this.workload.options });
    for (const launch of this.workload.launches) {
      const kernel = program.kernel(launch.kernel);
      const args = launch.args.map((spec) => this.argument(spec));
      const range = { global: launch.global, local: launch.local ?? undefined };
      this.launches.push(() => kernel.run(args, range));
    }
  }

  async sample({ count, seconds }: Effort): Promise<number[]> {
    const times: number[] = [];
    const deadline = now() + seconds;
    while (times.length < count || now() < deadline) times.push(await this.timeOnce());
    return times;
  }

  /** One repetition, on restored buffers. */
  async timeOnce(): Promise<number> {
    for (const [name, { role }] of Object.entries(this.workload.buffers)) {
      if (role !== "input") await this.memory[name].write(this.initial[name]);
    }
    const start = now();
    await this.run(1);
    return now() - start;
  }

  async readOutputs(): Promise<Arrays> {
    const outputs: Arrays = {};
    for (const name of outputNames(this.workload)) {
      outputs[name] = (await this.memory[name].read()) as NumberArray;
    }
    return outputs;
  }

  /** Enqueues them all before it waits. */
  async run(repetitions: number): Promise<void> {
    for (let turn = 0; turn < repetitions * this.workload.repeat; turn++) {
      for (const launch of this.launches) launch();
    }
    await this.context.queue.finish();
  }

  private allocate({ image }: BufferSpec, data: NumberArray): DeviceBuffer | DeviceImage {
    if (!image) return this.context.createBuffer(data);
    const [width, height] = image;
    return data instanceof Float32Array
      ? this.context.createImage({ width, height, type: "float", data })
      : this.context.createImage({ width, height, data: data as Uint8Array });
  }

  private argument(spec: ArgumentSpec): Argument {
    if ("buffer" in spec) return this.memory[spec.buffer];
    if ("local" in spec) return { localBytes: spec.local };
    if (!("sampler" in spec)) return Object.values(spec)[0];
    const addressing = spec.sampler.addressing.replaceAll("_", "-") as SamplerOptions["addressing"];
    return this.context.createSampler({ ...spec.sampler, addressing });
  }
}

function now(): number {
  return performance.now() / 1000;
}

function totalBytes(arrays: Arrays): number {
  return Object.values(arrays).reduce((sum, array) => sum + array.byteLength, 0);
}

/** On Linux `maxRSS` starts from the parent's figure, so the kernel's own record is read. */
function peakBytes(): number {
  if (process.platform !== "linux") return 1024 * process.resourceUsage().maxRSS;
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
}
