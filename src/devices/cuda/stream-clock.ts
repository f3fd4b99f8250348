/**
 * Times the commands of one stream by the GPU's events, on the scale of the host's clock.
 *
 * Events give only intervals. A command sent to an idle stream starts as it is sent, and one behind
 * another is placed by the interval between the two. So no time is later than the true one.
 */
import type { Outcome } from "../device.js";
import type { Context } from "./context.js";
import { cuda, type Handle, Status } from "./driver.js";

const milliseconds = new Float32Array(1);

/** Zero on a GPU that is lost. */
function nanosecondsBetween(from: Handle, to: Handle): bigint {
  if (cuda().cuEventElapsedTime(milliseconds, from, to) !== Status.success) return 0n;
  return BigInt(Math.max(Math.round(milliseconds[0] * 1e6), 0));
}

export class StreamClock {
  /** Of the commands that have been sent, and of which no step has ended. */
  private readonly starts: { event: Handle; isBehindAnother: boolean }[] = [];
  /** The latest event that has been placed. */
  private latest: Handle | undefined = undefined;
  private latestTime = 0n;

  constructor(
    private readonly context: Context,
    private readonly stream: Handle,
  ) {}

  /** Before a command's first step is enqueued. */
  start(outcome: Outcome, isBehindAnother: boolean): void {
    const event = this.context.timedEvents.take();
    this.starts.push({ event, isBehindAnother });
    outcome.startTime = process.hrtime.bigint();
    cuda().cuEventRecord(event, this.stream);
  }

  /** When a step has ended. The clock takes over its event. */
  reach(outcome: Outcome, event: Handle, isFirstStep: boolean): void {
    const start = isFirstStep ? this.starts.shift() : undefined;
    if (start) {
      this.place(start.event, start.isBehindAnother);
      if (this.latestTime < outcome.startTime) this.latestTime = outcome.startTime;
      outcome.startTime = this.latestTime;
    }
    this.place(event, true);
    outcome.endTime = this.latestTime;
  }

  release(): void {
    if (this.latest) this.context.timedEvents.giveBack(this.latest);
  }

  private place(event: Handle, followsLatest: boolean): void {
    if (this.latest && followsLatest) {
      this.latestTime += nanosecondsBetween(this.latest, event);
      // The two clocks drift apart, and the GPU's must not get ahead.
      const now = process.hrtime.bigint();
      if (this.latestTime > now) this.latestTime = now;
    }
    this.release();
    this.latest = event;
  }
}
