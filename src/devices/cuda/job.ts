/** What a stream needs to know of a command of any kind. */
import type { Outcome } from "../device.js";
import type { Span } from "../spans.js";
import type { Handle } from "./driver.js";

/** Work that is handed to the driver in one go. Its end is seen by an event. */
export interface Step {
  /** Pinned memory that the stream lends it, from `enqueue` until after `conclude`. */
  readonly blockBytes?: number;
  /** Host memory that `enqueue` reads, and that `conclude` writes. */
  readonly reads?: Span;
  readonly writes?: Span;
  /** Pinned host memory that the GPU itself reads or writes. */
  readonly touches?: Span;
  /** Its work is all in `conclude`, and the GPU may use what that writes, so no step may pass it. */
  readonly isOnHost?: boolean;
  /** Shared by steps that should take about as long as each other. The stream keeps it up. */
  readonly history?: { lastMilliseconds: number };
  enqueue(stream: Handle, block: Span): void;
  /** Called once the GPU has done the work. */
  conclude?(block: Span, outcome: Outcome): void;
}

/** A command's steps, made as the stream has room. Whatever throws fails that command alone. */
export type Job = Iterator<Step, void>;
