/** Command queues. */
import { canBlock } from "#host";
import * as cl from "../driver/index.js";
import type { TypedArray } from "./arrays.js";
import { DeviceBuffer } from "./buffer.js";
import { checkOptions, invalid } from "./checks.js";
import { Command } from "./command.js";
import type { Context } from "./context.js";
import { Device } from "./device.js";
import { ClEvent } from "./event.js";
import { ContextResource, type ResourceKind } from "./resource.js";

export interface QueueOptions {
  /** One of the context's devices. The default is its first. */
  device?: Device;
  /** Commands wait only for the events that they come `after`, and for barriers. */
  outOfOrder?: boolean;
  /** Events keep their times for `profile()`. */
  profiling?: boolean;
  /** A command runs on the calling thread, and has ended when its call returns. */
  immediate?: boolean;
}

export interface CommandOptions {
  /** The default is the context's own queue, which runs commands in the order of their calls. */
  queue?: Queue;
  /** The command starts when these have completed. If one fails, it fails without running. */
  after?: ClEvent<unknown> | readonly ClEvent<unknown>[];
  /** Skips the command, or stops a running launch. It fails with the signal's reason. */
  signal?: AbortSignal;
}

type OwnCommandOptions = Omit<CommandOptions, "queue">;

type ArraysOf<Buffers> = {
  [Index in keyof Buffers]: Buffers[Index] extends DeviceBuffer<infer Data> ? Data : never;
};

const QUEUE: ResourceKind = {
  noun: "queue",
  staleCode: cl.CL_INVALID_COMMAND_QUEUE,
  free: (driver, handle) => driver.releaseCommandQueue(handle),
};
const OWN_COMMAND_OPTIONS = ["after", "signal"];

export class Queue extends ContextResource {
  readonly device: Device;
  readonly outOfOrder: boolean;
  readonly profiling: boolean;
  readonly #pending = new Set<ClEvent<unknown>>();

  /** @internal */
  static create(context: Context, options: QueueOptions): Queue {
    checkOptions(options, ["device", "outOfOrder", "profiling", "immediate"]);
    const { device = context.device, outOfOrder, profiling, immediate } = options;
    if (!(device instanceof Device)) throw invalid("'device'", "a device", device);
    if (device.home !== context.device.home) {
      throw new cl.ClError(cl.CL_INVALID_DEVICE, "the device is not one of the context's");
    }
    if (immediate && !canBlock) {
      const reason = "a browser cannot block, so it has no immediate queues; await the commands";
      throw new cl.ClError(cl.CL_INVALID_QUEUE_PROPERTIES, reason);
    }
    // A sum, since the last flag is bit 31 and `|` would make it a sign.
    const flags =
      (outOfOrder ? cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) +
      (profiling ? cl.CL_QUEUE_PROFILING_ENABLE : 0) +
      (immediate ? cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL : 0);
    const handle = context.driver.createCommandQueue(context.handle, device.handle, flags);
    return new Queue(context, handle, { ...options, device });
  }

  private constructor(
    context: Context,
    handle: number,
    options: QueueOptions & { device: Device },
  ) {
    super(QUEUE, context, handle);
    this.device = options.device;
    this.outOfOrder = Boolean(options.outOfOrder);
    this.profiling = Boolean(options.profiling);
  }

  /** Waits for all commands so far. Rejects if one that nothing awaits fails meanwhile. */
  async finish(): Promise<void> {
    const ends = await Promise.allSettled([...this.#pending].map((event) => event.adopt()));
    const failed = ends.find((end) => end.status === "rejected");
    if (failed) throw failed.reason;
  }

  /** An event for the end of those that it comes `after`, or else of all commands so far. */
  marker(options: OwnCommandOptions = {}): ClEvent {
    return this.submit(options, OWN_COMMAND_OPTIONS, (command) => command.idleStep());
  }

  /** A marker that also holds back all later commands of an out-of-order queue. */
  barrier(options: OwnCommandOptions = {}): ClEvent {
    return this.submit(options, OWN_COMMAND_OPTIONS, (command) =>
      command.mainStep((queue, waitList) =>
        this.driver.enqueueBarrierWithWaitList(queue, waitList, true),
      ),
    );
  }

  /**
   * Runs a function in its turn, as a native kernel, on the contents of these buffers. On WeftCL's
   * own devices it may be an async function.
   */
  runNative<const Buffers extends readonly DeviceBuffer[]>(
    buffers: Buffers,
    kernel: (...arrays: ArraysOf<Buffers>) => unknown,
    options: OwnCommandOptions = {},
  ): ClEvent {
    return this.submit(options, OWN_COMMAND_OPTIONS, (command) => {
      if (!Array.isArray(buffers)) throw invalid("the buffers", "an array", buffers);
      if (typeof kernel !== "function") throw invalid("a native kernel", "a function", kernel);
      for (const [index, buffer] of buffers.entries()) {
        if (!(buffer instanceof DeviceBuffer)) throw invalid(`item ${index}`, "a buffer", buffer);
        buffer.handleIn(this.context, `buffer ${index}`);
      }
      enqueueNative(command, buffers, kernel as (...arrays: TypedArray[]) => unknown);
    });
  }

  /**
   * Enqueues the steps that `enqueue` adds, whose result the event will give. A refusal rejects it.
   * @internal
   */
  submit<Result>(
    options: CommandOptions,
    known: readonly string[],
    enqueue: (command: Command) => Result,
  ): ClEvent<Result> {
    const command = new Command(this);
    let event: ClEvent<Result>;
    let ended: Promise<void>;
    try {
      checkOptions(options, known);
      command.applyOptions(options);
      const result = enqueue(command);
      event = new ClEvent(this.driver, command.lastStep, command.main);
      if (command.reportAtOnce(event, result)) return event;
      ended = command.report(event, result);
    } catch (error) {
      event = new ClEvent(this.driver, 0);
      event.reject(error);
      ended = command.abandon();
    }
    this.#pending.add(event);
    ended.then(() => this.#pending.delete(event));
    return event;
  }
}

/** The buffers are mapped around the kernel, since JavaScript has no use for their addresses. */
function enqueueNative(
  command: Command,
  buffers: readonly DeviceBuffer[],
  kernel: (...arrays: TypedArray[]) => unknown,
): void {
  const { driver } = command.queue;
  const mappings = buffers.map((buffer) => buffer.mapIn(command, "read-write"));
  // Another vendor's driver can neither wait for a promise nor be told of a failure.
  const isOwnDriver = driver.extras !== undefined;
  const fail = (error: unknown): void => {
    command.hostFailure ??= { error };
    if (isOwnDriver) throw error;
  };
  const run = (): void | Promise<void> => {
    try {
      const result = kernel(...mappings.map((mapping) => mapping.array));
      if (!(result instanceof Promise)) return;
      if (!isOwnDriver) {
        fail(new cl.ClError(cl.CL_INVALID_OPERATION, "this driver cannot await a native kernel"));
      }
      return result.then(() => {}, fail);
    } catch (error) {
      fail(error);
    }
  };
  command.mainStep((queue, waitList) =>
    driver.enqueueNativeKernel(queue, run, null, 0, [], [], waitList, true),
  );
  for (const mapping of mappings) mapping.unmapIn(command);
}
