/** Runs the stages of an expression. */
import type { Argument, DeviceBuffer } from "../../index.js";
import { buildGroupKernel } from "../group-kernel.js";
import type { Expression } from "./expression.js";
import { fuse, type Stage, stageSource } from "./fuse.js";
import { source as halvesSource } from "./halves.generated.js";
import type { Job } from "./job.js";
import { source as storeSource } from "./store.generated.js";

const GROUP_SIZE = 256;
/** Each operation rounds by itself, so a result does not depend on what was fused with it. */
const PRELUDE = `#pragma OPENCL FP_CONTRACT OFF\n${halvesSource}`;

/** A stage that is ready to run: the source of `element`, and the values of its `PARAMETERS`. */
export interface Elements {
  source: string;
  args: Argument[];
}

async function store(
  job: Job,
  elements: Elements,
  length: number,
  out: DeviceBuffer,
): Promise<void> {
  const source = elements.source + storeSource;
  const kernel = await buildGroupKernel(job.context, source, "store", GROUP_SIZE);
  await kernel.runItems(length, [length, out, ...elements.args]);
}

/** Runs all stages but the last, which is left for the caller to put in a kernel of its own. */
export async function prepare(job: Job, expression: Expression, length: number): Promise<Elements> {
  const stages = fuse(expression);
  const lastReader = new Map(stages.flatMap((stage) => stage.inputs.map((node) => [node, stage])));
  const computed = new Map<Expression, DeviceBuffer>();
  const argumentOf = (node: Expression): Argument => {
    if (node.kind === "constant") return node.value;
    return node.kind === "stored" ? job.bufferOf(node) : (computed.get(node) as DeviceBuffer);
  };
  const elementsOf = (stage: Stage): Elements => ({
    source: PRELUDE + stageSource(stage),
    args: [...stage.inputs, ...stage.spills].map(argumentOf),
  });

  const last = stages.pop() as Stage;
  for (const stage of stages) {
    const out = job.allocate(stage.result.type, length);
    computed.set(stage.result, out);
    for (const spill of stage.spills) computed.set(spill, job.allocate(spill.type, length));
    await store(job, elementsOf(stage), length, out);
    for (const input of stage.inputs) {
      if (lastReader.get(input) === stage) computed.get(input)?.release();
    }
  }
  return elementsOf(last);
}

/** `out` may be one of the expression's own buffers. */
export async function evaluateInto(
  job: Job,
  expression: Expression,
  out: DeviceBuffer,
): Promise<DeviceBuffer> {
  await store(job, await prepare(job, expression, out.length), out.length, out);
  return out;
}

/** A buffer to read the elements from: the expression's own, or else `spare` or a temporary. */
export async function inMemory(
  job: Job,
  expression: Expression,
  length: number,
  spare?: DeviceBuffer,
): Promise<DeviceBuffer> {
  if (expression.kind === "stored") return job.bufferOf(expression);
  return evaluateInto(job, expression, spare ?? job.allocate(expression.type, length));
}
