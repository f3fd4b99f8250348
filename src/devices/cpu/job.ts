/** What the dispatcher needs to know of a command of any kind. */
import type { Outcome } from "../device.js";
import type { PoolRoutines } from "./pool/pool.js";
import type { PoolRecord } from "./pool/records.js";

/** A method that throws fails the command, and no other. */
export interface Job {
  readonly payloadBytes: number;
  readonly onCallingThread?: boolean;
  /** False while it waits for its code. */
  isReady?(): boolean;
  /** With nothing ahead of it, a small job is done by `runAtOnce` and needs no record. */
  isSmall?(isPoolStarted: boolean): boolean;
  runAtOnce?(): void;
  encode(record: PoolRecord, routines: PoolRoutines): void;
  /** Called once its record is done, before the observer. */
  conclude?(record: PoolRecord, outcome: Outcome): void;
}
