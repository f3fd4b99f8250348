/** Scans: the chunks' totals are found and scanned, and then each chunk from its start. */
import type { DeviceBuffer } from "../../index.js";
import { buildGroupKernel, defines, type GroupKernel } from "../group-kernel.js";
import type { ElementType } from "./element-types.js";
import { stored } from "./expression.js";
import type { Job } from "./job.js";
import { CHUNK, type Operator, operatorSource } from "./operators.js";
import { reduceChunks } from "./reduce.js";
import { source as scanSource } from "./scan.generated.js";
import { source as scanGroupSource } from "./scan-group.generated.js";

/** A CPU's thread does best to walk through a chunk alone. */
const CPU_GROUP_SIZE = 1;
const GPU_GROUP_SIZE = 128;

export interface ScanKind {
  type: ElementType;
  operator: Operator;
  exclusive: boolean;
}

/** Builds a kernel that calls `scan_group`. */
export function buildScanning(
  job: Job,
  { type, operator, exclusive }: ScanKind,
  source: string,
  name: string,
): Promise<GroupKernel> {
  const macros = defines({ T: type.name, EXCLUSIVE: Number(exclusive) });
  const whole = macros + operatorSource(operator, type) + scanGroupSource + source;
  return buildGroupKernel(job.context, whole, name, job.isOnCpu ? CPU_GROUP_SIZE : GPU_GROUP_SIZE);
}

/** `out` may be `input`. */
export async function scan(
  job: Job,
  kind: ScanKind,
  input: DeviceBuffer,
  out: DeviceBuffer,
): Promise<DeviceBuffer> {
  const { length } = input;
  let starts: DeviceBuffer | null = null;
  if (length > CHUNK) {
    starts = await reduceChunks(job, stored(kind.type, input), length, kind.operator);
    await scan(job, { ...kind, exclusive: true }, starts, starts);
  }
  const kernel = await buildScanning(job, kind, scanSource, "scan");
  await kernel.runGroups(Math.ceil(length / CHUNK), [length, input, starts, out]);
  return out;
}
