/**
 * The benchmark's child process. It does the job in its first argument, and leaves `result.json`
 * and any outputs in the current folder. Drivers write what they like to the standard streams.
 */
import { writeFileSync } from "node:fs";
import { createContext, listDevices } from "../src/index.js";
import { loadArrays, saveArray } from "./arrays.js";
import { type Measurement, type Method, measure } from "./measure.js";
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

export type Job = ({ kind: "list" } & DeviceChoice) | ({ kind: "measure" } & MeasureJob);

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

const job: Job = JSON.parse(process.argv[2]);
try {
  const value = await (job.kind === "list" ? list(job) : time(job));
  writeFileSync("result.json", JSON.stringify({ value }));
} catch (error) {
  writeFileSync("result.json", JSON.stringify({ failure: (error as Error).message }));
}
