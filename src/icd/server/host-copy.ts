/** The job by which the host program copies a box between two of its addresses. */
import type { Triple } from "../../compiler/cpu/launch.js";
import type { Region } from "../../devices/device.js";
import { JOB_COPY } from "../protocol.js";
import type { Job } from "./lane.js";

/** A copy of this much takes about as long as waking a thread. */
const SHORT_COPY_BYTES = 2 ** 18;

export type AddressedRegion = Region<{ address: bigint }>;

export function hostCopyJob(from: AddressedRegion, to: AddressedRegion, box: Triple): Job {
  const operands = [to, from].flatMap(({ memory, offset, rowPitch, slicePitch }) => [
    memory.address + BigInt(offset),
    rowPitch,
    slicePitch,
  ]);
  const isShort = box[0] * box[1] * box[2] <= SHORT_COPY_BYTES;
  return { kind: JOB_COPY, operands: [...operands, ...box], isShort };
}
