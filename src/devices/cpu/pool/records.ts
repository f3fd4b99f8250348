/** Records in native memory, kept for reuse so that a command allocates none. */
import { type Address, Words } from "../native.js";
import { RecordState, recordLayout, StopReason } from "./layout.js";

const SMALLEST_RECORD_BYTES = 512;
const SLAB_BYTES = 64 * 1024;
/** What a burst of commands took beyond this is dropped once the device is idle. */
const KEPT_BYTES = 4 * 2 ** 20;

/** What a record asks of the pool, besides its payload. */
export interface Work {
  entry: Address;
  tiles: number;
  isBrief: boolean;
  /** A multiple of 128. */
  scratchBytes: number;
  flushSubnormals: boolean;
}

export class PoolRecord {
  readonly address: Address;
  /** Where the payload starts in `slab`. */
  readonly payload: number;

  constructor(
    readonly slab: Words,
    private readonly start: number,
    readonly sizeClass: number,
  ) {
    this.address = slab.address + start;
    this.payload = start + recordLayout.payload;
  }

  describe(work: Work): void {
    const { slab, start } = this;
    slab.set(start + recordLayout.entry, work.entry);
    slab.set(start + recordLayout.tiles, work.tiles);
    slab.set(start + recordLayout.isBrief, Number(work.isBrief));
    slab.set(start + recordLayout.scratchBytes, work.scratchBytes);
    slab.set(start + recordLayout.flushSubnormals, Number(work.flushSubnormals));
    slab.set(start + recordLayout.stop, StopReason.none);
    slab.set(start + recordLayout.state, RecordState.queued);
  }

  link(next: PoolRecord): void {
    this.slab.set(this.start + recordLayout.next, next.address);
  }

  cancel(): void {
    this.slab.setShared(this.start + recordLayout.stop, StopReason.cancelled);
  }

  state(): number {
    return this.slab.getShared(this.start + recordLayout.state);
  }

  stopReason(): number {
    return this.slab.get(this.start + recordLayout.stop);
  }

  time(which: "startTime" | "endTime"): bigint {
    return this.slab.view.getBigUint64(this.start + recordLayout[which], true);
  }

  nanoseconds(): number {
    const { slab, start } = this;
    return slab.get(start + recordLayout.endTime) - slab.get(start + recordLayout.startTime);
  }
}

export class RecordStore {
  /** By size class: records of `SMALLEST_RECORD_BYTES * 2^class` bytes. */
  private free: PoolRecord[][] = [];
  private allocatedBytes = 0;

  take(payloadBytes: number): PoolRecord {
    const units = Math.ceil((recordLayout.payload + payloadBytes) / SMALLEST_RECORD_BYTES);
    const sizeClass = 32 - Math.clz32(units - 1);
    this.free[sizeClass] ??= [];
    const free = this.free[sizeClass];
    if (free.length === 0) {
      const recordBytes = SMALLEST_RECORD_BYTES * 2 ** sizeClass;
      const slabBytes = Math.max(SLAB_BYTES, recordBytes);
      const slab = new Words(slabBytes);
      this.allocatedBytes += slabBytes;
      for (let start = slabBytes - recordBytes; start >= 0; start -= recordBytes) {
        free.push(new PoolRecord(slab, start, sizeClass));
      }
    }
    return free.pop() as PoolRecord;
  }

  giveBack(record: PoolRecord): void {
    this.free[record.sizeClass].push(record);
  }

  /** No record may be in use. */
  trim(): void {
    if (this.allocatedBytes <= KEPT_BYTES) return;
    this.free = [];
    this.allocatedBytes = 0;
  }
}
