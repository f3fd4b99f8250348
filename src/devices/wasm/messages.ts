/** What the JavaScript thread and its Workers send each other. */
import type { Triple } from "../../compiler/cpu/launch.js";
import type { Region } from "../device.js";
import type { Ending, Place, Work } from "./work.js";

export type CodeMessage =
  { kind: "learn"; code: number; module: WebAssembly.Module } | { kind: "forget"; code: number };

/** The first message of a Worker in the pool. */
export interface JoinMessage {
  kind: "join";
  thread: number;
  memory: WebAssembly.Memory;
  control: SharedArrayBuffer;
}

export interface RunMessage {
  kind: "run";
  id: number;
  /** The size that the memory must have. */
  pages: number;
  work: Work;
  input?: { from: Region<Uint8Array>; to: Place; box: Triple };
  output?: { from: Place; box: Triple };
}

/** For the Worker that has a memory of its own. */
export type LoneMessage =
  | RunMessage
  | { kind: "store"; pages: number; address: number; bytes: Uint8Array }
  | { kind: "cancel"; id: number };

export type Request = CodeMessage | JoinMessage | LoneMessage;

export type Reply =
  /** The pool has news, or the lone Worker has started. */
  | { kind: "ring" }
  /** Of the lone Worker's oldest command. */
  | { kind: "ended"; ending: Ending; output?: Region<Uint8Array> };

/** What a Worker needs of Node or of a browser. */
export interface WorkerPort {
  post(reply: Reply, transfer?: ArrayBuffer[]): void;
  /** Milliseconds, on the clock of `WasmHost.now`. */
  now(): number;
  /** Runs a task after the messages that are waiting. */
  defer(task: () => void): void;
}
