/** Filters: a scan of each chunk's count says where its chosen values go. */
import type { DeviceBuffer } from "../../index.js";
import { defines } from "../group-kernel.js";
import { TYPES } from "./element-types.js";
import { inMemory } from "./evaluate.js";
import { type Expression, operation, stored } from "./expression.js";
import { source as filterSource } from "./filter.generated.js";
import type { Job } from "./job.js";
import { reduceChunks } from "./reduce.js";
import { buildScanning, type ScanKind, scan } from "./scan.js";

const COUNTING: ScanKind = { type: TYPES.int, operator: "sum", exclusive: false };

/** Gives nothing if no value is chosen. */
export async function filter(
  job: Job,
  values: Expression,
  mask: Expression,
  length: number,
): Promise<DeviceBuffer | undefined> {
  const flags = await inMemory(job, mask, length);
  const ones = operation(TYPES.int, "a != 0", stored(mask.type, flags));
  const ends = await reduceChunks(job, ones, length, "sum");
  await scan(job, COUNTING, ends, ends);
  const [count] = await ends.read({ offset: ends.length - 1 });
  if (count === 0) return undefined;

  const source = defines({ VALUE: values.type.name }) + filterSource;
  const kernel = await buildScanning(job, COUNTING, source, "compact");
  const input = await inMemory(job, values, length);
  const out = job.allocate(values.type, Number(count));
  await kernel.runGroups(ends.length, [length, input, flags, ends, out]);
  return out;
}
