/** The host's copy of a family's events. An event is the index of its row. */
import { EVENT_BYTES, eventFields } from "../../compiler/enqueue/layout.js";

export interface ProfileTimes {
  /** Nanoseconds from a command's start to its end, and to that of its last descendant. */
  run: bigint;
  total: bigint;
}

export class EventTable {
  /** How many rows have a reference. */
  liveCount = 0;

  constructor(private readonly view: DataView) {}

  statusOf(event: number): number {
    return this.view.getInt32(event * EVENT_BYTES + eventFields.status, true);
  }

  isUser(event: number): boolean {
    return this.view.getUint32(event * EVENT_BYTES + eventFields.isUser, true) !== 0;
  }

  /** The address at which a kernel has asked for its times, or 0. */
  timesTargetOf(event: number): bigint {
    return this.view.getBigUint64(event * EVENT_BYTES + eventFields.timesTarget, true);
  }

  end(event: number, status: number, { run, total }: ProfileTimes): void {
    const at = event * EVENT_BYTES;
    this.view.setInt32(at + eventFields.status, status, true);
    this.view.setBigUint64(at + eventFields.runTime, run, true);
    this.view.setBigUint64(at + eventFields.totalTime, total, true);
  }

  /** A kernel that released too often may have taken the reference away already. */
  release(event: number): void {
    const at = event * EVENT_BYTES + eventFields.references;
    const references = this.view.getUint32(at, true);
    if (references === 0) return;
    this.view.setUint32(at, references - 1, true);
    if (references === 1) this.liveCount--;
  }
}
