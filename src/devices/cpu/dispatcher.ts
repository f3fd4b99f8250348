/**
 * Streams: it sends their commands to the pool in order, and reports their outcomes.
 *
 * A command goes to the pool when it is submitted, unless it must wait for its code, for a free
 * queue or for the calling thread. Those behind it then wait as well.
 */
import { setImmediate } from "node:timers";
import { asDeviceError, DeviceError, type Outcome, type Submission } from "../device.js";
import type { Job } from "./job.js";
import { libc } from "./native.js";
import { awaitReadable } from "./pool/bell.js";
import { RecordState, StopReason } from "./pool/layout.js";
import type { Pool, Units } from "./pool/pool.js";
import { type PoolRecord, RecordStore } from "./pool/records.js";

/** How long a waiting thread looks for other threads' last tiles to end, before it sleeps. */
const PATIENCE_NANOSECONDS = 50_000;

function failure(error: DeviceError): Outcome {
  const time = process.hrtime.bigint();
  return { startTime: time, endTime: time, error };
}

function stopError(reason: number): DeviceError {
  return reason === StopReason.cancelled
    ? new DeviceError("cancelled", "the command was cancelled")
    : new DeviceError("allocation", "cannot allocate the kernel's local and private memory");
}

export class Task implements Submission {
  next: Task | undefined = undefined;
  record: PoolRecord | undefined = undefined;
  outcome: Outcome | undefined = undefined;
  /** Why it could not be sent. */
  error: DeviceError | undefined = undefined;
  isCancelled = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    readonly job: Job,
    readonly observer: (outcome: Outcome) => void,
  ) {}

  hasStarted(): boolean {
    return this.record ? this.record.state() !== RecordState.queued : this.outcome !== undefined;
  }

  cancel(): void {
    if (this.outcome || this.record?.state() === RecordState.done) return;
    this.isCancelled = true;
    this.record?.cancel();
    this.dispatcher.noteChange();
  }

  /** Blocks until no thread is running it, nor ever will. It is not reported. */
  abandon(): void {
    this.record?.cancel();
    while (this.record?.state() === RecordState.running) libc().usleep(1000);
  }
}

/** The tasks of one stream that are not yet reported. */
export class TaskList {
  first: Task | undefined = undefined;
  last: Task | undefined = undefined;
  firstUnsent: Task | undefined = undefined;
  /** Both are set while it has records in the pool. */
  queue: number | undefined = undefined;
  lastRecord: PoolRecord | undefined = undefined;

  /** The device's own tasks, such as compilations, are `isInternal`: `wait` is not for them. */
  constructor(
    readonly units: Units,
    readonly isInternal: boolean,
  ) {}

  isPoolBusyWithIt(): boolean {
    return this.lastRecord !== undefined && this.lastRecord.state() !== RecordState.done;
  }
}

export class Dispatcher {
  private pool: Pool | undefined = undefined;
  private poolError: DeviceError | undefined = undefined;
  private readonly records = new RecordStore();
  private readonly busyLists = new Set<TaskList>();
  /** Commands that the runtime has submitted, and those of them that it has been told of. */
  private submitted = 0;
  private reported = 0;
  private seenCompletions = 0;
  /** There may be something to send or report that the pool's completions do not show. */
  private hasChanged = false;
  private isTurnScheduled = false;
  private readonly chores: (() => void)[] = [];

  constructor(private readonly startPool: () => Pool) {}

  submit(list: TaskList, job: Job, observer: (outcome: Outcome) => void): Task {
    const task = new Task(this, job, observer);
    if (list.last) list.last.next = task;
    else {
      list.first = task;
      this.busyLists.add(list);
    }
    list.last = task;
    list.firstUnsent ??= task;
    if (!list.isInternal) this.submitted++;
    this.send(list, false);
    if (task.record) this.scheduleTurn();
    else this.noteChange();
    return task;
  }

  get isBusy(): boolean {
    return this.submitted > this.reported;
  }

  noteChange(): void {
    this.hasChanged = true;
    this.scheduleTurn();
  }

  /** The chore is done when this thread next waits for commands, or in the event loop's turn. */
  putOff(chore: () => void): void {
    this.chores.push(chore);
    this.scheduleTurn();
  }

  private doChores(): void {
    while (this.chores.length > 0) this.chores.shift()?.();
  }

  poll(): void {
    while (this.hasNews()) {
      this.hasChanged = false;
      this.seenCompletions = this.pool?.completions() ?? 0;
      for (const list of this.busyLists) {
        this.send(list, true);
        this.report(list);
      }
    }
  }

  wait(): void {
    this.doChores();
    const before = this.reported;
    const isWaiting = (): boolean => this.reported === before && this.submitted > before;
    for (this.poll(); isWaiting(); this.poll()) {
      const pool = this.pool as Pool;
      // A long tile of one stream must not keep this thread from the outcomes of another.
      pool.assist(this.seenCompletions, PATIENCE_NANOSECONDS, pool.queuesInUse > 1);
      if (!this.hasNews()) this.sleep(-1, -1);
    }
  }

  assist(): boolean {
    this.doChores();
    if (!this.pool || this.pool.queuesInUse === 0) return false;
    this.scheduleTurn(); // Taking the seat stops the pool from ringing.
    return this.pool.assist(this.seenCompletions, 0, true);
  }

  sleep(descriptor: number, timeoutMilliseconds: number): void {
    if (this.hasChanged) return;
    if (this.pool) this.pool.sleep(this.seenCompletions, descriptor, timeoutMilliseconds);
    else awaitReadable(descriptor, -1, timeoutMilliseconds);
    this.scheduleTurn();
  }

  private hasNews(): boolean {
    return this.hasChanged || (this.pool?.completions() ?? 0) !== this.seenCompletions;
  }

  /**
   * The pool is told to ring only once the event loop has control, which a program that blocks
   * for its commands never gives it.
   */
  private scheduleTurn(): void {
    if (this.isTurnScheduled) return;
    this.isTurnScheduled = true;
    setImmediate(() => {
      this.isTurnScheduled = false;
      this.takeTurn();
    });
  }

  private readonly takeTurn = (): void => {
    this.doChores();
    this.poll();
    if (this.busyLists.size === 0) {
      this.pool?.stopWatching();
      this.records.trim();
      return;
    }
    this.pool?.watch(this.takeTurn);
    if (this.hasNews()) this.scheduleTurn();
  };

  private send(list: TaskList, mayBlock: boolean): void {
    for (let task = list.firstUnsent; task; task = list.firstUnsent) {
      try {
        if (!task.isCancelled && !this.start(list, task, mayBlock)) return;
      } catch (error) {
        task.error = asDeviceError(error, "resources");
      }
      list.firstUnsent = task.next;
    }
  }

  /** The result is false if the task has to wait. */
  private start(list: TaskList, task: Task, mayBlock: boolean): boolean {
    const { job } = task;
    if (job.isReady?.() === false) return false;
    const isNext = !list.isPoolBusyWithIt();
    if (job.onCallingThread) {
      if (!isNext || !mayBlock) return false;
      const pool = this.startedPool();
      task.record = this.encode(job, pool);
      pool.runOnThisThread(task.record);
      return true;
    }
    if (isNext && job.runAtOnce && job.isSmall?.(this.pool !== undefined)) {
      const startTime = process.hrtime.bigint();
      job.runAtOnce();
      task.outcome = { startTime, endTime: process.hrtime.bigint() };
      return true;
    }
    return this.publish(list, task);
  }

  private publish(list: TaskList, task: Task): boolean {
    const pool = this.startedPool();
    if (list.queue === undefined && !pool.hasFreeQueue()) return false;
    const record = this.encode(task.job, pool);
    task.record = record;
    list.queue ??= pool.takeQueue(list.units);
    list.lastRecord?.link(record);
    list.lastRecord = record;
    pool.publish(list.queue, record);
    return true;
  }

  private encode(job: Job, pool: Pool): PoolRecord {
    const record = this.records.take(job.payloadBytes);
    job.encode(record, pool.routines);
    return record;
  }

  startedPool(): Pool {
    if (this.poolError) throw this.poolError;
    try {
      this.pool ??= this.startPool();
      return this.pool;
    } catch (error) {
      this.poolError = asDeviceError(error, "resources");
      throw this.poolError;
    }
  }

  /** An observer may submit, poll, wait or throw, so all is in order before each is called. */
  private report(list: TaskList): void {
    for (let task = list.first; task && task !== list.firstUnsent; task = list.first) {
      if (task.record && task.record.state() !== RecordState.done) return;
      task.outcome ??= task.record
        ? this.retire(list, task.job, task.record)
        : failure(task.error ?? stopError(StopReason.cancelled));
      task.record = undefined;
      list.first = task.next;
      task.next = undefined;
      if (!list.first) {
        list.last = undefined;
        this.busyLists.delete(list);
      }
      if (!list.isInternal) this.reported++;
      this.noteChange();
      task.observer(task.outcome);
    }
  }

  private retire(list: TaskList, job: Job, record: PoolRecord): Outcome {
    const outcome: Outcome = {
      startTime: record.time("startTime"),
      endTime: record.time("endTime"),
    };
    if (record.stopReason() !== StopReason.none) outcome.error = stopError(record.stopReason());
    try {
      job.conclude?.(record, outcome);
    } catch (error) {
      outcome.error ??= asDeviceError(error, "resources");
    }
    this.records.giveBack(record);
    if (record === list.lastRecord) {
      this.pool?.releaseQueue(list.queue as number);
      list.queue = undefined;
      list.lastRecord = undefined;
    }
    return outcome;
  }
}
