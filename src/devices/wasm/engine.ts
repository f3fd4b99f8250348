/** What owns the device's memory and runs its jobs: a pool of Workers, or a lone one. */
import type { Triple } from "../../compiler/cpu/launch.js";
import {
  asDeviceError,
  type DeviceError,
  type Outcome,
  type Region,
  type Submission,
} from "../device.js";
import type { Units } from "./control.js";
import type { Ending, Place, Work } from "./work.js";

/** How long a stopped launch has to leave its work-groups, before its Workers are terminated. */
export const GRACE_MILLISECONDS = 250;

/** A command, made ready for an engine. */
export interface Job {
  /** It is sure to end sooner than a Worker could take it over. */
  readonly isBrief: boolean;
  /** It reaches the host's arrays, or asks for the thread that waits for it. */
  readonly needsHostThread: boolean;
  /** Bytes of the host that go to the device in the job's turn. */
  readonly input?: { from: Region<Uint8Array>; to: Place; box: Triple };
  /** Bytes that the host is to have after the work. Known once the job is prepared. */
  readonly output?: { from: Place; box: Triple };
  /** Takes the memory that the work needs. Called at most once, and may throw. */
  prepare(): Work;
  receive?(output: Region<Uint8Array>, ending: Ending): void;
  /** Called once, however the job has ended, and before its observer. */
  conclude?(outcome: Outcome): void;
}

/** Hands a job its output. What that throws, as a detached array does, fails only this job. */
export function deliver(job: Job, output: Region<Uint8Array>, ending: Ending): void {
  try {
    job.receive?.(output, ending);
  } catch (error) {
    ending.failure = asDeviceError(error, "resources");
  }
}

export interface Ticket extends Submission {
  /** Nothing until the job has ended. Asked in the lane's order, and not again after an answer. */
  collect(): Ending | undefined;
}

/** Runs its jobs one after another. */
export interface Lane {
  /** Gives nothing if the job has to wait for news. Unless it `mayLinger`, it returns soon. */
  start(job: Job, mayLinger: boolean): Ticket | undefined;
}

export interface Engine {
  /** Why nothing runs any more. Tickets that have not ended then never will. */
  readonly loss: DeviceError | undefined;
  readonly maxPages: number;
  /** All of the memory, where the JavaScript thread can reach it. */
  readonly bytes: Uint8Array | undefined;
  /** False if the memory cannot be this large. */
  grow(pages: number): boolean;
  /** Copies at once, to memory that no job is using. */
  store(address: number, bytes: Uint8Array): void;
  learn(code: number, module: WebAssembly.Module): void;
  forget(code: number): void;
  /** Starts the Workers for about this many tiles, so that they load while code is made. */
  expect(tiles: number, units: Units): void;
  openLane(units: Units): Lane;
  /** Sees to what is due, and gives a count that changes whenever tickets may have ended. */
  news(): number;
  /** Blocks until the news differ or the time is up, or for less. Throws where it cannot. */
  awaitNews(seen: number, milliseconds: number): void;
  /** Keeps the process alive, and calls from the event loop when there may be news. */
  watch(onNews: () => void): void;
  stopWatching(): void;
}
