/**
 * Streams: it starts their jobs on the engine in order, and reports their outcomes. A job that the
 * engine cannot take yet waits here, with those behind it.
 */
import {
  asDeviceError,
  type Command,
  type DeviceError,
  type Outcome,
  type Stream,
  type Submission,
} from "../device.js";
import type { Engine, Job, Lane, Ticket } from "./engine.js";
import { stopError } from "./errors.js";
import type { WasmHost } from "./host.js";
import { type Ending, Stop } from "./work.js";

/** A command from its submission to its report. */
interface Task {
  next: Task | undefined;
  job: Job | undefined;
  ticket: Ticket | undefined;
  /** Why it will never start. */
  refusal: DeviceError | undefined;
  isReported: boolean;
  observer(outcome: Outcome): void;
}

interface Backlog {
  lane: Lane;
  oldest: Task | undefined;
  newest: Task | undefined;
  waiting: Task | undefined;
}

export function toNanoseconds(milliseconds: number): bigint {
  return BigInt(Math.round(milliseconds * 1e6));
}

export class Dispatcher {
  private readonly backlogs = new Set<Backlog>();
  private reports = 0;
  private seenNews = 0;
  /** There may be something to start or report that the engine's news do not show. */
  private isDirty = false;
  private hasTurn = false;

  constructor(
    private readonly engine: Engine,
    private readonly host: WasmHost,
  ) {}

  get isBusy(): boolean {
    return this.backlogs.size > 0;
  }

  /** What `jobFor` throws fails the command, and no other. */
  createStream(lane: Lane, jobFor: (command: Command) => Job): Stream {
    const backlog: Backlog = { lane, oldest: undefined, newest: undefined, waiting: undefined };
    return {
      submit: (command, observer) => this.submit(backlog, () => jobFor(command), observer),
      release: (): void => {}, // An idle stream holds nothing.
    };
  }

  poll(): void {
    while (this.hasNews()) {
      this.isDirty = false;
      this.seenNews = this.engine.news();
      for (const backlog of this.backlogs) {
        this.startWaiting(backlog, true);
        this.reportEnded(backlog);
      }
    }
  }

  wait(): void {
    const before = this.reports;
    for (this.poll(); this.reports === before && this.isBusy; this.poll()) this.nap(Infinity);
  }

  nap(milliseconds: number): void {
    if (this.hasNews()) return;
    this.requestTurn(); // Blocking takes the place of listening from the event loop.
    this.engine.awaitNews(this.seenNews, milliseconds);
  }

  private submit(backlog: Backlog, makeJob: () => Job, observer: Task["observer"]): Submission {
    const task: Task = {
      next: undefined,
      job: undefined,
      ticket: undefined,
      refusal: this.engine.loss,
      isReported: false,
      observer,
    };
    try {
      if (!task.refusal) task.job = makeJob();
    } catch (error) {
      task.refusal = asDeviceError(error, "resources");
    }
    if (backlog.newest) backlog.newest.next = task;
    backlog.newest = task;
    backlog.oldest ??= task;
    backlog.waiting ??= task;
    this.backlogs.add(backlog);
    this.startWaiting(backlog, false);
    this.markDirty();
    return {
      hasStarted: () => task.isReported || (task.ticket?.hasStarted() ?? false),
      cancel: () => this.cancel(task),
    };
  }

  private cancel(task: Task): void {
    if (task.isReported) return;
    if (task.ticket) task.ticket.cancel();
    else task.refusal ??= stopError(Stop.cancelled);
    this.markDirty();
  }

  private hasNews(): boolean {
    const hasLostWork = this.engine.loss !== undefined && this.isBusy;
    return this.isDirty || hasLostWork || this.engine.news() !== this.seenNews;
  }

  private markDirty(): void {
    this.isDirty = true;
    this.requestTurn();
  }

  /** The engine is asked to ring only from the event loop, which a blocking program never enters. */
  private requestTurn(): void {
    if (this.hasTurn) return;
    this.hasTurn = true;
    this.host.defer(() => {
      this.hasTurn = false;
      this.takeTurn();
    });
  }

  private readonly takeTurn = (): void => {
    this.poll();
    if (!this.isBusy) {
      this.engine.stopWatching();
      return;
    }
    this.engine.watch(this.takeTurn);
    if (this.hasNews()) this.requestTurn();
  };

  private startWaiting(backlog: Backlog, mayLinger: boolean): void {
    for (let task = backlog.waiting; task; task = backlog.waiting) {
      task.refusal ??= this.engine.loss;
      try {
        if (task.job && !task.refusal) task.ticket = backlog.lane.start(task.job, mayLinger);
      } catch (error) {
        task.refusal = asDeviceError(error, "resources");
      }
      if (!task.ticket && !task.refusal) return;
      backlog.waiting = task.next;
    }
  }

  /** An observer may submit, poll, wait or throw, so all is in order before each is called. */
  private reportEnded(backlog: Backlog): void {
    for (let task = backlog.oldest; task && task !== backlog.waiting; task = backlog.oldest) {
      const ending = task.ticket?.collect();
      const error = ending
        ? (stopError(ending.stop) ?? ending.failure)
        : (task.refusal ?? this.engine.loss);
      if (!ending && !error) return;
      const outcome = this.outcomeOf(ending, error);
      task.job?.conclude?.(outcome);
      task.isReported = true;
      backlog.oldest = task.next;
      task.next = undefined;
      if (!backlog.oldest) {
        backlog.newest = undefined;
        this.backlogs.delete(backlog);
      }
      this.reports++;
      this.markDirty();
      task.observer(outcome);
    }
  }

  /** A page's clock stands still while the machine sleeps, which puts later Workers' ahead of it. */
  private outcomeOf(ending: Ending | undefined, error: DeviceError | undefined): Outcome {
    const now = this.host.now();
    const { startTime, endTime } = ending ?? { startTime: now, endTime: now };
    const lead = Math.max(endTime - now, 0);
    return {
      startTime: toNanoseconds(startTime - lead),
      endTime: toNanoseconds(endTime - lead),
      error,
    };
  }
}
