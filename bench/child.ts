/**
 * The benchmark's child process. It does the job in its first argument, and leaves `result.json`
 * and any outputs in the current folder. Drivers write what they like to the standard streams.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { createContext, listDevices } from "../src/index.js";
import { loadArrays, saveArray } from "./arrays.js";
import { type Measurement, type Method, measure } from "./measure.js";
import { measurePairs, type Pairing } from "./pairs.js";
import type { Workload } from "./workload.js";

export interface DeviceChoice {
  platform?: string;
  type: "cpu" | "gpu";
}

export interface FoundDevice {
  platform: string;
  name: string;
  driverVersion: string;
  computeUnits: number;
}

export interface MeasureJob extends DeviceChoice {
  workload: Workload;
  inputFolder: string;
  method: Method;
}

interface PairJob extends MeasureJob {
  /** The workload as SPIR-V. */
  modulePath: string;
}

export type Job =
  | ({ kind: "list" } & DeviceChoice)
  | ({ kind: "measure" } & MeasureJob)
  | ({ kind: "pair" } & PairJob);

async function list({ platform, type }: DeviceChoice): Promise<FoundDevice[]> {
  if (platform === undefined) return listDevices({ type });
  // Unlike an empty list, this says why there is no device.
  return [(await createContext({ platform, device: type })).device];
}

async function time(job: MeasureJob): Promise<Measurement> {
  const { workload } = job;
  const initial = loadArrays(job.inputFolder, workload, Object.keys(workload.buffers));
  using context = await createContext({ platform: job.platform, device: job.type });
  const { measurement, outputs } = await measure(context, workload, initial, job.method);
  for (const [name, array] of Object.entries(outputs)) saveArray(".", name, array);
  return measurement;
}

async function timePairs(job: PairJob): Promise<Pairing> {
  const { workload } = job;
  const initial = loadArrays(job.inputFolder, workload, Object.keys(workload.buffers));
  using context = await createContext({ platform: job.platform, device: job.type });
  return await measurePairs(context, workload, readFileSync(job.modulePath), initial, job.method);
}

function perform(job: Job): Promise<unknown> {
  if (job.kind === "list") return list(job);
  return job.kind === "pair" ? timePairs(job) : time(job);
}

const job: Job = JSON.parse(process.argv[2]);
try {
  const value = await perform(job);
  writeFileSync("result.json", JSON.stringify({ value }));
} catch (error) {
  writeFileSync("result.json", JSON.stringify({ failure: (error as Error).message }));
}
