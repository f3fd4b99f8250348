/**
 * Launches that end sooner than another thread could hear of them. The thread that submits one runs
 * it whole, from a record that is kept from one launch to the next.
 */
import type { LaunchPlan } from "../tiered-kernel.js";
import { Words } from "./native.js";
import { recordLayout } from "./pool/layout.js";
import { PoolRecord } from "./pool/records.js";

/** About what it costs to hand a launch to another thread, and to hear of its end. */
export const TINY_NANOSECONDS = 10_000;
/** The most that trying launches as tiny ones may lose on average, for each launch. */
const TOLERATED_NANOSECONDS = 500;

/** Those of one variant's code. */
export class TinyLaunches {
  readonly record: PoolRecord;
  /** What the record holds, besides the arguments. */
  plan: LaunchPlan | undefined = undefined;
  localArgumentBytes = 0;
  private launchesToSkip = 0;

  constructor(payloadBytes: number) {
    this.record = new PoolRecord(new Words(recordLayout.payload + payloadBytes), 0, 0);
  }

  takesNext(): boolean {
    if (this.launchesToSkip === 0) return true;
    this.launchesToSkip--;
    return false;
  }

  /**
   * Gives the time to expect of the next. One interrupt must not end a series, and a launch that is
   * tiny only on several threads must seldom be tried on one.
   */
  judge(nanoseconds: number, expected: number, threads: number): number {
    const believed = Math.min(nanoseconds, 2 * expected + 1);
    if (believed >= TINY_NANOSECONDS) {
      const loss = Math.min(nanoseconds, threads * TINY_NANOSECONDS) - TINY_NANOSECONDS;
      this.launchesToSkip = Math.ceil(loss / TOLERATED_NANOSECONDS);
    }
    return believed;
  }
}
