/**
 * Tells JavaScript when events of an installed driver reach a status, by asking the driver.
 *
 * A timer asks about all of them. One wait on a thread of libuv's pool makes the usual case prompt,
 * and leaves the rest of that small pool to the program.
 */
import type { Handle } from "../../runtime/api-types.js";
import {
  CL_COMPLETE,
  CL_EVENT_COMMAND_EXECUTION_STATUS,
  CL_EVENT_COMMAND_QUEUE,
} from "../../runtime/constants.js";
import type { EntryPoints } from "../driver.js";

const POLL_MILLISECONDS = 2;

interface Watch {
  event: Handle;
  status: number;
  callback: (status: number) => void;
}

export function infoNumber(answer: Uint8Array): number {
  const view = new DataView(answer.buffer, answer.byteOffset);
  return answer.length === 8 ? Number(view.getBigUint64(0, true)) : view.getInt32(0, true);
}

export class EventWatcher {
  /** A wait that only JavaScript can end would keep the process from exiting, so none starts. */
  readonly unsetUserEvents = new Set<Handle>();
  private readonly watches = new Set<Watch>();
  private timer?: NodeJS.Timeout;
  private isThreadWaiting = false;

  constructor(
    private readonly api: EntryPoints,
    private readonly waitOnThread: (event: Handle, done: () => void) => void,
  ) {}

  /** Calls back from the event loop, which it holds open, with `status` or with the event's error. */
  watch(event: Handle, status: number, callback: (status: number) => void): void {
    const queue = infoNumber(this.api.getEventInfo(event, CL_EVENT_COMMAND_QUEUE));
    if (queue !== 0) this.api.flush(queue);
    this.api.retainEvent(event);
    this.watches.add({ event, status, callback });
    this.schedule();
  }

  ended(event: Handle): Promise<number> {
    return new Promise((resolve) => this.watch(event, CL_COMPLETE, resolve));
  }

  statusOf(event: Handle): number {
    return infoNumber(this.api.getEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS));
  }

  private sweep(): void {
    try {
      for (const watch of this.watches) {
        const status = this.statusOf(watch.event);
        if (status > watch.status) continue;
        this.watches.delete(watch);
        try {
          watch.callback(status < 0 ? status : watch.status);
        } finally {
          this.api.releaseEvent(watch.event);
        }
      }
    } finally {
      this.schedule();
    }
  }

  private schedule(): void {
    const [oldest] = this.watches;
    if (!oldest) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    this.timer ??= setInterval(() => this.sweep(), POLL_MILLISECONDS);
    if (this.isThreadWaiting || this.unsetUserEvents.size > 0) return;
    this.isThreadWaiting = true;
    this.api.retainEvent(oldest.event);
    this.waitOnThread(oldest.event, () => {
      this.isThreadWaiting = false;
      this.api.releaseEvent(oldest.event);
      this.sweep();
    });
  }
}
