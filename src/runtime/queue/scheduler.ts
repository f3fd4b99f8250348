/**
 * Decides when the application's callbacks and the edges of the graph of commands run.
 *
 * They run one after another from a list, and never while the graph is being changed. So a callback
 * may call the API, and a chain of any length takes no more stack than one link.
 */
import type { Device } from "../../devices/device.js";

/** How many commands a root device has been given and has not yet reported. */
export interface Load {
  readonly device: Device;
  commands: number;
}

const MIN_NAP_MILLISECONDS = 0.02;
const MAX_NAP_MILLISECONDS = 1;
const NAP_SHARE_OF_WAIT = 1 / 64;

/** How long to sleep between polls, so that a wait ends little late and a long one costs little. */
function napLength(waitedMilliseconds: number): number {
  const length = NAP_SHARE_OF_WAIT * waitedMilliseconds;
  return Math.min(Math.max(length, MIN_NAP_MILLISECONDS), MAX_NAP_MILLISECONDS);
}

export class Scheduler {
  private readonly tasks: (() => void)[] = [];
  private nextTask = 0;
  private pauses = 0;
  private readonly loads: Load[] = [];

  loadOf(device: Device): Load {
    let load = this.loads.find((candidate) => candidate.device === device);
    if (!load) {
      load = { device, commands: 0 };
      this.loads.push(load);
    }
    return load;
  }

  /** Runs the task now, or as soon as the runtime is no longer paused. */
  defer(task: () => void): void {
    this.tasks.push(task);
    if (this.pauses === 0) this.runTasks();
  }

  pause(): void {
    this.pauses++;
  }

  resume(): void {
    if (--this.pauses === 0 && this.tasks.length > 0) this.runTasks();
  }

  poll(): void {
    for (const load of this.loads) {
      if (load.commands > 0) load.device.poll();
    }
  }

  /** Blocks until `isDone`. Gives false if the devices fall idle first, as no more can happen. */
  blockUntil(isDone: () => boolean): boolean {
    for (let napped = 0; ; ) {
      // A callback that blocks must not hold up the tasks behind it.
      this.runTasks();
      if (isDone()) return true;
      const busy = this.loads.find((load) => load.commands > 0);
      if (!busy) return false;
      if (this.loads.some((load) => load !== busy && load.commands > 0)) {
        napped += this.napAndPoll(napLength(napped));
      } else {
        busy.device.wait();
      }
    }
  }

  /** Waiting on one device would leave the outcomes of the others, and what follows them, lying. */
  private napAndPoll(milliseconds: number): number {
    const napper = this.loads.find(({ device, commands }) => commands > 0 && device.nap);
    if (napper) napper.device.nap?.(milliseconds);
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
    this.poll();
    return milliseconds;
  }

  private runTasks(): void {
    this.pauses++;
    while (this.nextTask < this.tasks.length) {
      try {
        this.tasks[this.nextTask++]();
      } catch (error) {
        // A callback's exception belongs to no caller. It surfaces as one from a timer would.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
    this.tasks.length = 0;
    this.nextTask = 0;
    this.pauses--;
  }
}
