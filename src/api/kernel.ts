/** Kernels, and their launches. */
import type { KernelSignature } from "../compiler/signature.js";
import type { Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import {
  type Arguments,
  type Binding,
  bindArguments,
  describeArguments,
  type LentArray,
} from "./arguments.js";
import { checkOptions } from "./checks.js";
import type { Command } from "./command.js";
import type { Context } from "./context.js";
import type { ClEvent } from "./event.js";
import { readSize } from "./info.js";
import type { Parameter } from "./parameters.js";
import type { CommandOptions } from "./queue.js";
import { checkRange, RANGE_OPTIONS, type Range, toNdRange } from "./range.js";

export type LaunchOptions = Range & CommandOptions;

/** Holds no arguments between calls, so any number of callers can share it. */
export class Kernel<Args = Arguments> {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly #context: Context;
  readonly #object: { readonly handle: Handle };
  readonly #descriptions: readonly string[];
  readonly #requiredLocalSize?: number[];
  /** The indices of its `queue_t` arguments, if it needs a device queue at all. */
  readonly #queueIndices?: number[];

  /** @internal */
  constructor(
    context: Context,
    object: { readonly handle: Handle },
    name: string,
    parameters: readonly Parameter[],
    signature?: KernelSignature,
  ) {
    this.name = name;
    this.parameters = parameters;
    this.#context = context;
    this.#object = object;
    this.#descriptions = describeArguments(name, parameters);
    const queues = signature?.args.flatMap(({ kind }, index) => (kind === "queue" ? index : []));
    if (signature?.enqueues || queues?.length) this.#queueIndices = queues;
    const required = this.#info(cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (readSize(required) !== 0) {
      this.#requiredLocalSize = [0, 1, 2].map((dimension) => readSize(required, dimension));
    }
  }

  /** The most work-items that one of its groups can have on the context's first device. */
  get maxWorkGroupSize(): number {
    return readSize(this.#info(cl.CL_KERNEL_WORK_GROUP_SIZE));
  }

  /**
   * Launches the kernel. A typed array is copied in, and unless its pointer is `const` or
   * `constant`, copied back before the event completes.
   */
  run(args: Args, options: LaunchOptions): ClEvent {
    const context = this.#context;
    return context.submit(options, RANGE_OPTIONS, (command) => {
      const kernel = this.#object.handle;
      const bindings = bindArguments(context, this, this.#descriptions, args);
      const { global, local, offset } = checkRange(options, this.#requiredLocalSize);
      if (this.#queueIndices) bindQueues(command, bindings, this.#queueIndices);
      const standIns = createStandIns(command, bindings);
      for (const [index, binding] of bindings.entries()) {
        setArgument(context, kernel, index, binding, standIns);
      }
      // Before OpenCL 2.1 an empty range is an error.
      if (global.includes(0)) return command.idleStep();
      command.mainStep((queue, waitList) =>
        context.driver.enqueueNDRangeKernel(
          queue,
          kernel,
          global.length,
          offset,
          global,
          local,
          waitList,
          true,
        ),
      );
      copyBack(command, standIns);
    });
  }

  /**
   * Makes machine code now, so that the first launch need not: the best code for this range, or
   * without one, code for any. Other vendors' drivers offer no such step, and are left alone.
   */
  async compile(range?: Range): Promise<void> {
    const { driver, devices } = this.#context;
    const kernel = this.#object.handle;
    if (range !== undefined) checkOptions(range, RANGE_OPTIONS);
    const ndRange = range && toNdRange(checkRange(range, this.#requiredLocalSize));
    for (const device of devices) await driver.extras?.precompile(kernel, device.handle, ndRange);
  }

  #info(name: number): Uint8Array {
    const { driver, device } = this.#context;
    return driver.getKernelWorkGroupInfo(this.#object.handle, device.handle, name);
  }
}

function bindQueues({ queue }: Command, bindings: Binding[], indices: number[]): void {
  const handle = queue.context.deviceQueues.handleFor(queue.device);
  for (const index of indices) bindings.splice(index, 0, { kind: "object", handle });
}

/** The buffers that take the place of a launch's arrays. */
type StandIns = Map<LentArray, Handle>;

/** Room for one element of any built-in type, since a buffer cannot be empty. */
const EMPTY_ARRAY_BYTES = 128;

function createStandIns(command: Command, bindings: Binding[]): StandIns {
  const standIns: StandIns = new Map();
  for (const binding of bindings) {
    if (binding.kind !== "array" || standIns.has(binding.array)) continue;
    standIns.set(binding.array, createStandIn(command, binding.array.bytes));
  }
  return standIns;
}

function createStandIn(command: Command, bytes: Uint8Array): Handle {
  const { driver, context } = command.queue;
  const awaitsWrite = context.arrayWrites.orderAfter(command, bytes);
  const copiesNow = !awaitsWrite && bytes.length > 0;
  const flags = cl.CL_MEM_READ_WRITE | (copiesNow ? cl.CL_MEM_COPY_HOST_PTR : 0);
  const size = bytes.length || EMPTY_ARRAY_BYTES;
  const buffer = driver.createBuffer(context.handle, flags, size, copiesNow ? bytes : null);
  command.atEnd(() => driver.releaseMemObject(buffer));
  if (awaitsWrite) {
    command.step((queue, waitList) =>
      driver.enqueueWriteBuffer(queue, buffer, 0, size, bytes, waitList, true),
    );
  }
  return buffer;
}

function copyBack(command: Command, standIns: StandIns): void {
  const { driver, context } = command.queue;
  for (const [{ bytes, writable }, buffer] of standIns) {
    if (!writable || bytes.length === 0) continue;
    command.step((queue, waitList) =>
      driver.enqueueReadBuffer(queue, buffer, 0, bytes.length, bytes, waitList, true),
    );
    context.arrayWrites.add(command, bytes);
  }
}

/** A driver copies an argument at once. New arrays took a tenth of a small FFT's launch. */
const handleHalves = new Uint32Array(2);
const handleBytes = new Uint8Array(handleHalves.buffer);

function setArgument(
  { driver }: Context,
  kernel: Handle,
  index: number,
  binding: Binding,
  standIns: StandIns,
): void {
  if (binding.kind === "local") {
    driver.setKernelArg(kernel, index, binding.size, null);
  } else if (binding.kind === "bytes") {
    driver.setKernelArg(kernel, index, binding.bytes.length, binding.bytes);
  } else {
    const handle = (binding.kind === "object" ? binding.handle : standIns.get(binding.array)) ?? 0;
    handleHalves[0] = handle;
    handleHalves[1] = handle / 2 ** 32;
    driver.setKernelArg(kernel, index, handleBytes.length, handleBytes);
  }
}
