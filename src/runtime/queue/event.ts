/** Events: the application's handles on commands, and user events. */
import { invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import { ClError } from "../error.js";
import { handles, type InfoTable, int32, int64 } from "../info.js";
import { Command, type Times } from "./command.js";
import { Progress } from "./progress.js";
import type { Queue } from "./queue.js";

export class ClEvent extends ContextObject {
  static readonly noun = "event";
  static readonly invalidCode = cl.CL_INVALID_EVENT;

  /** Its maker sets this at once. */
  progress!: Progress;

  constructor(
    context: Context,
    /** A user event has none. */
    readonly queue?: Queue,
  ) {
    super(context);
    queue?.hold();
  }

  get command(): Command | undefined {
    return this.progress instanceof Command ? this.progress : undefined;
  }

  /** Asks the devices first, so that a caller who polls and never yields sees it change. */
  currentStatus(): number {
    if (!this.progress.hasEnded) this.progress.scheduler.poll();
    this.command?.refreshStatus();
    return this.progress.status;
  }

  addCallback(status: number, callback: (status: number) => void): void {
    if (status !== cl.CL_COMPLETE && status !== cl.CL_RUNNING && status !== cl.CL_SUBMITTED) {
      throw invalidValue("a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    }
    const { progress } = this.hold();
    progress.watch(status, () => {
      try {
        callback(progress.status < 0 ? progress.status : status);
      } finally {
        this.drop();
      }
    });
  }

  setUserStatus(status: number): void {
    const { progress } = this;
    if (this.queue) throw new ClError(cl.CL_INVALID_EVENT, "only a user event's status can be set");
    if (!Number.isInteger(status) || status > cl.CL_COMPLETE) {
      throw invalidValue("a user event's status can become only CL_COMPLETE or a negative number");
    }
    if (progress.hasEnded) {
      throw new ClError(cl.CL_INVALID_OPERATION, "this user event's status has already been set");
    }
    if (status < 0) progress.failure = new ClError(status, `a user event was set to ${status}`);
    progress.reach(status);
  }

  protected dispose(): void {
    this.queue?.drop();
  }
}

export function createUserEvent(context: Context): ClEvent {
  const event = new ClEvent(context);
  event.progress = new Progress(context.platform.scheduler);
  event.progress.reach(cl.CL_SUBMITTED);
  return event;
}

export const eventInfo: InfoTable<ClEvent> = {
  [cl.CL_EVENT_COMMAND_QUEUE]: (event) => handles(event.queue),
  [cl.CL_EVENT_CONTEXT]: (event) => handles(event.context),
  [cl.CL_EVENT_COMMAND_TYPE]: (event) => int32(event.command?.type ?? cl.CL_COMMAND_USER),
  [cl.CL_EVENT_COMMAND_EXECUTION_STATUS]: (event) => int32(event.currentStatus()),
  [cl.CL_EVENT_REFERENCE_COUNT]: (event) => int32(event.referenceCount),
};

function timesOf(event: ClEvent): Times {
  const times = event.command?.times;
  if (times && event.currentStatus() === cl.CL_COMPLETE) return times;
  throw new ClError(
    cl.CL_PROFILING_INFO_NOT_AVAILABLE,
    times
      ? "the command has not completed"
      : "only the commands of a queue with CL_QUEUE_PROFILING_ENABLE are timed",
  );
}

export const profilingInfo: InfoTable<ClEvent> = {
  [cl.CL_PROFILING_COMMAND_QUEUED]: (event) => int64(timesOf(event).queued),
  [cl.CL_PROFILING_COMMAND_SUBMIT]: (event) => int64(timesOf(event).submitted),
  [cl.CL_PROFILING_COMMAND_START]: (event) => int64(timesOf(event).started),
  [cl.CL_PROFILING_COMMAND_END]: (event) => int64(timesOf(event).ended),
  [cl.CL_PROFILING_COMMAND_COMPLETE]: (event) => {
    const { ended, completed = ended } = timesOf(event);
    return int64(completed);
  },
};
