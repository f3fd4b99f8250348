/**
 * The commands that acquire and release. OpenGL copies straight to or from an object's bytes where
 * those are the host's. Otherwise they stop over in the object's staging memory.
 */
import type { Command as DeviceWork } from "../../devices/device.js";
import { fromDeviceError } from "../checks.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { type Box, linear } from "../memory/box.js";
import type { MemObject } from "../memory/mem-object.js";
import { type AccessMode, objectAccess } from "../memory/migration.js";
import { Channel } from "../queue/channel.js";
import type { Order } from "../queue/command.js";
import { Progress } from "../queue/progress.js";
import type { Queue } from "../queue/queue.js";
import type { Scheduler } from "../queue/scheduler.js";
import type { GlDirection, GlLink } from "./host.js";
import type { Lease, SharedObject } from "./shared-object.js";
import { nameOf } from "./targets.js";

export interface SharedPair {
  mem: MemObject;
  object: SharedObject;
}

type Step = (done: (failure?: ClError) => void) => void;

/** Takes the steps in turn, up to the first that fails. */
function perform(scheduler: Scheduler, steps: readonly Step[]): Progress {
  const progress = new Progress(scheduler);
  const take = (index: number, failure?: ClError): void => {
    if (failure || index === steps.length) {
      progress.failure = failure;
      progress.reach(failure?.code ?? cl.CL_COMPLETE);
      return;
    }
    try {
      steps[index]((next) => take(index + 1, next));
    } catch (error) {
      if (!(error instanceof ClError)) throw error;
      take(index, error);
    }
  };
  take(0);
  return progress;
}

function awaiting(progress: Progress): Step {
  return (done) => progress.watch(cl.CL_COMPLETE, () => done(progress.failure));
}

function onDevice(device: ClDevice, work: DeviceWork): Step {
  return (done) => {
    const channel = new Channel(device);
    channel.submit(work, {
      endOnDevice: ({ error }) => {
        channel.release();
        done(error && fromDeviceError(error));
      },
    });
  };
}

function inGl(link: GlLink, direction: GlDirection, object: SharedObject, address: bigint): Step {
  const failed = (reason: string): ClError =>
    new ClError(
      cl.CL_INVALID_GL_OBJECT,
      `cannot ${direction} ${nameOf(object.reference)}: ${reason}`,
    );
  return (done) =>
    link.copy(direction, object.store, address, (reason) =>
      done(reason === undefined ? undefined : failed(reason)),
    );
}

/** The device whose copy of the bytes is exchanged with OpenGL's. */
function exchanger({ context: { home }, device }: Queue): ClDevice {
  return home.description.sharesHostMemory ? home : device;
}

/** This takes the memory at once, so that a lack of it refuses the call. */
function planCopy(
  link: GlLink,
  direction: GlDirection,
  shared: SharedPair,
  device: ClDevice,
): Step[] {
  const { mem, object } = shared;
  const memory = mem.backing.storage.on(device);
  if (device.description.sharesHostMemory) return [inGl(link, direction, object, memory.address)];
  const { address, byteLength } = mem.backing.storage.stagingMemory();
  const [host, own] = [linear({ address, byteLength }, 0), linear(memory, 0)];
  const box: Box = [mem.size, 1, 1];
  const copy = inGl(link, direction, object, address);
  return direction === "read"
    ? [copy, onDevice(device, { kind: "write", from: host, to: own, box })]
    : [onDevice(device, { kind: "read", from: own, to: host, box }), copy];
}

/** What a command does for one of its objects. */
interface Part {
  mem: MemObject;
  mode: AccessMode;
  start(): Progress;
}

function orderOf(queue: Queue, type: number, parts: readonly Part[]): Order {
  const run = (): Progress => {
    const copies = parts.map((part) => part.start());
    // All must end before the command does, also if one fails.
    const ends = copies.map(
      (copy): Step =>
        (done) =>
          copy.watch(cl.CL_COMPLETE, done),
    );
    return perform(queue.scheduler, [...ends, ...copies.map(awaiting)]);
  };
  const uses = parts.map(({ mem }) => mem);
  const accesses = queue.context.hasOneMemory
    ? undefined
    : parts.map(({ mem, mode }) => objectAccess(exchanger(queue), mem, mode));
  return { type, work: { kind: "host", run }, uses, accesses };
}

/** Acquiring an object again, as for a second queue, only waits for the first copy. */
export function acquire(link: GlLink, queue: Queue, all: readonly SharedPair[]): Order {
  const plans = all.map((shared) => planCopy(link, "read", shared, exchanger(queue)));
  const parts = all.map(({ mem, object }, index): Part => {
    const mode = object.lease ? "write" : "overwrite";
    const lease: Lease = object.lease ?? { mayBeWritten: false };
    object.lease = lease;
    const start = (): Progress => {
      lease.arrival ??= perform(queue.scheduler, plans[index]);
      return lease.arrival;
    };
    return { mem, mode, start };
  });
  return orderOf(queue, cl.CL_COMMAND_ACQUIRE_GL_OBJECTS, parts);
}

/** OpenGL keeps its bytes unless they have arrived, since an acquire can fail. */
export function release(link: GlLink, queue: Queue, all: readonly SharedPair[]): Order {
  const parts = all
    .filter(({ object }) => object.lease?.mayBeWritten)
    .map((shared): Part => {
      const { lease } = shared.object;
      const plan = planCopy(link, "write", shared, exchanger(queue));
      const start = (): Progress =>
        perform(queue.scheduler, lease?.arrival?.status === cl.CL_COMPLETE ? plan : []);
      return { mem: shared.mem, mode: "read", start };
    });
  for (const { object } of all) object.lease = undefined;
  return orderOf(queue, cl.CL_COMMAND_RELEASE_GL_OBJECTS, parts);
}
