/** Reads, writes, copies, fills and markers, as jobs. */
import type { Triple } from "../../compiler/cpu/launch.js";
import { joinRows } from "../box.js";
import {
  type Command,
  DeviceError,
  type DeviceMemory,
  type HostMemory,
  type Region,
} from "../device.js";
import type { Job } from "./engine.js";
import type { Block, Memory } from "./memory.js";
import {
  copyBox,
  NO_WORK,
  type Place,
  pieceBytes,
  SMALL_TRANSFER_BYTES,
  Stop,
  TRANSFER,
  type Work,
} from "./work.js";

type Transfer<Kind> = Extract<Command, { kind: Kind }>;

export const markerJob: Job = { isBrief: true, needsHostThread: false, prepare: () => NO_WORK };

function placeOf({ memory, offset, rowPitch, slicePitch }: Region<DeviceMemory>): Place {
  return { offset: (memory as Block).start + offset, rowPitch, slicePitch };
}

function arrayRegion(region: Region<HostMemory>): Region<Uint8Array> {
  if (region.memory instanceof Uint8Array) return region as Region<Uint8Array>;
  throw new DeviceError("resources", "the WebAssembly device cannot reach a host address");
}

function isSmall(box: Triple): boolean {
  return box[0] * box[1] * box[2] <= SMALL_TRANSFER_BYTES;
}

export function writeJob({ from, to, box }: Transfer<"write">): Job {
  return {
    isBrief: isSmall(box),
    needsHostThread: true,
    input: { from: arrayRegion(from), to: placeOf(to), box: joinRows(box, to, from) },
    prepare: () => NO_WORK,
  };
}

export function readJob({ from, to, box }: Transfer<"read">): Job {
  const target = arrayRegion(to);
  const rows = joinRows(box, to, from);
  return {
    isBrief: isSmall(box),
    needsHostThread: true,
    output: { from: placeOf(from), box: rows },
    prepare: () => NO_WORK,
    receive(source, { stop }): void {
      if (stop === Stop.none) copyBox(source, target, rows);
    },
  };
}

function transferWork(to: Place, from: Place, box: Triple, patternBytes: number): Work {
  const [rowBytes, rows, slices] = joinRows(box, to, from);
  return {
    code: TRANSFER,
    tiles: Math.ceil(rowBytes / pieceBytes(patternBytes)) * rows * slices,
    operands: [
      to.offset,
      to.rowPitch,
      to.slicePitch,
      from.offset,
      from.rowPitch,
      from.slicePitch,
      rowBytes,
      rows,
      patternBytes,
    ],
  };
}

export function copyJob({ from, to, box }: Transfer<"copy">): Job {
  return {
    isBrief: isSmall(box),
    needsHostThread: false,
    prepare: () => transferWork(placeOf(to), placeOf(from), box, 0),
  };
}

export function fillJob({ pattern, to, box }: Transfer<"fill">, memory: Memory): Job {
  let block: Block | undefined;
  return {
    isBrief: isSmall(box),
    needsHostThread: false,
    prepare(): Work {
      const target = placeOf(to);
      block = memory.allocateCopy(pattern);
      return transferWork(target, { ...target, offset: block.start }, box, pattern.length);
    },
    conclude: () => block?.release(),
  };
}
