/** Hands jobs to one thread of the host, one at a time and in order. */
import {
  LANE_BYTES,
  LANE_IDLE,
  LANE_OFFERED,
  LANE_POSTED,
  LANES_AT,
  SPINNERS_AT,
} from "../protocol.js";
import type { Control } from "./control.js";

export interface Job {
  /** One of the protocol's `JOB_*`. */
  kind: number;
  operands: (number | bigint)[];
  /** So short that waking a thread would take longer. Only for transfers. */
  isShort?: boolean;
  done?: () => void;
  next?: Job;
}

export class Lane {
  private readonly offset: number;
  /** The job that the host has. */
  private first?: Job;
  private last?: Job;

  constructor(
    private readonly control: Control,
    index: number,
  ) {
    this.offset = LANES_AT + index * LANE_BYTES;
  }

  add(job: Job): void {
    if (this.last) {
      this.last.next = job;
    } else {
      this.first = job;
      this.post(job);
    }
    this.last = job;
  }

  hasNews(): boolean {
    return this.first !== undefined && this.control.load(this.offset) === LANE_IDLE;
  }

  /** Takes in a finished job, if there is one, and tells whether there was. */
  poll(): boolean {
    const finished = this.first;
    if (!finished || !this.hasNews()) return false;
    this.first = finished.next;
    if (this.first) this.post(this.first);
    else this.last = undefined;
    finished.done?.();
    return true;
  }

  private post({ kind, operands, isShort }: Job): void {
    const { control, offset } = this;
    control.ints[(offset >> 2) + 1] = kind;
    for (let index = 0; index < operands.length; index++) {
      control.writeWord(offset + 8 + 8 * index, operands[index]);
    }
    control.store(offset, isShort ? LANE_OFFERED : LANE_POSTED);
    const isSeen = isShort && (control.nudgeCaller() || control.load(SPINNERS_AT) > 0);
    if (!isSeen) control.wake(offset);
  }
}
