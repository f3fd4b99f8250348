/**
 * Keeps the server off the host's CPU. Linux often wakes a thread on the CPU of its waker, and two
 * that take turns there never look like too many for it, so every call costs two context switches.
 */
import { HOST_CPU_AT, SERVER_CPU_AT } from "../protocol.js";
import type { Control } from "./control.js";
import { currentCpu, leaveCpu } from "./system.js";

/** A move costs about as much as this many waits on the host's CPU, so fewer do not call for one. */
const WAITS_BEFORE_MOVE = 16;
/** A move to a busy CPU is slow. Pausing this many times as long bounds what a full machine loses. */
const PAUSE_FACTOR = 10;

const NO_CPU = -1;

export class Placement {
  private sharedWaits = 0;
  private nextMoveTime = 0;

  constructor(private readonly control: Control) {}

  /** Called before each wait. Tells whether the server, having moved if that is due, shares a CPU. */
  staysOnHostCpu(mayMove: boolean): boolean {
    const cpu = this.publishCpu();
    if (cpu !== this.control.load(HOST_CPU_AT)) {
      this.sharedWaits = 0;
      return false;
    }
    if (++this.sharedWaits < WAITS_BEFORE_MOVE || !mayMove) return true;
    const start = performance.now();
    if (start < this.nextMoveTime) return true;

    // The host must spin meanwhile: if it slept, it would be woken on the new CPU.
    this.control.store(SERVER_CPU_AT, NO_CPU);
    leaveCpu(cpu);
    const end = performance.now();
    this.nextMoveTime = end + PAUSE_FACTOR * (end - start);
    this.sharedWaits = 0;
    return this.publishCpu() === cpu;
  }

  /** While the host waits for such commands, the other CPUs are better left to them. */
  noteLongCommand(): void {
    this.sharedWaits = 0;
  }

  private publishCpu(): number {
    const cpu = currentCpu();
    if (cpu !== this.control.load(SERVER_CPU_AT)) this.control.store(SERVER_CPU_AT, cpu);
    return cpu;
  }
}
