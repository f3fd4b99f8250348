/** Reads the commands that kernels have appended to a family's log. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import {
  CHOSEN_GROUP_SIZE,
  NONE,
  RECORD_BYTES,
  recordFields,
} from "../../compiler/enqueue/layout.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";

export interface ChildKernel {
  /** Among the module's kernels. */
  index: number;
  range: Required<NdRange>;
  /** Without a context, and with sizes in the places of `local` arguments. */
  arguments: Uint8Array;
}

export interface ChildCommand {
  /** The index of its queue's row, and the room that it takes there. */
  queue: number;
  bytes: number;
  /** The number in the context of the launch that enqueued it. */
  launch: number;
  event: number;
  waitList: number[];
  /** A marker has none, and nor has a launch over an empty range. */
  kernel: ChildKernel | undefined;
}

const WAIT_BYTES = 4;

export function damagedQueue(): ClError {
  const reason = "a kernel has overwritten the device queue; checked mode finds such a write";
  return new ClError(cl.CL_OUT_OF_RESOURCES, reason);
}

/** The rule of the library's `__items_in_group`, by which a kernel can ask about sub-groups. */
function chooseLocalSize(globalSize: Triple): Triple {
  let items = 1;
  return globalSize.map((extent) => {
    let size = Math.min(Math.floor(CHOSEN_GROUP_SIZE / items), extent);
    while (extent % size !== 0) size--;
    items *= size;
    return size;
  }) as Triple;
}

function readRange(view: DataView, at: number): Required<NdRange> | undefined {
  const workDim = view.getUint32(at + recordFields.workDim, true);
  const read = (offset: number): number =>
    view.getUint32(at + offset, true) + 2 ** 32 * view.getUint32(at + offset + 4, true);
  const triple = (offset: number, missing: number): Triple => [
    read(offset),
    workDim > 1 ? read(offset + 8) : missing,
    workDim > 2 ? read(offset + 16) : missing,
  ];
  const globalSize = triple(recordFields.globalSize, 1);
  if (globalSize.includes(0)) return undefined;
  const given = triple(recordFields.localSize, 1);
  const localSize = given[0] === 0 ? chooseLocalSize(globalSize) : given;
  return { workDim, globalSize, globalOffset: triple(recordFields.globalOffset, 0), localSize };
}

function readRecord(log: Uint8Array, view: DataView, at: number): ChildCommand {
  const field = (name: keyof typeof recordFields): number =>
    view.getInt32(at + recordFields[name], true);
  const bytes = field("bytes");
  const waitsAt = at + RECORD_BYTES + field("argumentBytes");
  const waitsEnd = waitsAt + WAIT_BYTES * field("waitCount");
  if (waitsAt < at + RECORD_BYTES || waitsEnd < waitsAt || waitsEnd > at + bytes) {
    throw damagedQueue();
  }
  const waitList: number[] = [];
  for (let wait = waitsAt; wait < waitsEnd; wait += WAIT_BYTES) {
    waitList.push(view.getUint32(wait, true));
  }
  const index = field("kernel");
  const range = index === NONE ? undefined : readRange(view, at);
  const kernel = range && { index, range, arguments: log.subarray(at + RECORD_BYTES, waitsAt) };
  return {
    queue: field("queue"),
    bytes,
    launch: field("launch"),
    event: field("event"),
    waitList,
    kernel,
  };
}

/** The commands keep parts of `log`. */
export function readRecords(log: Uint8Array): ChildCommand[] {
  const view = new DataView(log.buffer, log.byteOffset, log.length);
  const commands: ChildCommand[] = [];
  for (let at = 0; at < log.length; at += commands[commands.length - 1].bytes) {
    commands.push(readRecord(log, view, at));
  }
  return commands;
}
