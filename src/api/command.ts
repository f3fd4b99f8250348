/**
 * One call of the typed API on its way through a queue. It may take several of the driver's
 * commands, such as a launch and the copies of its arrays, and the caller sees a single event.
 */
import type { Driver, Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import { invalid } from "./checks.js";
import { ClEvent, readProfile } from "./event.js";
import type { CommandOptions, Queue } from "./queue.js";

export type Enqueue = (queue: Handle, waitList: readonly Handle[]) => Handle;

export class Command {
  private readonly driver: Driver;
  private readonly awaited: ClEvent<unknown>[] = [];
  private readonly steps: Handle[] = [];
  private readonly cleanUps: (() => void)[] = [];
  private waitList: Handle[] = [];
  private markedMain?: Handle;
  private signal?: AbortSignal;
  /** What the host's own part of the command threw. The driver knows only that it failed. */
  hostFailure?: { error: unknown };
  /** Completes the result from what the steps gave, if they succeed. */
  finishResult?: () => void;

  constructor(readonly queue: Queue) {
    this.driver = queue.driver;
  }

  /** The driver's event for the end of all steps so far. */
  get lastStep(): Handle {
    return this.steps[this.steps.length - 1];
  }

  /** The step that is profiled and that a signal stops. */
  get main(): Handle {
    return this.markedMain ?? this.lastStep;
  }

  applyOptions({ after = [], signal }: CommandOptions): void {
    for (const event of Array.isArray(after) ? after : [after]) this.waitFor(event);
    const failure = this.awaited.find((event) => event.failure)?.failure;
    if (failure) throw failure.error;
    if (signal !== undefined && !(signal instanceof AbortSignal)) {
      throw invalid("'signal'", "an AbortSignal", signal);
    }
    signal?.throwIfAborted();
    this.signal = signal;
  }

  private waitFor(event: unknown): void {
    if (!(event instanceof ClEvent)) throw invalid("'after'", "an event or a list of them", event);
    if (event.driver !== this.driver) {
      throw new cl.ClError(cl.CL_INVALID_CONTEXT, "'after' has an event of another platform");
    }
    // Its failure becomes this command's, and is reported here.
    event.catch(() => {});
    this.awaited.push(event);
    if (event.handle !== 0) this.waitForStep(event.handle);
  }

  waitForStep(step: Handle): void {
    this.waitList.push(step);
  }

  /** Each step waits for the one before, so none runs after a failure, on any kind of queue. */
  step(enqueue: Enqueue): void {
    const event = enqueue(this.queue.handle, this.waitList);
    this.steps.push(event);
    this.waitList = [event];
  }

  mainStep(enqueue: Enqueue): void {
    this.step(enqueue);
    this.markedMain = this.lastStep;
  }

  idleStep(): void {
    this.mainStep((queue, waitList) =>
      this.driver.enqueueMarkerWithWaitList(queue, waitList, true),
    );
  }

  /** Runs when the command has ended or was refused. Whatever it refers to lives until then. */
  atEnd(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  /** Settles `event` now if the steps have already succeeded, as a tiny launch has, and tells so. */
  reportAtOnce<Result>(event: ClEvent<Result>, result: Result): boolean {
    if (this.hostFailure || this.finishResult) return false;
    if (!this.driver.extras?.hasCompleted(this.lastStep)) return false;
    this.resolve(event, result);
    this.cleanUp();
    return true;
  }

  /** Settles `event` when the steps have ended. */
  async report<Result>(event: ClEvent<Result>, result: Result): Promise<void> {
    const { driver, main, signal } = this;
    if (signal) this.atEnd(onAbort(signal, () => driver.extras?.cancel(main)));
    try {
      await driver.waitForEventsAsync([this.lastStep]);
      if (this.hostFailure) throw this.hostFailure.error;
      this.finishResult?.();
      this.resolve(event, result);
    } catch (error) {
      event.reject(this.firstCause(error));
    }
    this.cleanUp();
  }

  /** Frees what a refused command holds, once the steps that it did enqueue have ended. */
  async abandon(): Promise<void> {
    if (this.steps.length > 0) await this.driver.waitForEventsAsync(this.steps).catch(() => {});
    this.cleanUp();
  }

  private resolve<Result>(event: ClEvent<Result>, result: Result): void {
    event.resolve(result, this.queue.profiling ? readProfile(this.driver, this.main) : undefined);
  }

  private firstCause(error: unknown): unknown {
    if (this.signal?.aborted) return this.signal.reason;
    const failure = this.hostFailure ?? this.awaited.find((event) => event.failure)?.failure;
    if (failure) return failure.error;
    return this.steps.map((step) => this.driver.extras?.eventFailure(step)).find(Boolean) ?? error;
  }

  private cleanUp(): void {
    for (const cleanUp of this.cleanUps) cleanUp();
    for (const step of this.steps) this.driver.releaseEvent(step);
  }
}

const abortActions = new WeakMap<AbortSignal, Set<() => void>>();

/** Gives the function that undoes it. One listener serves all: Node warns of more than ten. */
function onAbort(signal: AbortSignal, action: () => void): () => void {
  const actions = abortActions.get(signal) ?? new Set();
  if (!abortActions.has(signal)) {
    abortActions.set(signal, actions);
    signal.addEventListener("abort", () => {
      for (const pending of [...actions].reverse()) pending();
    });
  }
  actions.add(action);
  return () => actions.delete(action);
}
