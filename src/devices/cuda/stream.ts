/**
 * A stream of commands on a CUDA stream.
 *
 * A command's steps go to the driver when it is submitted, each followed by an event. A step is held
 * back, with all behind it, while too many are in flight or while it needs host memory that an
 * earlier one has still to use. `advance` moves the stream on.
 */
import {
  asDeviceError,
  type Command,
  DeviceError,
  type Outcome,
  type Submission,
} from "../device.js";
import type { Span } from "../spans.js";
import type { Context, Spares } from "./context.js";
import { check, cuda, type Handle } from "./driver.js";
import type { Job, Step } from "./job.js";
import { launchJob } from "./launch.js";
import { type Gpu, overlap } from "./memory.js";
import { StreamClock } from "./stream-clock.js";
import { copyJob, fillJob } from "./transfer.js";

/** With about a thousand entries in its queue, the driver blocks the caller. */
const MAX_STEPS_IN_FLIGHT = 256;
/** Blocks that stay in the host's cache are copied a quarter faster than those of a larger ring. */
const MAX_BLOCK_BYTES_IN_FLIGHT = 4 * 2 ** 20;
/** With more steps queued the GPU stays busy, however late the host hears of the first. */
const MAX_URGENT_STEPS = 2;

const NO_BLOCK: Span = { start: 0, byteLength: 0 };

function* markerJob(): Job {
  yield { enqueue: () => {} };
}

function jobFor(command: Command, gpu: Gpu): Job {
  if (command.kind === "marker") return markerJob();
  if (command.kind === "launch") {
    return command.range.globalSize.includes(0) ? markerJob() : launchJob(command);
  }
  if (command.box.includes(0)) return markerJob();
  return command.kind === "fill" ? fillJob(command) : copyJob(command, gpu.pinned);
}

function meets(a: Span | undefined, b: Span | undefined): boolean {
  return a !== undefined && b !== undefined && overlap(a, b);
}

/** The host uses its memory out of the stream's order: before the GPU's work, or after it. */
function mustFollow(step: Step, earlier: Step): boolean {
  return (
    meets(step.reads, earlier.writes) ||
    meets(step.reads, earlier.touches) ||
    meets(step.touches, earlier.writes)
  );
}

class Task implements Submission {
  next: Task | undefined = undefined;
  readonly outcome: Outcome = { startTime: 0n, endTime: 0n };
  /** Taken from the job, and not yet sent. */
  heldStep: Step | undefined = undefined;
  stepsSent = 0;
  stepsDone = 0;
  isFirst = false;

  constructor(
    /** It also keeps the command's host memory from being collected. */
    readonly command: Command,
    public job: Job | undefined,
    readonly observer: (outcome: Outcome) => void,
  ) {}

  hasStarted(): boolean {
    return this.isFirst && this.stepsSent > 0;
  }

  /** What the driver has cannot be called back. */
  cancel(): void {
    if (this.job) this.fail(new DeviceError("cancelled", "the command was cancelled"));
  }

  fail(error: DeviceError): void {
    this.outcome.error ??= error;
    this.job = this.heldStep = undefined;
  }
}

interface Flight {
  task: Task;
  step: Step;
  block: Span;
  event: Handle;
}

export class CudaStream {
  readonly context: Context;
  private readonly handle: Handle;
  private readonly events: Spares<Handle>;
  private readonly clock: StreamClock | undefined;
  private first: Task | undefined = undefined;
  private last: Task | undefined = undefined;
  private firstUnsent: Task | undefined = undefined;
  private readonly flights: Flight[] = [];
  private blockBytes = 0;
  /** Since when the first flight has been first, by `performance.now`. */
  private firstSince = 0;
  /** The stream on which the bell waits, so that it never holds up this one. */
  private readonly sideStream: Handle;
  private watched: Flight | undefined = undefined;

  constructor(
    private readonly gpu: Gpu,
    isProfiled: boolean,
  ) {
    const { context } = gpu;
    this.context = context;
    context.enter();
    this.handle = context.streams.take();
    this.sideStream = context.streams.take();
    this.events = isProfiled ? context.timedEvents : context.plainEvents;
    this.clock = isProfiled ? new StreamClock(context, this.handle) : undefined;
  }

  isIdle(): boolean {
    return this.first === undefined;
  }

  submit(command: Command, observer: (outcome: Outcome) => void): Submission {
    const task = new Task(command, jobFor(command, this.gpu), observer);
    if (this.last) this.last.next = task;
    else {
      this.first = task;
      task.isFirst = true;
      this.context.noteBusyStream();
    }
    this.last = task;
    if (!this.firstUnsent) {
      this.firstUnsent = task;
      this.context.makeCurrent();
      this.send();
    }
    return task;
  }

  /** Whether `advance` has something to do. */
  hasNews(): boolean {
    const { first, flights } = this;
    if (!first) return false;
    if (flights[0]?.task !== first) return true;
    this.context.makeCurrent();
    return this.context.hasPassed(flights[0].event);
  }

  /** Does a bounded share of the work, and gives the task that has ended, if one has. */
  advance(): Task | undefined {
    const task = this.first as Task;
    this.context.makeCurrent();
    if (this.flights[0]?.task === task) this.land();
    this.send();
    if (task === this.firstUnsent || task.stepsDone < task.stepsSent) return undefined;
    if (task.outcome.endTime === 0n) {
      task.outcome.startTime = task.outcome.endTime = process.hrtime.bigint();
    }
    this.first = task.next;
    task.next = undefined;
    if (this.first) this.first.isFirst = true;
    else {
      this.last = undefined;
      this.context.noteIdleStream();
    }
    return task;
  }

  /** When the first flight should end, if the host ought to hear of that at once. */
  urgentTime(): number | undefined {
    if (this.flights.length === 0 || this.flights.length > MAX_URGENT_STEPS) return undefined;
    return this.firstSince + (this.flights[0].step.history?.lastMilliseconds ?? 0);
  }

  /** Has `ringAfter` put on a stream that waits for the first flight, unless that is done already. */
  watch(ringAfter: (stream: Handle) => void): void {
    const [flight] = this.flights;
    if (!flight || flight === this.watched) return;
    this.watched = flight;
    this.context.makeCurrent();
    cuda().cuStreamWaitEvent(this.sideStream, flight.event, 0);
    ringAfter(this.sideStream);
  }

  release(): void {
    this.clock?.release();
    this.context.streams.giveBack(this.sideStream);
    this.context.streams.giveBack(this.handle);
  }

  private send(): void {
    for (let task = this.firstUnsent; task; task = this.firstUnsent) {
      try {
        if (!this.sendSteps(task)) return;
      } catch (error) {
        this.context.noticeLoss();
        task.fail(this.context.loss ?? asDeviceError(error, "resources"));
      }
      this.firstUnsent = task.next;
    }
  }

  /** The result is false if the task has to wait. */
  private sendSteps(task: Task): boolean {
    while (task.job) {
      if (this.context.loss) throw this.context.loss;
      const step = task.heldStep ?? task.job.next().value;
      if (!step) break;
      task.heldStep = this.hasRoomFor(step) ? undefined : step;
      if (task.heldStep) return false;
      this.takeOff(task, step);
    }
    task.job = undefined;
    return true;
  }

  private hasRoomFor(step: Step): boolean {
    if (this.flights.length >= MAX_STEPS_IN_FLIGHT) return false;
    if (this.flights.at(-1)?.step.isOnHost) return false;
    if (this.blockBytes + (step.blockBytes ?? 0) > MAX_BLOCK_BYTES_IN_FLIGHT) return false;
    const usesHost = step.reads ?? step.touches;
    return !usesHost || !this.flights.some((flight) => mustFollow(step, flight.step));
  }

  private takeOff(task: Task, step: Step): void {
    const event = this.events.take();
    const block = step.blockBytes ? this.gpu.pinned.takeBlock(step.blockBytes) : NO_BLOCK;
    if (task.stepsSent === 0) this.clock?.start(task.outcome, this.flights.length > 0);
    this.blockBytes += block.byteLength;
    task.stepsSent++;
    this.flights.push({ task, step, block, event });
    try {
      step.enqueue(this.handle, block);
    } finally {
      // Even a step that fails may have enqueued a part of its work.
      check(cuda().cuEventRecord(event, this.handle), "record an event");
      if (this.flights.length === 1) this.firstSince = performance.now();
    }
  }

  private land(): void {
    const { task, step, block, event } = this.flights.shift() as Flight;
    const now = performance.now();
    if (step.history) step.history.lastMilliseconds = now - this.firstSince;
    this.firstSince = now;
    this.watched = undefined;
    if (this.context.loss) task.fail(this.context.loss);
    try {
      if (!task.outcome.error) step.conclude?.(block, task.outcome);
    } catch (error) {
      task.fail(asDeviceError(error, "resources"));
    }
    if (this.clock) this.clock.reach(task.outcome, event, task.stepsDone === 0);
    else this.events.giveBack(event);
    task.stepsDone++;
    this.blockBytes -= block.byteLength;
    if (block !== NO_BLOCK) this.gpu.pinned.giveBack(block);
  }
}
