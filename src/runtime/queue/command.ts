/** A node of the graph of commands: some work, what it waits for, and what it keeps alive. */

import type { Command as DeviceWork, Submission } from "../../devices/device.js";
import { fromDeviceError } from "../checks.js";
import * as cl from "../constants.js";
import type { Family, FamilyOutcome } from "../enqueue/family.js";
import { ClError } from "../error.js";
import { type Access, claim, movesAcross, needsMoves, startMoves } from "../memory/migration.js";
import type { Shared } from "../object.js";
import type { Channel } from "./channel.js";
import { Progress, waitFailure } from "./progress.js";
import type { Queue } from "./queue.js";

/** The command ends with what this gives, or at once. */
type HostRun = () => void | Promise<void> | Progress;

/** What a queue's streams cannot take, since it needs the JavaScript thread until it has ended. */
type HostWork = { kind: "host"; run: HostRun } | Family;

export type Work = DeviceWork | HostWork;

export function needsHost(work: Work): work is HostWork {
  return work.kind === "host" || work.kind === "family";
}

/** A command as an entry point makes it, checked and ready to be enqueued. */
export interface Order {
  /** Its `cl_command_type`. */
  type: number;
  work: Work;
  /** What must outlive it. */
  uses: readonly Shared[];
  /** The bytes that it touches, in a context with several memories. */
  accesses?: readonly Access[];
}

export interface Times {
  queued: bigint;
  submitted: bigint;
  started: bigint;
  ended: bigint;
  /** When the last of its child kernels ended, if that is later. */
  completed?: bigint;
}

export const NO_WORK: DeviceWork = { kind: "marker" };

export class Command extends Progress {
  readonly type: number;
  /** Present if the queue is profiled. */
  readonly times: Times | undefined;
  work: Work;
  accesses: readonly Access[] | undefined;
  /** How many of the events that it waits for have not ended. */
  blockers = 0;
  /** The command behind it, while both wait in an in-order queue. */
  next: Command | undefined = undefined;
  private uses: readonly Shared[];
  private submission: Submission | undefined = undefined;

  constructor(
    readonly queue: Queue,
    order: Order,
    readonly hasEvent: boolean,
  ) {
    super(queue.scheduler);
    this.type = order.type;
    this.work = order.work;
    this.uses = order.uses;
    this.accesses = order.accesses;
    queue.hold();
    for (const used of order.uses) used.hold();
    if (queue.isProfiled) {
      const now = queue.device.backend.now();
      this.times = { queued: now, submitted: now, started: now, ended: now };
    }
  }

  /** Makes it wait for `earlier`, and fail if that does. */
  dependOn(earlier: Progress): void {
    if (earlier.hasEnded) this.inheritFailure(earlier);
    else this.blockOn(earlier, () => this.inheritFailure(earlier));
  }

  /** Makes it wait for `earlier`, however that ends. */
  follow(earlier: Progress): void {
    if (!earlier.hasEnded) this.blockOn(earlier);
  }

  private blockOn(earlier: Progress, onEnd?: () => void): void {
    this.blockers++;
    earlier.watch(cl.CL_COMPLETE, () => {
      // Cancelling has already let it go.
      if (this.blockers === 0) return;
      onEnd?.();
      if (--this.blockers === 0) this.queue.ordering.unblock(this);
    });
  }

  private inheritFailure({ failure }: Progress): void {
    if (failure) this.abandon(waitFailure(failure));
  }

  /** Whether some of its bytes must first come from another device. */
  needsMoves(): boolean {
    return this.accesses?.some(needsMoves) ?? false;
  }

  /** In its turn, tells whether it may start. If not, it waits for moves, and is then unblocked. */
  gatherMemory(): boolean {
    if (!this.accesses) return true;
    for (const access of this.accesses) {
      const underWay = movesAcross(access);
      for (const move of underWay) this.follow(move);
      if (underWay.length > 0) continue;
      for (const move of startMoves(access)) this.blockOn(move, () => this.checkArrival(move));
    }
    if (this.blockers > 0) return false;
    this.accesses.forEach(claim);
    return true;
  }

  private checkArrival({ failure }: Progress): void {
    if (!failure || this.failure) return;
    this.fail(failure);
    this.abandon(failure);
  }

  /** It still ends in its turn, so that the end of a command implies that of those before it. */
  private abandon(failure: ClError): void {
    this.failure ??= failure;
    this.work = NO_WORK;
    this.accesses = undefined;
  }

  /** Markers and barriers stay, since later commands rely on them for their order. */
  cancel(): void {
    if (this.type === cl.CL_COMMAND_MARKER || this.type === cl.CL_COMMAND_BARRIER) return;
    // Bytes that it was to overwrite have not been fetched, so skipping it now would lose them.
    if (!this.accesses?.some(({ mode }) => mode === "overwrite")) this.submission?.cancel();
    if (this.status !== cl.CL_QUEUED) return;
    this.abandon(new ClError(cl.CL_INVALID_OPERATION, "the command was cancelled"));
    if (this.blockers === 0) return;
    this.blockers = 0;
    this.scheduler.defer(() => this.queue.ordering.unblock(this));
  }

  /** Devices do not report that a command has started, so the status is brought up when asked. */
  refreshStatus(): void {
    if (this.status === cl.CL_SUBMITTED && this.submission?.hasStarted()) this.reach(cl.CL_RUNNING);
  }

  submit(work: DeviceWork, channel: Channel): void {
    if (this.times) this.times.submitted = this.queue.device.backend.now();
    this.submission = channel.submit(work, this);
    this.reach(cl.CL_SUBMITTED);
  }

  /** Runs host work, or ends a marker, once nothing is ahead of it. */
  runHere(): void {
    const { work, times } = this;
    if (times) times.submitted = times.started = this.queue.device.backend.now();
    if (!needsHost(work)) {
      this.endHere();
      return;
    }
    this.reach(cl.CL_RUNNING);
    if (work.kind === "host") {
      this.scheduler.defer(() => this.runOnHost(work.run));
    } else {
      this.submission = work;
      this.scheduler.defer(() => work.run((outcome) => this.endOnDevice(outcome)));
    }
  }

  private runOnHost(run: HostRun): void {
    const fail = (error: unknown): void => {
      this.fail(new ClError(cl.CL_OUT_OF_RESOURCES, `the native kernel threw ${error}`));
      this.endHere();
    };
    try {
      const result = run();
      if (result instanceof Promise) result.then(() => this.endHere(), fail);
      else if (result instanceof Progress) result.watch(cl.CL_COMPLETE, () => this.endWith(result));
      else this.endHere();
    } catch (error) {
      fail(error);
    }
  }

  private endWith({ failure }: Progress): void {
    if (failure) this.fail(failure);
    this.endHere();
  }

  private endHere(): void {
    if (this.times) this.times.ended = this.queue.device.backend.now();
    this.end();
  }

  endOnDevice({ startTime, endTime, completeTime, printed, error, failure }: FamilyOutcome): void {
    const { times, scheduler } = this;
    if (times) {
      times.started = startTime > times.submitted ? startTime : times.submitted;
      times.ended = endTime > times.started ? endTime : times.started;
      if (completeTime && completeTime > times.ended) times.completed = completeTime;
    }
    scheduler.pause();
    if (printed) scheduler.defer(() => this.queue.context.print(printed));
    if (error?.kind === "cancelled") this.failure ??= fromDeviceError(error);
    else if (error) this.fail(fromDeviceError(error));
    else if (failure) this.fail(failure);
    this.end();
    scheduler.resume();
  }

  private fail(error: ClError): void {
    this.failure = error;
    if (!this.hasEvent) this.queue.unreportedFailure ??= error;
    this.queue.context.reportFailure(error);
  }

  private end(): void {
    const { queue, scheduler } = this;
    scheduler.pause();
    if (this.hasEvent) this.failure ??= queue.takeUnreportedFailure();
    for (const used of this.uses) used.drop();
    // An event can live long, and should not keep the host's arrays with it.
    this.uses = [];
    this.accesses = undefined;
    this.work = NO_WORK;
    this.submission = undefined;
    this.reach(this.failure?.code ?? cl.CL_COMPLETE);
    queue.ordering.remove(this);
    queue.drop();
    scheduler.resume();
  }
}
