/**
 * Watches the busy streams of all GPUs, and reports their outcomes.
 *
 * Waking from a sleep takes longer than a short kernel does. So it spins for a moment after a
 * command is sent, and around the time when a kernel's last launch says that this one will end.
 * Otherwise it sleeps: in naps that grow with the wait, and then until the doorbell rings.
 */
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { once } from "../cpu/native.js";
import { awaitReadable } from "../cpu/pool/bell.js";
import type { Command, Outcome, Submission } from "../device.js";
import { Doorbell } from "./doorbell.js";
import type { CudaStream } from "./stream.js";

const SPIN_MILLISECONDS = 0.3;
/** The doorbell wakes this thread about this late, so shorter naps do without it. */
const DOORBELL_MILLISECONDS = 0.4;
/** A nap lengthens a wait by at most this share. */
const NAP_SHARE = 1 / 16;
/** The event loop's timers are no finer. */
const TIMER_MILLISECONDS = 1;
/** A GPU that is lost rings no more, so no sleep is longer than this. */
const LONGEST_SLEEP_MILLISECONDS = 20;
/** The share of a large transfer that is done before the event loop gets a turn. */
const TURN_MILLISECONDS = 2;

/** The global is a getter, which shows in the profile of a launch. */
const clock = performance;

export class Dispatcher {
  private readonly busyStreams = new Set<CudaStream>();
  private readonly doorbell = once(() => new Doorbell());
  private reported = 0;
  private submitTime = 0;
  /** When a stream last moved on, or was given a command. */
  private activeTime = 0;
  private isTurnScheduled = false;
  /** Set while the event loop waits for the doorbell. */
  private timer: NodeJS.Timeout | undefined = undefined;

  get isBusy(): boolean {
    return this.busyStreams.size > 0;
  }

  submit(stream: CudaStream, command: Command, observer: (outcome: Outcome) => void): Submission {
    const submission = stream.submit(command, observer);
    this.busyStreams.add(stream);
    this.activeTime = this.submitTime = clock.now();
    this.scheduleTurn();
    return submission;
  }

  poll(): void {
    for (const stream of this.busyStreams) {
      let end: number | undefined;
      while (stream.hasNews()) {
        const task = stream.advance();
        this.activeTime = clock.now();
        if (task) {
          // An observer may submit, poll, wait or throw, so all is in order before it is called.
          if (stream.isIdle()) this.busyStreams.delete(stream);
          this.reported++;
          this.scheduleTurn();
          task.observer(task.outcome);
        } else {
          end ??= this.activeTime + TURN_MILLISECONDS;
          if (this.activeTime > end) break;
        }
      }
    }
  }

  wait(): void {
    const before = this.reported;
    for (this.poll(); this.reported === before && this.busyStreams.size > 0; this.poll()) {
      this.nap(-1, Infinity);
    }
  }

  sleep(descriptor: number, timeoutMilliseconds: number): void {
    if (this.busyStreams.size === 0) {
      awaitReadable(descriptor, -1, timeoutMilliseconds);
      return;
    }
    const end = timeoutMilliseconds < 0 ? Infinity : clock.now() + timeoutMilliseconds;
    while (!this.hasNews() && !awaitReadable(descriptor, -1, 0)) {
      const left = end - clock.now();
      if (left <= 0) return;
      this.nap(descriptor, left);
    }
  }

  /** Returns at once while it is time to spin. */
  private nap(descriptor: number, limit: number): void {
    const rest = this.restMilliseconds(0);
    if (rest === 0) return;
    const length = Math.min(rest, limit, NAP_SHARE * (clock.now() - this.activeTime));
    if (length < DOORBELL_MILLISECONDS || this.setDoorbell()) {
      this.doorbell().nap(descriptor, length);
    }
  }

  private hasNews(): boolean {
    for (const stream of this.busyStreams) if (stream.hasNews()) return true;
    return false;
  }

  /** How long this thread may sleep, if it can wake `lateness` after that. Zero tells it to spin. */
  private restMilliseconds(lateness: number): number {
    const now = clock.now();
    if (now < this.submitTime + SPIN_MILLISECONDS) return 0;
    let rest = LONGEST_SLEEP_MILLISECONDS;
    for (const stream of this.busyStreams) {
      const time = stream.urgentTime();
      if (time === undefined || now > time + SPIN_MILLISECONDS) continue;
      rest = Math.min(rest, time - SPIN_MILLISECONDS - lateness - now);
    }
    return Math.max(rest, 0);
  }

  /** The result is false if there is news already. */
  private setDoorbell(): boolean {
    const doorbell = this.doorbell();
    doorbell.prime();
    for (const stream of this.busyStreams) stream.watch(doorbell.ringAfter);
    return !this.hasNews();
  }

  private readonly scheduleTurn = (): void => {
    if (this.isTurnScheduled) return;
    this.isTurnScheduled = true;
    setImmediate(this.takeTurn);
  };

  private readonly takeTurn = (): void => {
    this.isTurnScheduled = false;
    if (this.timer) {
      clearTimeout(this.timer);
      this.timer = undefined;
      this.doorbell().letLoopEnd();
    }
    this.poll();
    if (this.busyStreams.size === 0) return;
    const rest = this.restMilliseconds(TIMER_MILLISECONDS);
    if (rest > 0 && this.setDoorbell()) {
      this.doorbell().watch(this.scheduleTurn);
      this.timer = setTimeout(this.scheduleTurn, rest);
    } else this.scheduleTurn();
  };
}
