/**
 * On-device queues. One is only a name and a size: each launch that can reach it gets that much room in
 * the memory of its own family, so launches from several host queues never meet in it.
 */
import { DEVICE_ENQUEUE } from "../../compiler/frontend/types/enqueue-types.js";
import { invalidValue, isSize } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { type InfoTable, int32, int64 } from "../info.js";
import type { FamilyMemory } from "./family-memory.js";

const PREFERRED_QUEUE_BYTES = 2 ** 24;
const MAX_QUEUE_BYTES = 2 ** 26;
/** What is reported. Further queues cost nothing until a launch names them, so they are not refused. */
const MAX_QUEUES = 8;
/** Of one family. */
export const MAX_EVENTS = 8192;

const SUPPORTED_FLAGS = cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl.CL_QUEUE_PROFILING_ENABLE;

export class DeviceQueue extends ContextObject {
  static readonly noun = "device queue";
  static readonly invalidCode = cl.CL_INVALID_COMMAND_QUEUE;

  /** Fresh memory would take most of a small family's time. */
  private spare: FamilyMemory | undefined = undefined;

  constructor(
    context: Context,
    readonly device: ClDevice,
    readonly flags: number,
    readonly size: number,
    readonly properties: readonly number[],
  ) {
    super(context);
    device.hold();
  }

  takeSpare(): FamilyMemory | undefined {
    const { spare } = this;
    this.spare = undefined;
    return spare;
  }

  /** A family does not hold its queues, so this one may be gone. */
  keepSpare(memory: FamilyMemory): void {
    if (this.isAlive && !this.spare) this.spare = memory;
    else memory.release();
  }

  protected dispose(): void {
    this.takeSpare()?.release();
    const { defaultQueues } = this.context;
    if (defaultQueues.get(this.device) === this) defaultQueues.delete(this.device);
    this.device.drop();
  }
}

/** Asking for a default queue where there is one gives that, with one more reference. */
export function createDeviceQueue(
  context: Context,
  device: ClDevice,
  request: { flags: number; size: number | undefined; properties: readonly number[] },
): DeviceQueue {
  const { flags, size = PREFERRED_QUEUE_BYTES, properties } = request;
  context.checkHasDevice(device);
  if (!(flags & cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    throw invalidValue("an on-device queue must be out of order");
  }
  if (!device.hasFeature(DEVICE_ENQUEUE)) {
    throw new ClError(cl.CL_INVALID_QUEUE_PROPERTIES, "the device has no on-device queues");
  }
  if (flags & cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL) {
    const reason = "only a host queue runs on the calling thread";
    throw new ClError(cl.CL_INVALID_QUEUE_PROPERTIES, reason);
  }
  if (!isSize(size) || size > MAX_QUEUE_BYTES) {
    throw invalidValue(`an on-device queue has at most ${MAX_QUEUE_BYTES} bytes, not ${size}`);
  }
  const isDefault = (flags & cl.CL_QUEUE_ON_DEVICE_DEFAULT) !== 0;
  const existing = isDefault && context.defaultQueues.get(device);
  if (existing) {
    existing.retain();
    return existing;
  }
  const queue = new DeviceQueue(context, device, flags, size, properties);
  if (isDefault) context.defaultQueues.set(device, queue);
  return queue;
}

export function setDefaultQueue(context: Context, device: ClDevice, handle: number): void {
  context.checkHasDevice(device);
  if (!device.hasFeature(DEVICE_ENQUEUE)) {
    throw new ClError(cl.CL_INVALID_OPERATION, "the device has no on-device queues");
  }
  const queue = context.registry.resolve(DeviceQueue, handle);
  if (queue.context !== context || queue.device !== device) {
    const reason = "the queue belongs to another context or device";
    throw new ClError(cl.CL_INVALID_COMMAND_QUEUE, reason);
  }
  context.defaultQueues.set(device, queue);
}

const ifSupported =
  (encode: (value: number) => Uint8Array, value: number) =>
  (device: ClDevice): Uint8Array =>
    encode(device.hasFeature(DEVICE_ENQUEUE) ? value : 0);

export const deviceQueueLimits: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES]: ifSupported(
    int64,
    cl.CL_DEVICE_QUEUE_SUPPORTED | cl.CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT,
  ),
  [cl.CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES]: ifSupported(int64, SUPPORTED_FLAGS),
  [cl.CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE]: ifSupported(int32, PREFERRED_QUEUE_BYTES),
  [cl.CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE]: ifSupported(int32, MAX_QUEUE_BYTES),
  [cl.CL_DEVICE_MAX_ON_DEVICE_QUEUES]: ifSupported(int32, MAX_QUEUES),
  [cl.CL_DEVICE_MAX_ON_DEVICE_EVENTS]: ifSupported(int32, MAX_EVENTS),
};
