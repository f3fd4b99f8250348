/** Reductions: each round leaves one total for each chunk, until one is left. */
import type { DeviceBuffer } from "../../index.js";
import { buildGroupKernel } from "../group-kernel.js";
import { prepare } from "./evaluate.js";
import { type Expression, stored } from "./expression.js";
import type { Job } from "./job.js";
import { CHUNK, type Operator, operatorSource } from "./operators.js";
import { source as reduceSource } from "./reduce.generated.js";

/** On a CPU one thread runs the group, and reads in order if the group is one set of lanes. */
const CPU_GROUP_SIZE = 32;
const GPU_GROUP_SIZE = 128;

export async function reduceChunks(
  job: Job,
  expression: Expression,
  length: number,
  operator: Operator,
): Promise<DeviceBuffer> {
  const elements = await prepare(job, expression, length);
  const source = elements.source + operatorSource(operator, expression.type) + reduceSource;
  const groupSize = job.isOnCpu ? CPU_GROUP_SIZE : GPU_GROUP_SIZE;
  const kernel = await buildGroupKernel(job.context, source, "reduce", groupSize);
  const totals = job.allocate(expression.type, Math.ceil(length / CHUNK));
  await kernel.runGroups(totals.length, [length, totals, ...elements.args]);
  return totals;
}

export async function reduce(
  job: Job,
  expression: Expression,
  length: number,
  operator: Operator,
): Promise<number | bigint> {
  let totals = await reduceChunks(job, expression, length, operator);
  while (totals.length > 1) {
    totals = await reduceChunks(job, stored(expression.type, totals), totals.length, operator);
  }
  return (await totals.read())[0];
}
