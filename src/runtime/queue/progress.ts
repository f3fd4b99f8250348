/** The execution status of a command or a user event, and those who watch it. */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { Scheduler } from "./scheduler.js";

interface Watcher {
  status: number;
  notify: () => void;
}

export class Progress {
  /** Falls from `CL_QUEUED` to `CL_COMPLETE`, or to the code of `failure`. */
  status: number = cl.CL_QUEUED;
  /** A command can know that it has failed before its turn comes to end. */
  failure: ClError | undefined = undefined;
  private watchers: Watcher[] | undefined = undefined;

  constructor(readonly scheduler: Scheduler) {}

  get hasEnded(): boolean {
    return this.status <= cl.CL_COMPLETE;
  }

  /** Calls `notify` once the status is this one or a later one. */
  watch(status: number, notify: () => void): void {
    if (this.status <= status) {
      this.scheduler.defer(notify);
    } else {
      this.watchers ??= [];
      this.watchers.push({ status, notify });
    }
  }

  reach(status: number): void {
    this.status = status;
    const { watchers, scheduler } = this;
    if (!watchers) return;
    this.watchers = watchers.filter((watcher) => watcher.status < status);
    const due = watchers.filter((watcher) => watcher.status >= status);
    scheduler.pause();
    for (const { notify } of due.sort((a, b) => b.status - a.status)) scheduler.defer(notify);
    scheduler.resume();
  }
}

/** What a failure means to those who waited for it. The first cause stays its reason. */
export function waitFailure(cause: ClError): ClError {
  const code = cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (cause.code === code) return cause;
  return new ClError(code, `an event that was waited for failed with ${cause.message}`);
}
