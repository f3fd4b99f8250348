/**
 * A device for a host in another process. A host address means nothing here, so the host itself does
 * each `read` and `write` when its turn in the stream comes: one copy, straight between its own
 * memory and the buffer, which lies in the shared heap. Those of a GPU and of WebAssembly do not,
 * and `staging.ts` makes their copies.
 */
import type { Module } from "../../compiler/ir/ir.js";
import { NativeMemory } from "../../devices/cpu/memory.js";
import {
  type Command,
  type Device,
  type DeviceDescription,
  DeviceError,
  type DeviceMemory,
  type DeviceProgram,
  type HostMemory,
  type LaunchCommand,
  type Outcome,
  type Stream,
  type Submission,
} from "../../devices/device.js";
import type { Heap } from "../../devices/heap.js";
import { hostCopyJob } from "./host-copy.js";
import type { Lane } from "./lane.js";
import { type StagedCopy, Staging } from "./staging.js";

/** What all devices share. */
export interface Relay {
  readonly heap: Heap;
  readonly transfers: Lane;
  /** Counts of commands, over all streams. */
  submitted: number;
  reported: number;
  /** Takes in outcomes, and waits if need be, until the condition holds. */
  runUntil(condition: () => boolean): void;
}

/** A command that waits for a copy, or is one. */
class Held implements Submission {
  next?: Held;
  submission?: Submission;
  isCopying = false;
  isCancelled = false;

  constructor(
    readonly command: Command,
    readonly copy: StagedCopy | undefined,
    readonly observer: (outcome: Outcome) => void,
  ) {}

  hasStarted(): boolean {
    return this.isCopying || (this.submission?.hasStarted() ?? false);
  }

  cancel(): void {
    this.isCancelled = true;
    this.submission?.cancel();
  }
}

class RelayStream implements Stream {
  private readonly stream: Stream;
  private first?: Held;
  private last?: Held;
  private onDevice = 0;
  private isCopying = false;

  constructor(
    private readonly device: Device,
    private readonly relay: Relay,
    private readonly staging: Staging | undefined,
    isProfiled: boolean | undefined,
  ) {
    this.stream = device.createStream(isProfiled);
  }

  submit(command: Command, observer: (outcome: Outcome) => void): Submission {
    this.relay.submitted++;
    const copy = this.copyForHost(command);
    if (!copy && !this.first && !this.isCopying) return this.forward(command, observer);
    const held = new Held(command, copy, observer);
    if (this.last) this.last.next = held;
    else this.first = held;
    this.last = held;
    this.advance();
    return held;
  }

  runAtOnce(command: LaunchCommand): boolean {
    return this.stream.runAtOnce?.(command) ?? false;
  }

  release(): void {
    this.stream.release();
  }

  /** Nothing if the device can do it: the runtime's own arrays are here, and any device reaches the heap. */
  private copyForHost(command: Command): StagedCopy | undefined {
    if (command.kind !== "read" && command.kind !== "write") return undefined;
    const { kind, box } = command;
    const { memory, offset, rowPitch, slicePitch } = kind === "read" ? command.to : command.from;
    if (memory instanceof Uint8Array) return undefined;
    if (this.staging && this.relay.heap.contains(memory.address)) return undefined;
    const device = kind === "read" ? command.from : command.to;
    return { kind, host: { memory, offset, rowPitch, slicePitch }, device, box };
  }

  private advance(): void {
    while (this.first && !this.isCopying && !(this.first.copy && this.onDevice > 0)) {
      const held = this.first;
      this.first = held.next;
      held.next = undefined;
      if (!this.first) this.last = undefined;
      if (held.isCancelled) this.skip(held);
      else if (held.copy) this.startCopy(held, held.copy);
      else held.submission = this.forward(held.command, held.observer);
    }
  }

  private forward(command: Command, observer: (outcome: Outcome) => void): Submission {
    this.onDevice++;
    return this.stream.submit(command, (outcome) => {
      this.onDevice--;
      this.report(observer, outcome);
    });
  }

  /** A marker in its place keeps the outcomes in order. */
  private skip({ observer }: Held): void {
    const error = new DeviceError("cancelled", "the command was cancelled");
    this.forward({ kind: "marker" }, (outcome) => observer({ ...outcome, error }));
  }

  private startCopy(held: Held, copy: StagedCopy): void {
    const startTime = this.device.now();
    this.isCopying = held.isCopying = true;
    const done = (error?: DeviceError): void => {
      this.isCopying = false;
      this.report(held.observer, { startTime, endTime: this.device.now(), error });
    };
    // Shared virtual memory is in the heap, whatever the device.
    if (this.staging && !(copy.device.memory instanceof NativeMemory)) {
      this.staging.copy(copy, this.stream, done);
    } else {
      const { kind, host, device, box } = copy;
      const job = kind === "read" ? hostCopyJob(device, host, box) : hostCopyJob(host, device, box);
      job.done = done;
      this.relay.transfers.add(job);
    }
  }

  /** The stream moves on first, since the observer may release it or wait for what follows. */
  private report(observer: (outcome: Outcome) => void, outcome: Outcome): void {
    this.relay.reported++;
    this.advance();
    observer(outcome);
  }
}

export class RelayDevice implements Device {
  readonly description: DeviceDescription;
  readonly nap: Device["nap"];
  /** Present if the device has memory of its own. */
  private readonly staging: Staging | undefined;

  constructor(
    private readonly device: Device,
    private readonly relay: Relay,
  ) {
    this.description = device.description;
    this.nap = device.nap?.bind(device);
    if (!device.description.sharesHostMemory) {
      this.staging = new Staging(device, relay.heap, relay.transfers);
    }
  }

  allocate(byteLength: number): DeviceMemory {
    return this.device.allocate(byteLength);
  }

  allocateHost(byteLength: number): DeviceMemory {
    return (this.staging ?? this.device).allocate(byteLength);
  }

  allocateShared(byteLength: number): DeviceMemory {
    return this.staging?.allocate(byteLength, true) ?? this.device.allocate(byteLength);
  }

  adopt(host: HostMemory): DeviceMemory | undefined {
    const isHere = host instanceof Uint8Array || this.relay.heap.contains(host.address);
    return isHere ? this.device.adopt(host) : undefined;
  }

  loadProgram(module: Module, identity: string): DeviceProgram {
    return this.device.loadProgram(module, identity);
  }

  createStream(isProfiled?: boolean): Stream {
    return new RelayStream(this.device, this.relay, this.staging, isProfiled);
  }

  subDevice(firstUnit: number, unitCount: number): Device {
    return new RelayDevice(this.device.subDevice(firstUnit, unitCount), this.relay);
  }

  now(): bigint {
    return this.device.now();
  }

  poll(): void {
    this.device.poll();
    this.relay.transfers.poll();
  }

  wait(): void {
    const { reported, submitted } = this.relay;
    if (submitted > reported) this.relay.runUntil(() => this.relay.reported > reported);
  }
}
