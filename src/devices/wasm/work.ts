/** Commands as the threads that run them see them. Workers and the JavaScript thread share this. */
import type { Triple } from "../../compiler/cpu/launch.js";
import type { DeviceError, Region } from "../device.js";

export const PAGE_BYTES = 65536;

/** The codes of work that is no kernel's. Those of kernels are positive. */
export const NOTHING = 0;
export const TRANSFER = -1;

export interface Work {
  code: number;
  /** Pieces that can run in any order, on any threads. */
  tiles: number;
  operands: LaunchOperands | TransferOperands | [];
}

/** Each thread's scratch memory is `scratchStride` after that of the one before. */
export type LaunchOperands = [launchBlock: number, scratch: number, scratchStride: number];

/** A fill has a pattern at `from`. A copy has 0 for `patternBytes`. */
export type TransferOperands = [
  to: number,
  toRowPitch: number,
  toSlicePitch: number,
  from: number,
  fromRowPitch: number,
  fromSlicePitch: number,
  rowBytes: number,
  rows: number,
  patternBytes: number,
];

export const NO_WORK: Work = { code: NOTHING, tiles: 1, operands: [] };

/** Moving this much takes about as long as waking a Worker. */
export const SMALL_TRANSFER_BYTES = 256 * 1024;

/** A transfer's tile is at most this much of one row: a whole number of patterns, if it has one. */
export function pieceBytes(patternBytes: number): number {
  return SMALL_TRANSFER_BYTES - (SMALL_TRANSFER_BYTES % Math.max(patternBytes, 1));
}

/** Why work ended early. */
export const Stop = { none: 0, cancelled: 1, trapped: 2, outOfStack: 3, unloadable: 4 } as const;
export type Stop = (typeof Stop)[keyof typeof Stop];

/** Times are in milliseconds, on a clock that all threads share. */
export interface Ending {
  stop: Stop;
  startTime: number;
  endTime: number;
  /** The work is done, but the host could not take its output. */
  failure?: DeviceError;
}

/** The start of a box in the device's memory. Its `offset` is an address. */
export type Place = Omit<Region<unknown>, "memory">;

export function within(memory: Uint8Array, place: Place): Region<Uint8Array> {
  return { memory, offset: place.offset, rowPitch: place.rowPitch, slicePitch: place.slicePitch };
}

export function copyBox(from: Region<Uint8Array>, to: Region<Uint8Array>, box: Triple): void {
  const [rowBytes, rows, slices] = box;
  for (let slice = 0; slice < slices; slice++) {
    for (let row = 0; row < rows; row++) {
      const start = from.offset + slice * from.slicePitch + row * from.rowPitch;
      const target = to.offset + slice * to.slicePitch + row * to.rowPitch;
      to.memory.set(from.memory.subarray(start, start + rowBytes), target);
    }
  }
}

/** A copy of the box with no gaps, in an array of its own that can be sent to another thread. */
export function packBox(from: Region<Uint8Array>, box: Triple): Region<Uint8Array<ArrayBuffer>> {
  const [rowPitch, rows, slices] = box;
  const slicePitch = rowPitch * rows;
  const packed = { memory: new Uint8Array(slicePitch * slices), offset: 0, rowPitch, slicePitch };
  copyBox(from, packed, box);
  return packed;
}

/** A run of tiles should outlast the cost of taking it, yet let other streams and a stop in soon. */
const SHORT_RUN_MILLISECONDS = 0.1;
const LONG_RUN_MILLISECONDS = 1;

/** How many tiles to take next, after `count` took this long. */
export function nextRunLength(count: number, milliseconds: number): number {
  if (milliseconds < SHORT_RUN_MILLISECONDS) return 4 * count;
  return milliseconds > LONG_RUN_MILLISECONDS ? Math.ceil(count / 4) : count;
}
