/** The CPU device on WebAssembly, for any host. Opening it starts no Worker. */
import { SUB_GROUP_WIDTH } from "../../compiler/cpu/target.js";
import type { Module } from "../../compiler/ir/ir.js";
import { MAX_WORK_GROUP_SIZE } from "../../compiler/ir/ops.js";
import { isEmpty } from "../box.js";
import type {
  Command,
  Device,
  DeviceDescription,
  DeviceMemory,
  DeviceProgram,
  HostMemory,
  Stream,
} from "../device.js";
import type { Units } from "./control.js";
import { Dispatcher, toNanoseconds } from "./dispatcher.js";
import type { Job } from "./engine.js";
import type { WasmHost } from "./host.js";
import { LaunchJob, PRINTF_BUFFER_BYTES } from "./launch-job.js";
import { LoneWorker } from "./lone-worker.js";
import { allocateStaging, Memory } from "./memory.js";
import { Pool } from "./pool.js";
import { type GenerateWasm, WasmProgram, type Workshop } from "./program.js";
import { copyJob, fillJob, markerJob, readJob, writeJob } from "./transfer-jobs.js";

/** All that 32-bit addresses reach. */
export const MAX_MEMORY_BYTES = 2 ** 32;

function describe({ host, memory }: Workshop): DeviceDescription {
  return {
    type: "cpu",
    name: host.name,
    vendor: "WeftCL",
    vendorId: 0,
    backend: "WebAssembly, 128-bit SIMD",
    computeUnits: host.threads,
    clockMegahertz: host.megahertz,
    vectorBytes: 16,
    hasFma: false,
    memoryBytes: memory.byteLength,
    maxAllocationBytes: Math.floor(memory.byteLength / 2 / 4096) * 4096,
    cacheBytes: 2 ** 20,
    cacheLineBytes: 64,
    localMemoryBytes: 512 * 1024,
    maxWorkGroupSize: MAX_WORK_GROUP_SIZE,
    subGroupSize: SUB_GROUP_WIDTH,
    printfBufferBytes: PRINTF_BUFFER_BYTES,
    sharesHostMemory: host.sharesMemory,
  };
}

export class WasmDevice implements Device {
  readonly description: DeviceDescription;

  private constructor(
    private readonly workshop: Workshop,
    private readonly dispatcher: Dispatcher,
    private readonly units: Units,
  ) {
    this.description = { ...describe(workshop), computeUnits: units.end - units.first };
  }

  static open(host: WasmHost, generate: GenerateWasm): WasmDevice {
    const engine = host.sharesMemory ? new Pool(host) : new LoneWorker(host);
    // The JavaScript thread runs tiles too.
    const memory = new Memory(engine, host.threads + 1);
    const units = { first: 0, end: host.threads };
    return new WasmDevice({ host, engine, memory, generate }, new Dispatcher(engine, host), units);
  }

  get isLost(): boolean {
    return this.workshop.engine.loss !== undefined;
  }

  /** Whether it has commands that it has not yet reported. */
  get isBusy(): boolean {
    return this.dispatcher.isBusy;
  }

  allocate(byteLength: number): DeviceMemory {
    return this.workshop.memory.allocate(byteLength);
  }

  allocateCopy(host: HostMemory): DeviceMemory | undefined {
    return host instanceof Uint8Array ? this.workshop.memory.allocateCopy(host) : undefined;
  }

  allocateHost(byteLength: number): DeviceMemory {
    return allocateStaging(byteLength);
  }

  /** Kernels reach nothing outside the device's memory. */
  adopt(): undefined {
    return undefined;
  }

  loadProgram(module: Module): DeviceProgram {
    return new WasmProgram(module, this.workshop);
  }

  createStream(): Stream {
    const lane = this.workshop.engine.openLane(this.units);
    return this.dispatcher.createStream(lane, (command) => this.jobFor(command));
  }

  subDevice(firstUnit: number, unitCount: number): WasmDevice {
    const first = this.units.first + firstUnit;
    return new WasmDevice(this.workshop, this.dispatcher, { first, end: first + unitCount });
  }

  now(): bigint {
    return toNanoseconds(this.workshop.host.now());
  }

  poll(): void {
    this.dispatcher.poll();
  }

  wait(): void {
    this.dispatcher.wait();
  }

  nap(milliseconds: number): void {
    this.dispatcher.nap(milliseconds);
  }

  private jobFor(command: Command): Job {
    if (command.kind === "marker") return markerJob;
    if (isEmpty(command.kind === "launch" ? command.range.globalSize : command.box)) {
      return markerJob;
    }
    switch (command.kind) {
      case "launch":
        return new LaunchJob(command, this.workshop, this.units);
      case "read":
        return readJob(command);
      case "write":
        return writeJob(command);
      case "copy":
        return copyJob(command);
      case "fill":
        return fillJob(command, this.workshop.memory);
    }
  }
}
