/** What the device needs of Node or of a browser. */
import type { Reply, Request } from "./messages.js";

export interface WorkerListener {
  onReply(reply: Reply): void;
  /** The Worker could not start, or has ended by itself. */
  onFailure(reason: string): void;
}

export interface WorkerHandle {
  post(request: Request, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps the process alive. At first it does not. */
  keepAlive(isKept: boolean): void;
  /** It may run on for a while. The function that this gives tells whether it has really ended. */
  terminate(): () => boolean;
}

export interface WasmHost {
  name: string;
  /** 0 where it is not known. */
  megahertz: number;
  threads: number;
  /** The most memory that the device should take. */
  memoryBytes: number;
  /** Without shared memory the device lives in one Worker. */
  sharesMemory: boolean;
  /** The JavaScript thread may sleep, and Workers start while it does. */
  canBlock: boolean;
  /** Milliseconds, monotonic. */
  now(): number;
  /** Runs a task from the event loop. */
  defer(task: () => void): void;
  /** Engines make a call's code quickly at first, and a long call never gets the better code. */
  compile(bytes: Uint8Array<ArrayBuffer>, shouldOptimizeAtOnce: boolean): WebAssembly.Module;
  startWorker(listener: WorkerListener): WorkerHandle;
}
