/**
 * Copies between the host program and a device with memory of its own. Neither can reach the other's
 * memory, so the bytes pass through the shared heap, piece by piece.
 */
import type { Triple } from "../../compiler/cpu/launch.js";
import { NativeMemory } from "../../devices/cpu/memory.js";
import {
  type Command,
  type Device,
  DeviceError,
  type DeviceMemory,
  type Outcome,
  type Region,
  type Stream,
} from "../../devices/device.js";
import type { Heap } from "../../devices/heap.js";
import { PAGE_BYTES } from "../protocol.js";
import { type AddressedRegion, hostCopyJob } from "./host-copy.js";
import type { Lane } from "./lane.js";

const PIECE_BYTES = 4 * 2 ** 20;
/** The host copies one piece while the device copies another. */
const PIECES_AT_ONCE = 2;

export interface StagedCopy {
  kind: "read" | "write";
  host: AddressedRegion;
  device: Region<DeviceMemory>;
  box: Triple;
}

interface Piece {
  origin: Triple;
  box: Triple;
}

/** Cuts a box into parts of a row, or whole rows, or whole slices, of at most `limit` bytes. */
export function* piecesOf([width, rows, slices]: Triple, limit: number): Generator<Piece> {
  const stepX = Math.min(width, limit);
  const stepY = Math.min(rows, Math.max(1, Math.floor(limit / width)));
  const stepZ = Math.min(slices, Math.max(1, Math.floor(limit / (width * rows))));
  for (let z = 0; z < slices; z += stepZ) {
    for (let y = 0; y < rows; y += stepY) {
      for (let x = 0; x < width; x += stepX) {
        const box: Triple = [
          Math.min(stepX, width - x),
          Math.min(stepY, rows - y),
          Math.min(stepZ, slices - z),
        ];
        yield { origin: [x, y, z], box };
      }
    }
  }
}

function shifted<Memory>(region: Region<Memory>, [x, y, z]: Triple): Region<Memory> {
  return { ...region, offset: region.offset + x + y * region.rowPitch + z * region.slicePitch };
}

type Done = (error?: DeviceError) => void;

export class Staging {
  /** Pinning is slow, so buffers are kept. There are as many as were ever in use at once. */
  private readonly idleBuffers: DeviceMemory[] = [];

  constructor(
    private readonly device: Device,
    private readonly heap: Heap,
    private readonly transfers: Lane,
  ) {}

  /** Memory of the shared heap, pinned if it can be. It has whole pages, since pages get pinned. */
  allocate(byteLength: number, mustPin = false): DeviceMemory {
    const pinnedBytes = Math.ceil(byteLength / PAGE_BYTES) * PAGE_BYTES;
    const block = this.heap.allocate(pinnedBytes + PAGE_BYTES);
    if (block === undefined) throw new DeviceError("allocation", "the shared memory is full");
    const start = Math.ceil(Number(block) / PAGE_BYTES) * PAGE_BYTES;
    const unpin = this.device.pin?.(BigInt(start), pinnedBytes);
    const memory = new NativeMemory(start, byteLength, () => {
      unpin?.();
      this.heap.free(block, pinnedBytes + PAGE_BYTES);
    });
    if (unpin || !mustPin) return memory;
    memory.release();
    throw new DeviceError("allocation", `cannot pin ${byteLength} bytes of host memory`);
  }

  /** The stream must be idle, and is again when `done` is called. That is never from within this. */
  copy(copy: StagedCopy, stream: Stream, done: Done): void {
    const pieces = piecesOf(copy.box, PIECE_BYTES);
    let failure: DeviceError | undefined;
    let underWay = 0;
    const startNext = (): void => {
      const next = failure ? undefined : pieces.next().value;
      if (!next) return;
      underWay++;
      this.copyPiece(copy, next, stream, (error) => {
        failure ??= error;
        underWay--;
        startNext();
        if (underWay === 0) done(failure);
      });
    };
    for (let count = 0; count < PIECES_AT_ONCE; count++) startNext();
  }

  private copyPiece(copy: StagedCopy, { origin, box }: Piece, stream: Stream, done: Done): void {
    let buffer: DeviceMemory;
    try {
      buffer = this.idleBuffers.pop() ?? this.allocate(PIECE_BYTES);
    } catch (error) {
      if (!(error instanceof DeviceError)) throw error;
      stream.submit({ kind: "marker" }, () => done(error));
      return;
    }
    const memory = { address: buffer.address, byteLength: PIECE_BYTES };
    const middle = { memory, offset: 0, rowPitch: box[0], slicePitch: box[0] * box[1] };
    const host = shifted(copy.host, origin);
    const device = shifted(copy.device, origin);
    const finish = ({ error }: Partial<Outcome> = {}): void => {
      this.idleBuffers.push(buffer);
      done(error);
    };
    if (copy.kind === "write") {
      const upload: Command = { kind: "write", from: middle, to: device, box };
      const job = hostCopyJob(host, middle, box);
      this.transfers.add({ ...job, done: () => stream.submit(upload, finish) });
    } else {
      stream.submit({ kind: "read", from: device, to: middle, box }, (outcome) => {
        if (outcome.error) finish(outcome);
        else this.transfers.add({ ...hostCopyJob(middle, host, box), done: finish });
      });
    }
  }
}
