/** The commands that a family's kernels have enqueued: which may start, and when their events end. */
import { NONE } from "../../compiler/enqueue/layout.js";
import type { Outcome } from "../../devices/device.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { waitFailure } from "../queue/progress.js";
import type { EventTable, ProfileTimes } from "./event-table.js";
import type { ChildCommand, ChildKernel } from "./records.js";

/**
 * All that one event waits for: its command and that one's descendants. A command without an event
 * joins its parent's branch, so a chain of them can be of any length and keeps nothing alive.
 */
export class Branch {
  /** Its commands, and the branches within it, that have not ended. */
  open = 0;
  failure: ClError | undefined = undefined;
  /** Of its first command. */
  own: Outcome | undefined = undefined;
  lastEndTime = 0n;

  constructor(
    readonly parent: Branch | undefined,
    readonly event: number,
  ) {}
}

interface Child {
  readonly command: ChildCommand;
  readonly branch: Branch;
  blockers: number;
  failure: ClError | undefined;
}

export interface ReadyKernel {
  kernel: ChildKernel;
  branch: Branch;
}

export interface ProfileStore extends ProfileTimes {
  target: bigint;
}

/** A clock may be too coarse to see a launch, which has still taken some time. */
function elapsed(start: bigint, end: bigint): bigint {
  return end > start ? end - start : 1n;
}

export class Descendants {
  /** That of the host's launch. */
  readonly trunk = new Branch(undefined, NONE);
  /** The free bytes of each queue. A command takes room until it starts. */
  readonly rooms: number[];
  /** The times that are due, before any further kernel starts. */
  readonly stores: ProfileStore[] = [];
  waitingCount = 0;
  /** The newest generation is on top, which keeps the queues much emptier than the oldest would. */
  private readonly ready: Child[] = [];
  private readonly justReady: Child[] = [];
  private readonly waiters = new Map<number, Child[]>();
  private readonly awaitedUserEvents = new Set<number>();

  constructor(
    private readonly events: EventTable,
    queueSizes: readonly number[],
  ) {
    this.rooms = [...queueSizes];
    this.trunk.open = 1;
  }

  add(command: ChildCommand, parent: Branch): void {
    const branch = command.event === NONE ? parent : new Branch(parent, command.event);
    if (branch !== parent) parent.open++;
    branch.open++;
    this.rooms[command.queue] -= command.bytes;
    this.waitingCount++;
    const child: Child = { command, branch, blockers: command.waitCount, failure: undefined };
    if (child.blockers === 0) this.justReady.push(child);
    for (let index = 0; index < command.waitCount; index++) {
      this.awaitEvent(child, command.awaitedEvent(index));
    }
  }

  /** For when kernels have run, which may have set some. */
  noteUserEvents(): void {
    for (const event of this.awaitedUserEvents) {
      if (this.events.statusOf(event) > cl.CL_COMPLETE) continue;
      this.awaitedUserEvents.delete(event);
      this.wakeWaiters(event);
    }
  }

  /** Ends on its way the commands that need no device. Gives nothing if none can start. */
  takeKernel(): ReadyKernel | undefined {
    for (let child = this.takeChild(); child; child = this.takeChild()) {
      const { command, branch, failure } = child;
      this.rooms[command.queue] += command.bytes;
      this.waitingCount--;
      const kernel = !failure && command.readKernel();
      if (kernel) return { kernel, branch };
      branch.failure ??= failure;
      this.close(branch);
    }
    return undefined;
  }

  /** The commands that the launch enqueued must have been added. */
  endLaunch(branch: Branch, outcome: Outcome): void {
    branch.own ??= outcome;
    if (outcome.endTime > branch.lastEndTime) branch.lastEndTime = outcome.endTime;
    this.close(branch);
  }

  private takeChild(): Child | undefined {
    const { ready, justReady } = this;
    for (let child = justReady.pop(); child; child = justReady.pop()) ready.push(child);
    return ready.pop();
  }

  private awaitEvent(child: Child, event: number): void {
    if (this.events.statusOf(event) <= cl.CL_COMPLETE) {
      this.unblock(child, event);
      return;
    }
    const waiters = this.waiters.get(event);
    if (waiters) waiters.push(child);
    else this.waiters.set(event, [child]);
    if (this.events.isUser(event)) this.awaitedUserEvents.add(event);
  }

  private wakeWaiters(event: number): void {
    for (const child of this.waiters.get(event) ?? []) this.unblock(child, event);
    this.waiters.delete(event);
  }

  private unblock(child: Child, event: number): void {
    const status = this.events.statusOf(event);
    if (status < 0) {
      child.failure ??= waitFailure(new ClError(status, `a child kernel's event became ${status}`));
    }
    this.events.release(event);
    if (--child.blockers === 0) this.justReady.push(child);
  }

  private close(innermost: Branch): void {
    for (let branch = innermost; --branch.open === 0 && branch.parent; branch = branch.parent) {
      const { parent } = branch;
      parent.failure ??= branch.failure;
      if (branch.lastEndTime > parent.lastEndTime) parent.lastEndTime = branch.lastEndTime;
      this.endEvent(branch);
    }
  }

  private endEvent({ event, own, lastEndTime, failure }: Branch): void {
    const { events } = this;
    const times = own
      ? { run: elapsed(own.startTime, own.endTime), total: elapsed(own.startTime, lastEndTime) }
      : { run: 0n, total: 0n };
    const target = events.timesTargetOf(event);
    if (target !== 0n) this.stores.push({ target, ...times });
    events.end(event, failure?.code ?? cl.CL_COMPLETE, times);
    this.wakeWaiters(event);
    events.release(event);
  }
}
