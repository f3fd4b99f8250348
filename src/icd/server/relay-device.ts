/**
 * A device for a host in another process. A host address means nothing here, so the host itself does
 * each `read` and `write` when its turn in the stream comes: one copy, straight between its own
 * memory and the buffer, which lies in the shared heap.
 */
import type { Module } from "../../compiler/ir/ir.js";
import {
  type Command,
  type Device,
  type DeviceDescription,
  DeviceError,
  type DeviceMemory,
  type DeviceProgram,
  type HostMemory,
  type Outcome,
  type Region,
  type Stream,
  type Submission,
} from "../../devices/device.js";
import { JOB_COPY } from "../protocol.js";
import type { Heap } from "./heap.js";
import type { Job, Lane } from "./lane.js";

/** A copy of this much takes about as long as waking a thread. */
const SHORT_COPY_BYTES = 2 ** 18;

/** What a device and its sub-devices share. */
export interface Relay {
  readonly heap: Heap;
  readonly transfers: Lane;
  /** Counts of commands, over all streams. */
  submitted: number;
  reported: number;
  /** Takes in outcomes, and waits if need be, until the condition holds. */
  runUntil(condition: () => boolean): void;
}

type Addressed = Region<{ address: bigint }>;

const isAddressed = (
  region: Region<HostMemory | DeviceMemory>,
): region is Addressed & Region<HostMemory> => !(region.memory instanceof Uint8Array);

/** The host's job for a command, unless the device can do it: the runtime's own arrays are here. */
function copyJob(command: Command): Job | undefined {
  if (command.kind !== "read" && command.kind !== "write") return undefined;
  const { from, to, box } = command;
  if (!isAddressed(from) || !isAddressed(to)) return undefined;
  const operands = [to, from].flatMap(({ memory, offset, rowPitch, slicePitch }: Addressed) => [
    memory.address + BigInt(offset),
    rowPitch,
    slicePitch,
  ]);
  const isShort = box[0] * box[1] * box[2] <= SHORT_COPY_BYTES;
  return { kind: JOB_COPY, operands: [...operands, ...box], isShort };
}

/** A command that waits for a copy, or is one. */
class Held implements Submission {
  next?: Held;
  submission?: Submission;
  isCopying = false;
  isCancelled = false;

  constructor(
    readonly command: Command,
    readonly copy: Job | undefined,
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
  ) {
    this.stream = device.createStream();
  }

  submit(command: Command, observer: (outcome: Outcome) => void): Submission {
    this.relay.submitted++;
    const copy = copyJob(command);
    if (!copy && !this.first && !this.isCopying) return this.forward(command, observer);
    const held = new Held(command, copy, observer);
    if (this.last) this.last.next = held;
    else this.first = held;
    this.last = held;
    this.advance();
    return held;
  }

  release(): void {
    this.stream.release();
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

  private startCopy(held: Held, copy: Job): void {
    const startTime = this.device.now();
    this.isCopying = held.isCopying = true;
    copy.done = () => {
      this.isCopying = false;
      this.report(held.observer, { startTime, endTime: this.device.now() });
    };
    this.relay.transfers.add(copy);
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

  constructor(
    private readonly device: Device,
    private readonly relay: Relay,
  ) {
    this.description = device.description;
  }

  allocate(byteLength: number): DeviceMemory {
    return this.device.allocate(byteLength);
  }

  adopt(host: HostMemory): DeviceMemory | undefined {
    const isHere = host instanceof Uint8Array || this.relay.heap.contains(host.address);
    return isHere ? this.device.adopt(host) : undefined;
  }

  loadProgram(module: Module, identity: string): DeviceProgram {
    return this.device.loadProgram(module, identity);
  }

  createStream(): Stream {
    return new RelayStream(this.device, this.relay);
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
