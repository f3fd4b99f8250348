/**
 * All that the runtime knows of a device: memory, code, and streams of commands.
 *
 * A device validates nothing, since the runtime has. It calls observers only from `poll`, from
 * `wait` or from a task of the event loop, never from within `submit`.
 */
import type { NdRange, Triple } from "../compiler/cpu/launch.js";
import type { Module } from "../compiler/ir/ir.js";

/** Memory of the host program: an array, or an address in this process. */
export type HostMemory = Uint8Array | { address: bigint; byteLength: number };

export class DeviceError extends Error {
  constructor(
    readonly kind: "allocation" | "resources" | "compilation" | "cancelled" | "lost",
    reason: string,
  ) {
    super(reason);
  }
}

export function asDeviceError(error: unknown, kind: DeviceError["kind"]): DeviceError {
  if (error instanceof DeviceError) return error;
  const wrapped = new DeviceError(kind, error instanceof Error ? error.message : String(error));
  wrapped.cause = error;
  return wrapped;
}

export interface DeviceDescription {
  type: "cpu" | "gpu";
  name: string;
  vendor: string;
  vendorId: number;
  /** How it runs code, for people: "native, LLVM 15, AVX2". */
  backend: string;
  computeUnits: number;
  clockMegahertz: number;
  vectorBytes: number;
  hasFma: boolean;
  memoryBytes: number;
  maxAllocationBytes: number;
  cacheBytes: number;
  cacheLineBytes: number;
  localMemoryBytes: number;
  maxWorkGroupSize: number;
  subGroupSize: number;
  printfBufferBytes: number;
  /** Its memory is the host's, so `DeviceMemory.view` works. */
  sharesHostMemory: boolean;
  /**
   * Its kernels reach the memory of `allocateShared` at the host's addresses. At a `fine` grain the
   * host may use that memory while they run, with atomic operations too.
   */
  sharedMemoryGrain?: "coarse" | "fine";
  /** The 16 bytes by which other interfaces know it. */
  uuid?: Uint8Array;
}

export interface DeviceMemory {
  /** What a kernel's pointer to the first byte holds. */
  readonly address: bigint;
  readonly byteLength: number;
  /** Its address means something only to its own device, so others must be given a view. */
  readonly isSandboxed?: boolean;
  /** The bytes themselves, where the device shares the host's memory. Invalid after `release`. */
  view(offset: number, byteLength: number): Uint8Array;
  /** No submitted command may still be using it. */
  release(): void;
}

export interface DeviceProgram {
  kernel(name: string): DeviceKernel;
  /** No submitted command may still be using it. */
  release(): void;
}

export interface DeviceKernel {
  readonly maxWorkGroupSize: number;
  readonly preferredWorkGroupMultiple: number;
  readonly localVariableBytes: number;
  readonly privateBytes: number;
  /** What a launch that gives no local size gets, on a device with so many compute units. */
  suggestLocalSize(range: NdRange, computeUnits: number): Triple;
  /** Makes code ahead of a launch: for this range, or code that serves any. */
  precompile(range?: NdRange): Promise<void>;
}

/** The start of a box of bytes. The pitches matter only for boxes of several rows or slices. */
export interface Region<Memory> {
  memory: Memory;
  offset: number;
  rowPitch: number;
  slicePitch: number;
}

/** A `box` is bytes in a row, rows, and slices. */
export type Command =
  | { kind: "write"; from: Region<HostMemory>; to: Region<DeviceMemory>; box: Triple }
  | { kind: "read"; from: Region<DeviceMemory>; to: Region<HostMemory>; box: Triple }
  | { kind: "copy"; from: Region<DeviceMemory>; to: Region<DeviceMemory>; box: Triple }
  /** The pattern has at most 128 bytes, and its length divides a row's. */
  | { kind: "fill"; pattern: Uint8Array; to: Region<DeviceMemory>; box: Triple }
  | LaunchCommand
  /** Does nothing, in its turn. */
  | { kind: "marker" };

export interface LaunchCommand {
  kind: "launch";
  kernel: DeviceKernel;
  range: NdRange;
  /** The argument block of `KernelSignature`. It never changes, and commands may share it. */
  arguments: Uint8Array;
  localArgumentBytes: number;
  /** The size of all the buffers and images that the kernel can reach, or `Infinity`. */
  memoryBytes: number;
  /** The size of just what its arguments name, which is less where shared pointers lead on. */
  namedBytes?: number;
  /** Run it on the thread that waits for it, not on the device's own. */
  onCallingThread?: boolean;
}

export interface Outcome {
  /** By the device's clock. */
  startTime: bigint;
  endTime: bigint;
  /** What the kernel wrote with `printf`. */
  printed?: Uint8Array;
  error?: DeviceError;
}

export interface Submission {
  hasStarted(): boolean;
  /** Skips the command, or stops a launch. Its outcome is then `cancelled`. */
  cancel(): void;
}

/**
 * Runs its commands one after another, without the JavaScript thread, and reports their outcomes
 * in order. A failed command does not stop those after it. Different streams run at once.
 */
export interface Stream {
  /** Whatever goes wrong, code generation included, is told in the outcome. */
  submit(command: Command, observer: (outcome: Outcome) => void): Submission;
  /**
   * On an idle stream: runs a launch to its end now, if that is quicker than submitting it, and tells
   * whether it has. Such a launch has not failed and has no outcome.
   */
  runAtOnce?(command: LaunchCommand): boolean;
  /** The stream must be idle. */
  release(): void;
}

export interface Device {
  readonly description: DeviceDescription;
  /** It has lost its memory and programs for good, and the platform opens another in its place. */
  readonly isLost?: boolean;
  /** Aligned to 128 bytes. Throws a `DeviceError`. */
  allocate(byteLength: number): DeviceMemory;
  /** The same with the host's bytes in it, where the device can do that without waiting. */
  allocateCopy?(host: HostMemory): DeviceMemory | undefined;
  /**
   * Host memory that it copies to and from at full speed, with a host address and views. Every device
   * that does not share the host's memory has this. Throws a `DeviceError`.
   */
  allocateHost?(byteLength: number): DeviceMemory;
  /**
   * Host memory for a device with a `sharedMemoryGrain`. What a GPU gives serves the CPU and the other
   * GPUs too, in any command. Aligned to 128 bytes. Throws a `DeviceError`.
   */
  allocateShared?(byteLength: number): DeviceMemory;
  /** Makes whole pages of the host as fast as those of `allocateHost`, if it can. Gives the undoing. */
  pin?(address: bigint, byteLength: number): (() => void) | undefined;
  /** Uses the host's memory in place, or gives `undefined` where it cannot. */
  adopt(host: HostMemory): DeviceMemory | undefined;
  /**
   * Takes a linked module, which it does not change. Code is made when a kernel first needs it.
   * `identity` names that code in caches, so different modules must have different identities.
   * Throws a `DeviceError` when there is no memory for the program's data.
   */
  loadProgram(module: Module, identity: string): DeviceProgram;
  /** Unless it `isProfiled`, a device may give rough times where exact ones would cost. */
  createStream(isProfiled?: boolean): Stream;
  /** A device with the same memory and programs, whose streams use only these compute units. */
  subDevice(firstUnit: number, unitCount: number): Device;
  /** Nanoseconds, monotonic. */
  now(): bigint;
  /** Reports the outcomes that are ready. Pending commands also get this from the event loop. */
  poll(): void;
  /**
   * Blocks until it has reported at least one outcome. Returns at once if nothing is pending.
   * Throws a `DeviceError` in a browser, where nothing may block.
   */
  wait(): void;
  /**
   * Sleeps for about this long, or until `poll` has something to do. A device that counts the
   * JavaScript thread among its own must have this, and puts another in that one's place.
   */
  nap?(milliseconds: number): void;
}
