/** Reads, writes, copies, fills and markers, as jobs. */
import type { Triple } from "../../compiler/cpu/launch.js";
import { alignUp } from "../../compiler/ir/types.js";
import { joinRows } from "../box.js";
import type { Command, DeviceMemory, HostMemory, LaunchCommand, Region } from "../device.js";
import type { Job } from "./job.js";
import { startOf } from "./memory.js";
import { type Address, libc } from "./native.js";
import { transferLayout } from "./pool/layout.js";
import type { PoolRoutines } from "./pool/pool.js";
import type { PoolRecord } from "./pool/records.js";

type Transfer = Exclude<Command, LaunchCommand | { kind: "marker" }>;
type AnyRegion = Region<DeviceMemory | HostMemory>;

/** Moving this much takes about as long as waking a thread. */
const SMALL_BYTES = 256 * 1024;
/** And this much about as long as starting the pool, which needs libLLVM. */
const SMALL_BYTES_AT_START = 16 * 2 ** 20;

/** Pieces are as large as balance and cancellation allow: memmove streams large ones faster. */
const PIECES_PER_UNIT = 4;
const SMALLEST_PIECE_BYTES = 128 * 1024;
const LARGEST_PIECE_BYTES = 64 * 2 ** 20;

function regionStart(region: AnyRegion): Address {
  return startOf(region.memory) + region.offset;
}

/** A pattern of one byte goes to `memset`, which fills three times as fast as copies do. */
function shortestPattern(pattern: Uint8Array): Uint8Array {
  return pattern.every((byte) => byte === pattern[0]) ? pattern.subarray(0, 1) : pattern;
}

function fillAtOnce(to: Address, pattern: Uint8Array, bytes: number): void {
  const { memmove, memset } = libc();
  if (pattern.length === 1) {
    memset(to, pattern[0], bytes);
    return;
  }
  memmove(to, pattern, pattern.length);
  for (let filled = pattern.length; filled < bytes; filled *= 2) {
    memmove(to + filled, to, Math.min(filled, bytes - filled));
  }
}

export const markerJob: Job = {
  payloadBytes: 0,
  isSmall: () => true,
  runAtOnce: () => {},
  encode(record, routines) {
    record.describe({
      entry: routines.doNothing,
      tiles: 1,
      isBrief: true,
      scratchBytes: 0,
      flushSubnormals: false,
    });
  },
};

export class TransferJob implements Job {
  readonly payloadBytes = transferLayout.size;
  private readonly box: Triple;
  private readonly from: AnyRegion;
  /** Of a fill. */
  private readonly pattern: Uint8Array | undefined;

  constructor(
    private readonly command: Transfer,
    private readonly unitCount: number,
  ) {
    this.from = command.kind === "fill" ? command.to : command.from;
    this.pattern = command.kind === "fill" ? shortestPattern(command.pattern) : undefined;
    this.box = joinRows(command.box, command.to, this.from);
  }

  isSmall(isPoolStarted: boolean): boolean {
    const [rowBytes, rows, slices] = this.box;
    return rows * slices === 1 && rowBytes <= (isPoolStarted ? SMALL_BYTES : SMALL_BYTES_AT_START);
  }

  runAtOnce(): void {
    const to = regionStart(this.command.to);
    const bytes = this.box[0];
    if (this.pattern) fillAtOnce(to, this.pattern, bytes);
    else libc().memmove(to, regionStart(this.from), bytes);
  }

  encode(record: PoolRecord, routines: PoolRoutines): void {
    const { command, from, pattern } = this;
    const { slab, payload } = record;
    const [rowBytes, rows, slices] = this.box;
    const patternBytes = pattern?.length ?? 0;
    const share = Math.ceil(rowBytes / (PIECES_PER_UNIT * this.unitCount));
    const bounded = Math.min(Math.max(share, SMALLEST_PIECE_BYTES), LARGEST_PIECE_BYTES);
    const pieceBytes = alignUp(bounded, 128 * Math.max(patternBytes, 1));
    const piecesPerRow = Math.ceil(rowBytes / pieceBytes);

    slab.set(payload + transferLayout.to, regionStart(command.to));
    slab.set(payload + transferLayout.toRowPitch, command.to.rowPitch);
    slab.set(payload + transferLayout.toSlicePitch, command.to.slicePitch);
    slab.set(payload + transferLayout.from, regionStart(from));
    slab.set(payload + transferLayout.fromRowPitch, from.rowPitch);
    slab.set(payload + transferLayout.fromSlicePitch, from.slicePitch);
    slab.set(payload + transferLayout.rowBytes, rowBytes);
    slab.set(payload + transferLayout.rowCount, rows);
    slab.set(payload + transferLayout.pieceBytes, pieceBytes);
    slab.set(payload + transferLayout.piecesPerRow, piecesPerRow);
    slab.set(payload + transferLayout.patternBytes, patternBytes);
    if (pattern) slab.bytes.set(pattern, payload + transferLayout.pattern);
    record.describe({
      entry: routines.transfer,
      tiles: piecesPerRow * rows * slices,
      isBrief: rowBytes * rows * slices <= SMALL_BYTES,
      scratchBytes: 0,
      flushSubnormals: false,
    });
  }
}
