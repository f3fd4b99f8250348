/** Events: promises of a command's end that other commands can also wait for. */
import type { Driver, Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import { readInt, readUlong } from "./info.js";

/** When a command passed each stage, in nanoseconds by its device's clock. */
export interface Profile {
  queued: bigint;
  submitted: bigint;
  started: bigint;
  /** That of its last child kernel, if it has any. */
  ended: bigint;
  /** From `started` to `ended`. */
  milliseconds: number;
}

/** Indexed by OpenCL's execution status. */
const STATUSES = ["complete", "running", "submitted", "queued"] as const;

/**
 * A command's end, and its result. As with any promise, a failure that nothing awaits is an
 * unhandled rejection. It needs no release.
 */
export class ClEvent<Result = void> implements Promise<Result> {
  readonly [Symbol.toStringTag]: string = "event";
  readonly #driver: Driver;
  readonly #promise: Promise<Result>;
  readonly #main: Handle;
  #resolve!: (result: unknown) => void;
  #reject!: (error: unknown) => void;
  #handle: Handle;
  #profile?: Profile;
  #failure?: { error: unknown };
  #isObserved = false;

  /**
   * `handle` marks the end. `main` is the command's chief step, where others follow that.
   * @internal
   */
  constructor(driver: Driver, handle: Handle, main = handle) {
    this.#main = main;
    this.#driver = driver;
    this.#handle = handle;
    this.#promise = new Promise((resolve, reject) => {
      this.#resolve = (result) => resolve(result as Result);
      this.#reject = reject;
    });
  }

  get status(): "queued" | "submitted" | "running" | "complete" | "failed" {
    if (this.#handle === 0) return this.#failure ? "failed" : "complete";
    const statusOf = (step: Handle): number =>
      readInt(this.#driver.getEventInfo(step, cl.CL_EVENT_COMMAND_EXECUTION_STATUS));
    const main = statusOf(this.#main);
    const status = main === cl.CL_COMPLETE ? Math.min(statusOf(this.#handle), cl.CL_RUNNING) : main;
    return STATUSES[status] ?? "failed";
  }

  /** Waits for the command and gives its times. Its queue must have `profiling` on. */
  async profile(): Promise<Profile> {
    await this;
    if (this.#profile) return this.#profile;
    const reason = "the command's queue or context was made without { profiling: true }";
    throw new cl.ClError(cl.CL_PROFILING_INFO_NOT_AVAILABLE, reason);
  }

  // biome-ignore lint/suspicious/noThenProperty: events are meant to be awaited.
  then<Fulfilled = Result, Rejected = never>(
    onFulfilled?: ((result: Result) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((error: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.#isObserved = true;
    return this.#promise.then(onFulfilled, onRejected);
  }

  catch<Rejected = never>(
    onRejected?: ((error: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Result | Rejected> {
    return this.then(undefined, onRejected);
  }

  finally(onEnd?: (() => void) | null): Promise<Result> {
    return this.then().finally(onEnd);
  }

  /**
   * The driver's event, or 0 once the command is known to have ended.
   * @internal
   */
  get handle(): Handle {
    return this.#handle;
  }

  /** @internal */
  get driver(): Driver {
    return this.#driver;
  }

  /** @internal */
  get failure(): { error: unknown } | undefined {
    return this.#failure;
  }

  /**
   * Waits for the end, and passes on a failure only if nothing else has asked for it.
   * @internal
   */
  async adopt(): Promise<void> {
    try {
      await this.#promise;
    } catch (error) {
      if (!this.#isObserved) throw error;
    }
  }

  /** @internal */
  resolve(result: Result, profile?: Profile): void {
    this.#handle = 0;
    this.#profile = profile;
    this.#resolve(result);
  }

  /** @internal */
  reject(error: unknown): void {
    this.#handle = 0;
    this.#failure = { error };
    this.#reject(error);
  }
}

/** An event that the program ends itself, to hold back the commands that come `after` it. */
export class UserEvent extends ClEvent {
  complete(): void {
    this.#end(cl.CL_COMPLETE);
    this.resolve();
  }

  /** The commands that wait for it do not run, and fail with this error. */
  fail(error?: unknown): void {
    const code = cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    this.#end(code);
    // Whoever fails it knows that it failed, so that is never an unhandled rejection.
    this.catch(() => {});
    this.reject(error ?? new cl.ClError(code, "a user event was failed"));
  }

  #end(status: number): void {
    if (this.handle === 0) {
      throw new cl.ClError(cl.CL_INVALID_OPERATION, "the user event has already ended");
    }
    this.driver.setUserEventStatus(this.handle, status);
    this.driver.releaseEvent(this.handle);
  }
}

/** @internal */
export function readProfile(driver: Driver, event: Handle): Profile {
  const time = (name: number): bigint => readUlong(driver.getEventProfilingInfo(event, name));
  const started = time(cl.CL_PROFILING_COMMAND_START);
  // Before OpenCL 2.0 a driver knows nothing of child kernels.
  const ended = time(
    driver.extras ? cl.CL_PROFILING_COMMAND_COMPLETE : cl.CL_PROFILING_COMMAND_END,
  );
  return {
    queued: time(cl.CL_PROFILING_COMMAND_QUEUED),
    submitted: time(cl.CL_PROFILING_COMMAND_SUBMIT),
    started,
    ended,
    milliseconds: Number(ended - started) / 1e6,
  };
}
