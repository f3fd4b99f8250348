/** An NVIDIA GPU. Its CUDA context is made when memory, a program or a stream is first needed. */
import type { Module } from "../../compiler/ir/ir.js";
import { TRAILING_BYTES } from "../cpu/memory.js";
import { once } from "../cpu/native.js";
import {
  type Device,
  type DeviceDescription,
  DeviceError,
  type DeviceMemory,
  type DeviceProgram,
  type Stream,
} from "../device.js";
import { Context } from "./context.js";
import type { GpuListing } from "./discover.js";
import type { Dispatcher } from "./dispatcher.js";
import { checkDriverVersion } from "./driver.js";
import { type Gpu, GpuHeap, PinnedMemory } from "./memory.js";
import { CudaProgram, type GeneratePtx } from "./program.js";
import { CudaStream } from "./stream.js";

function openGpu({ device, driverVersion, description }: GpuListing): Gpu {
  checkDriverVersion(driverVersion);
  const context = new Context(device);
  const heap = new GpuHeap(context, description.maxAllocationBytes);
  return { context, heap, pinned: new PinnedMemory(context) };
}

export class CudaDevice implements Device {
  readonly description: DeviceDescription;
  private readonly gpu: () => Gpu;

  /** GPUs that share a dispatcher are all served by `poll`, `wait` or `sleep` on any of them. */
  constructor(
    listing: GpuListing,
    private readonly dispatcher: Dispatcher,
    private readonly generatePtx: GeneratePtx,
  ) {
    this.description = listing.description;
    this.gpu = once(() => openGpu(listing));
  }

  allocate(byteLength: number): DeviceMemory {
    return this.gpu().heap.allocate(byteLength);
  }

  adopt(): undefined {
    return undefined;
  }

  allocateHost(byteLength: number): DeviceMemory {
    return this.gpu().pinned.allocate(byteLength);
  }

  allocateShared(byteLength: number): DeviceMemory {
    // The CPU's kernels may use it too.
    return this.allocateHost(byteLength + TRAILING_BYTES);
  }

  pin(address: bigint, byteLength: number): (() => void) | undefined {
    return this.gpu().pinned.pin({ start: Number(address), byteLength });
  }

  loadProgram(module: Module): DeviceProgram {
    return new CudaProgram(this.gpu(), module, this.generatePtx);
  }

  createStream(isProfiled = false): Stream {
    const stream = new CudaStream(this.gpu(), isProfiled);
    return {
      submit: (command, observer) => this.dispatcher.submit(stream, command, observer),
      release: () => stream.release(),
    };
  }

  subDevice(): never {
    throw new DeviceError("resources", "a GPU cannot be partitioned");
  }

  now(): bigint {
    return process.hrtime.bigint();
  }

  /** Whether any GPU has commands that it has not yet reported. */
  get isBusy(): boolean {
    return this.dispatcher.isBusy;
  }

  poll(): void {
    this.dispatcher.poll();
  }

  wait(): void {
    this.dispatcher.wait();
  }

  /**
   * Blocks until `poll` may have something to do, `descriptor` is readable, or the time is up. It
   * reports nothing, reads nothing from `descriptor`, and does not need the event loop.
   */
  sleep(descriptor: number, timeoutMilliseconds = -1): void {
    this.dispatcher.sleep(descriptor, timeoutMilliseconds);
  }
}
