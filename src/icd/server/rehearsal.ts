/**
 * Warms up the compiler while a host that has made a context is busy with something else, as most
 * are with loading their data. A call that comes meanwhile waits for the end of one step.
 */
import { availableParallelism } from "node:os";

/** A host that makes its calls in a row never pauses this long. */
const FIRST_PAUSE_MILLISECONDS = 1;

export class Rehearsal {
  /** How long the host must be quiet before a step. It doubles whenever a step has held up a call. */
  pauseMilliseconds = FIRST_PAUSE_MILLISECONDS;
  private isOver = availableParallelism() < 2;

  constructor(private readonly steps: Iterator<void>) {}

  get isDue(): boolean {
    return !this.isOver;
  }

  continueUntil(isInterrupted: () => boolean): void {
    if (isInterrupted()) return;
    try {
      do this.isOver = this.steps.next().done === true;
      while (!this.isOver && !isInterrupted());
    } catch {
      this.isOver = true; // The host's own launch meets the same fault, and reports it.
    }
    this.pauseMilliseconds *= 2;
  }
}
