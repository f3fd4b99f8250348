/** Command-queues. Commands go to the device as soon as they can, so there is nothing to flush. */

import type { Handle, List, Properties } from "../api-types.js";
import { checkFlags, invalidValue, readProperties } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import type { ClDevice } from "../device.js";
import { createDeviceQueue, DeviceQueue } from "../enqueue/device-queue.js";
import { ClError } from "../error.js";
import { handles, type InfoTable, int32, int64 } from "../info.js";
import { Command, NO_WORK, type Order } from "./command.js";
import { ClEvent } from "./event.js";
import { InOrder, type Ordering, OutOfOrder } from "./ordering.js";
import type { Scheduler } from "./scheduler.js";

const HOST_QUEUE_FLAGS =
  cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE +
  cl.CL_QUEUE_PROFILING_ENABLE +
  cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;

const DEVICE_QUEUE_FLAGS = cl.CL_QUEUE_ON_DEVICE | cl.CL_QUEUE_ON_DEVICE_DEFAULT;

const NO_EVENTS: readonly ClEvent[] = [];

export class Queue extends ContextObject {
  static readonly noun = "command-queue";
  static readonly invalidCode = cl.CL_INVALID_COMMAND_QUEUE;

  readonly scheduler: Scheduler;
  /**
   * The failure of a command that has no event. Unless something tells of it, the application
   * reads results that were never computed. So the next event to end takes it, or else `finish`.
   */
  unreportedFailure: ClError | undefined = undefined;

  constructor(
    context: Context,
    readonly device: ClDevice,
    public ordering: Ordering,
    public flags: number,
    readonly properties: readonly number[],
  ) {
    super(context);
    this.scheduler = context.platform.scheduler;
    device.hold();
  }

  get isProfiled(): boolean {
    return (this.flags & cl.CL_QUEUE_PROFILING_ENABLE) !== 0;
  }

  get runsOnCallingThread(): boolean {
    return (this.flags & cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL) !== 0;
  }

  resolveWaitList(
    waitList: List<Handle>,
    invalidCode: number = cl.CL_INVALID_EVENT_WAIT_LIST,
  ): readonly ClEvent[] {
    if (waitList === null) {
      throw new ClError(invalidCode, "the wait list's length and the pointer to it disagree");
    }
    if (waitList.length === 0) return NO_EVENTS;
    return waitList.map((handle) => {
      const event = this.registry.resolve(ClEvent, handle, invalidCode);
      this.context.checkOwns(event, "event to wait for");
      return event;
    });
  }

  /** Gives the handle of the command's event, or 0 if none is wanted. */
  enqueue(order: Order, waitList: readonly ClEvent[], wantEvent: boolean): Handle {
    // Making the event's handle is the last step that can be refused.
    const event = wantEvent ? new ClEvent(this.context, this) : undefined;
    const hasRun = waitList.length === 0 && this.runAtOnce(order);
    if (hasRun && !event) return 0;
    const command = new Command(this, hasRun ? emptyOrder(order.type) : order, wantEvent);
    if (event) event.progress = command;
    const isFence = order.type === cl.CL_COMMAND_MARKER || order.type === cl.CL_COMMAND_BARRIER;
    this.scheduler.pause();
    try {
      for (const earlier of waitList) command.dependOn(earlier.progress);
      this.ordering.add(command, isFence && waitList.length === 0);
    } finally {
      this.scheduler.resume();
    }
    if (this.runsOnCallingThread) this.scheduler.blockUntil(() => command.hasEnded);
    return event?.handle ?? 0;
  }

  /** A tiny launch takes less time than its place in the graph would. */
  private runAtOnce({ work, accesses }: Order): boolean {
    if (work.kind !== "launch" || accesses || this.isProfiled) return false;
    return this.ordering.runAtOnce?.(work) ?? false;
  }

  takeUnreportedFailure(): ClError | undefined {
    const failure = this.unreportedFailure;
    this.unreportedFailure = undefined;
    return failure;
  }

  /** Gives the flags as they were. */
  changeFlags(flags: number, enable: boolean): number {
    checkQueueFlags(this.device, flags);
    const old = this.flags;
    const changed = (enable ? old | flags : old & ~flags) >>> 0;
    if ((changed ^ old) & cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) this.reorder(changed);
    this.flags = changed;
    return old;
  }

  private reorder(flags: number): void {
    if (!this.scheduler.blockUntil(() => this.ordering.frontier().length === 0)) {
      throw new ClError(cl.CL_INVALID_OPERATION, "the order cannot change while commands wait");
    }
    const old = this.ordering;
    this.ordering = orderingFor(this.context, this.device, flags);
    old.release();
  }

  protected dispose(): void {
    this.ordering.release();
    this.device.drop();
  }
}

function checkQueueFlags(device: ClDevice, flags: number): void {
  checkFlags(flags, HOST_QUEUE_FLAGS, "queue properties");
  if (flags & ~device.queueFlags) {
    throw new ClError(cl.CL_INVALID_QUEUE_PROPERTIES, "only a CPU runs on the calling thread");
  }
}

function orderingFor(context: Context, device: ClDevice, flags: number): Ordering {
  const isOutOfOrder = flags & cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  const isProfiled = (flags & cl.CL_QUEUE_PROFILING_ENABLE) !== 0;
  return new (isOutOfOrder ? OutOfOrder : InOrder)(device, isProfiled, context.checks(device));
}

/** A command that only takes its place in the order of things. */
export function emptyOrder(type: number, uses: Order["uses"] = []): Order {
  return { type, work: NO_WORK, uses };
}

export function createQueue(
  context: Context,
  device: ClDevice,
  flags: number,
  properties: Properties = null,
): Queue {
  context.checkHasDevice(device);
  checkQueueFlags(device, flags);
  return new Queue(context, device, orderingFor(context, device, flags), flags, [
    ...(properties ?? []),
  ]);
}

export function createQueueWithProperties(
  context: Context,
  device: ClDevice,
  properties: Properties,
): Queue | DeviceQueue {
  const known = [cl.CL_QUEUE_PROPERTIES, cl.CL_QUEUE_SIZE];
  const values = readProperties(properties, known, cl.CL_INVALID_VALUE);
  const flags = values.get(cl.CL_QUEUE_PROPERTIES) ?? 0;
  checkFlags(flags, HOST_QUEUE_FLAGS + DEVICE_QUEUE_FLAGS, "queue properties");
  const size = values.get(cl.CL_QUEUE_SIZE);
  if (flags & cl.CL_QUEUE_ON_DEVICE) {
    return createDeviceQueue(context, device, { flags, size, properties: [...(properties ?? [])] });
  }
  if (size !== undefined) throw invalidValue("only an on-device queue has a size");
  return createQueue(context, device, flags, properties);
}

export const queueInfo: InfoTable<Queue | DeviceQueue> = {
  [cl.CL_QUEUE_CONTEXT]: (queue) => handles(queue.context),
  [cl.CL_QUEUE_DEVICE]: (queue) => handles(queue.device),
  [cl.CL_QUEUE_REFERENCE_COUNT]: (queue) => int32(queue.referenceCount),
  [cl.CL_QUEUE_PROPERTIES]: (queue) => int64(queue.flags),
  [cl.CL_QUEUE_PROPERTIES_ARRAY]: (queue) => int64(...queue.properties),
  [cl.CL_QUEUE_DEVICE_DEFAULT]: ({ context, device }) => handles(context.defaultQueues.get(device)),
  [cl.CL_QUEUE_SIZE]: (queue) => {
    if (queue instanceof DeviceQueue) return int32(queue.size);
    throw new ClError(cl.CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size");
  },
};
