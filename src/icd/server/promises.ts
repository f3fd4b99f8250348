/**
 * Lets the host repeat a call without waiting for a reply. A call is promised only if it has just
 * succeeded, gives the host nothing, and can fail only after some other call. Every call that is not
 * known to be harmless revokes all promises, so an error still comes from the call that causes it.
 */
import type { Driver, DriverExtras, Handle, List } from "../../driver/index.js";
import type { EntryName } from "../../driver/table.js";
import {
  NO_PROMISE,
  POST_COUNT,
  POST_COUNT_AT,
  POSTS_AT,
  VERDICT_KEEP,
  VERDICT_PROMISE,
  VERDICT_REVOKE,
} from "../protocol.js";
import type { Control } from "./control.js";

/** These free nothing that a promised call names, give nothing to OpenGL, and change no kernel. */
const HARMLESS =
  /^(get|retain|enqueue(?!SVMFree|ReleaseGL)|flush|finish|waitForEvents|releaseEvent)/;

export function isHarmless(name: EntryName): boolean {
  return HARMLESS.test(name);
}

export class Promises {
  private readonly calls: (() => void)[] = [];
  private taken = 0;
  private hasAny = false;

  constructor(
    private readonly control: Control,
    private readonly driver: Driver,
    private readonly extras: DriverExtras,
  ) {}

  hasPost(): boolean {
    return this.control.load(POST_COUNT_AT) !== this.taken;
  }

  /** Makes the oldest call that was posted. If that throws, nobody can be told, so the server ends. */
  takePost(): void {
    const place = this.control.bytes[POSTS_AT + (this.taken & (POST_COUNT - 1))];
    this.taken = (this.taken + 1) | 0;
    this.calls[place]();
  }

  /** For a call that has succeeded with these arguments. `place` is where the host would keep it. */
  judge(name: EntryName, args: unknown[], harmless: boolean, place: number): number {
    const repeat = place === NO_PROMISE ? undefined : this.repetitionOf(name, args);
    if (!repeat) return this.withoutPromise(harmless);
    this.calls[place] = repeat;
    this.hasAny = true;
    return VERDICT_PROMISE;
  }

  withoutPromise(harmless: boolean): number {
    if (harmless || !this.hasAny) return VERDICT_KEEP;
    this.hasAny = false;
    return VERDICT_REVOKE;
  }

  private repetitionOf(name: EntryName, args: unknown[]): (() => void) | undefined {
    const { driver, extras } = this;
    if (name === "flush") {
      const queue = args[0] as Handle;
      return extras.isSteady(queue) ? () => driver.flush(queue) : undefined;
    }
    if (name === "setKernelArg") {
      const [kernel, index, size, value] = args as Parameters<Driver[typeof name]>;
      if (!extras.isSteady(kernel)) return undefined;
      const bytes = value?.slice() ?? null;
      return () => driver.setKernelArg(kernel, index, size, bytes);
    }
    if (name !== "enqueueNDRangeKernel") return undefined;
    const launch = args as Parameters<Driver[typeof name]>;
    const [queue, kernel, dimensions, offset, global, local, waitList, wantEvent] = launch;
    if (wantEvent || !isEmpty(waitList)) return undefined;
    if (!extras.isSteady(queue) || !extras.isSteady(kernel)) return undefined;
    return () =>
      driver.enqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, [], false);
  }
}

function isEmpty(list: List<Handle>): boolean {
  return list?.length === 0;
}
