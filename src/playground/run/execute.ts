/** Carries out a plan through the typed API, on whatever device the context has. */
import { bytesOf, SCALAR_ARRAYS, scalarWithin, viewAs } from "../../api/arrays.js";
import type {
  Argument,
  Context,
  DeviceBuffer,
  DeviceImage,
  ImageOptions,
  Kernel,
  TypedArray,
} from "../../index.js";
import { FieldError } from "../model/field-reader.js";
import { IMAGE_AXES } from "../model/kernel-info.js";
import type { MemoryPlan } from "../model/memory-plan.js";
import { product } from "../model/numbers.js";
import type { RunPlan } from "../model/plan.js";
import { firstContents } from "./fill.js";

export interface Job {
  source: string;
  options: string;
  check?: boolean;
  plan: RunPlan;
  /** RGBA bytes for each parameter that is filled with a picture, one pixel for each element. */
  pictures: Map<string, Uint8ClampedArray>;
}

/** The state of a run after some of its steps. */
export interface Frame {
  step: number;
  /** The kernel's own time: the mean of the steps so far, or for a single step the best of `tries`. */
  milliseconds: number;
  tries: number;
  /** Absent if the kernel was compiled within its first launch. */
  compileMilliseconds?: number;
  /** The bytes of each buffer and image, by name. */
  contents: Map<string, Uint8Array>;
}

interface Memory {
  object: DeviceBuffer | DeviceImage;
  firstData: TypedArray;
}

/** By the parameter's name. */
type Memories = Map<string, Memory>;

const FRAME_MILLISECONDS = 30;
const MAX_TRIES = 10;
const TRYING_MILLISECONDS = 150;

/** `show` gets a frame now and then, and one after the last step. The context needs `profiling`. */
export async function execute(
  context: Context,
  job: Job,
  show: (frame: Frame) => void,
): Promise<void> {
  const { plan, source, options } = job;
  const range = { global: plan.global, local: plan.local };
  const started = performance.now();
  const kernel = (await context.build(source, { options })).kernel(plan.kernel);
  checkLimits(context, kernel, plan);
  // Ahead of a launch, image formats are unknown, and code for all of them is slow to make and to run.
  const compilesAhead = !kernel.parameters.some(({ kind }) => kind === "image");
  if (compilesAhead) await kernel.compile(range);
  const compileMilliseconds = compilesAhead ? performance.now() - started : undefined;

  const { args, memories } = await createArguments(context, job);
  const launch = async (): Promise<number> =>
    (await kernel.run(args, range).profile()).milliseconds;
  if (plan.steps === 1 && !plan.usesPrintf && !job.check) {
    const timing = await bestTime(launch, memories);
    show({ step: 1, ...timing, compileMilliseconds, contents: await readAll(memories) });
    return;
  }

  let total = 0;
  let shownAt = performance.now();
  for (let step = 1; step <= plan.steps; step++) {
    if (step > 1) await copyBetweenSteps(plan, memories);
    total += await launch();
    if (step < plan.steps && performance.now() - shownAt < FRAME_MILLISECONDS) continue;
    const contents = await readAll(memories);
    show({ step, milliseconds: total / step, tries: 1, compileMilliseconds, contents });
    shownAt = performance.now();
  }
}

/** The device would refuse these too, but without saying which field to change. */
function checkLimits({ device }: Context, kernel: Kernel, { local = [], args }: RunPlan): void {
  if (product(local) > kernel.maxWorkGroupSize) {
    throw new FieldError("local", `A group has at most ${kernel.maxWorkGroupSize} work-items.`);
  }
  for (const [index, arg] of args.entries()) {
    if (arg.kind !== "local" || arg.value.localBytes <= device.localMemoryBytes) continue;
    const message = `That is ${arg.value.localBytes} bytes, and a group has ${device.localMemoryBytes}.`;
    throw new FieldError(`${kernel.parameters[index].name}.length`, message);
  }
}

/**
 * A first launch also starts threads, and runs code that the browser has yet to optimize. So a quick
 * one is repeated, each time on the first contents of its memory.
 */
async function bestTime(
  launch: () => Promise<number>,
  memories: Memories,
): Promise<Pick<Frame, "milliseconds" | "tries">> {
  const deadline = performance.now() + TRYING_MILLISECONDS;
  const times = [await launch()];
  while (times.length < MAX_TRIES && performance.now() < deadline) {
    for (const { object, firstData } of memories.values()) await object.write(firstData);
    times.push(await launch());
  }
  return { milliseconds: Math.min(...times), tries: times.length };
}

async function readAll(memories: Memories): Promise<Frame["contents"]> {
  const contents = new Map<string, Uint8Array>();
  for (const [name, { object }] of memories) contents.set(name, bytesOf(await object.read()));
  return contents;
}

async function createArguments(
  context: Context,
  job: Job,
): Promise<{ args: Argument[]; memories: Memories }> {
  const args: Argument[] = [];
  const memories: Memories = new Map();
  for (const arg of job.plan.args) {
    if (arg.kind === "memory") {
      const memory = createMemory(context, arg, await firstContents(context, job, arg));
      memories.set(arg.parameter.name, memory);
      args.push(memory.object);
    } else {
      args.push(arg.kind === "sampler" ? context.createSampler(arg.options) : arg.value);
    }
  }
  return { args, memories };
}

function createMemory(
  context: Context,
  { parameter, layout, image }: MemoryPlan,
  bytes: Uint8Array,
): Memory {
  const scalar =
    parameter.kind === "buffer" ? scalarWithin(parameter.element) : layout.components[0].scalar;
  const data = viewAs(SCALAR_ARRAYS[scalar ?? "uchar"], bytes);
  if (parameter.kind === "buffer" || !image)
    return { object: context.createBuffer(data), firstData: data };

  const size = IMAGE_AXES[parameter.image].map((axis, index) => [axis, image.size[index]]);
  const contents =
    parameter.image === "image1d_buffer_t" ? { buffer: context.createBuffer(data) } : { data };
  const options: ImageOptions = { ...Object.fromEntries(size), type: image.type, ...contents };
  return { object: context.createImage(options), firstData: data };
}

async function copyBetweenSteps({ args }: RunPlan, memories: Memories): Promise<void> {
  for (const arg of args) {
    if (arg.kind !== "memory" || arg.copyTo === undefined) continue;
    // The plan pairs a buffer with a buffer, and an image with an image.
    await memories
      .get(arg.parameter.name)
      ?.object.copyTo(memories.get(arg.copyTo)?.object as never);
  }
}
