/** The native CPU device. Opening it is cheap: LLVM and the threads are first needed by a kernel. */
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
import { usableCpus, usableMemoryBytes } from "../system.js";
import { Dispatcher, TaskList } from "./dispatcher.js";
import { chooseLevel, hostProcessor, type Processor } from "./host.js";
import type { Job } from "./job.js";
import { LaunchJob, PRINTF_BUFFER_BYTES } from "./launch-job.js";
import { llvmInstallation } from "./llvm/library.js";
import { type Allocator, adoptMemory, Heap } from "./memory.js";
import { once } from "./native.js";
import { Pool, type Units } from "./pool/pool.js";
import { type CpuKernel, CpuProgram, type GenerateKernel } from "./program.js";
import { rehearse } from "./rehearse.js";
import type { Settings } from "./settings.js";
import { cpuLevels } from "./targets.js";
import { Toolchain } from "./toolchain.js";
import { markerJob, TransferJob } from "./transfer.js";
import type { Workshop } from "./variant-code.js";

const LOCAL_MEMORY_BYTES = 512 * 1024;

/** With the PCI vendor ids. */
const vendors = [
  { pattern: /Intel/, vendor: "Intel", vendorId: 0x8086 },
  { pattern: /AMD/, vendor: "AMD", vendorId: 0x1022 },
  { pattern: /Apple/, vendor: "Apple", vendorId: 0x106b },
  { pattern: /^arm64/, vendor: "Arm", vendorId: 0x13b5 },
];

function describeHost(processor: Processor, settings: Settings): DeviceDescription {
  const level = cpuLevels[chooseLevel(processor, settings.level)];
  const maker = vendors.find(({ pattern }) => pattern.test(processor.name));
  const memoryBytes = usableMemoryBytes();
  return {
    type: "cpu",
    name: processor.name,
    vendor: maker?.vendor ?? "unknown",
    vendorId: maker?.vendorId ?? 0,
    backend: `native, LLVM ${llvmInstallation().version}, ${level.title}`,
    computeUnits: settings.threads ?? usableCpus(),
    clockMegahertz: processor.megahertz,
    vectorBytes: level.registerBytes,
    hasFma: level.hasFma,
    memoryBytes,
    maxAllocationBytes: Math.floor(memoryBytes / 2 / 4096) * 4096,
    cacheBytes: processor.cacheBytes,
    cacheLineBytes: maker?.vendor === "Apple" ? 128 : 64,
    localMemoryBytes: LOCAL_MEMORY_BYTES,
    maxWorkGroupSize: MAX_WORK_GROUP_SIZE,
    subGroupSize: SUB_GROUP_WIDTH,
    printfBufferBytes: PRINTF_BUFFER_BYTES,
    sharesHostMemory: true,
    sharedMemoryGrain: "fine",
  };
}

/** What a device has in common with its sub-devices. */
interface Shared {
  heap: Heap;
  workshop: Workshop;
  generateKernel: GenerateKernel;
}

function jobFor(command: Command, unitCount: number): Job {
  if (command.kind === "marker") return markerJob;
  if (command.kind === "launch") {
    return isEmpty(command.range.globalSize) ? markerJob : new LaunchJob(command, unitCount);
  }
  return isEmpty(command.box) ? markerJob : new TransferJob(command, unitCount);
}

export class CpuDevice implements Device {
  private readonly dispatcher: Dispatcher;

  private constructor(
    readonly description: DeviceDescription,
    private readonly units: Units,
    private readonly shared: Shared,
  ) {
    this.dispatcher = shared.workshop.dispatcher;
  }

  static open(settings: Settings, allocator: Allocator, generateKernel: GenerateKernel): CpuDevice {
    const processor = hostProcessor();
    const description = describeHost(processor, settings);
    const units = { first: 0, end: description.computeUnits };
    const toolchain = once(() => new Toolchain(settings, processor));
    const dispatcher = new Dispatcher(() => new Pool(toolchain().loadPoolRoutines(), units.end));
    return new CpuDevice(description, units, {
      heap: new Heap(allocator, description.maxAllocationBytes),
      workshop: { toolchain, dispatcher, units, cacheBytes: description.cacheBytes },
      generateKernel,
    });
  }

  allocate(byteLength: number): DeviceMemory {
    return this.shared.heap.allocate(byteLength);
  }

  allocateShared(byteLength: number): DeviceMemory {
    return this.allocate(byteLength);
  }

  adopt(host: HostMemory): DeviceMemory | undefined {
    return adoptMemory(host);
  }

  loadProgram(module: Module, identity: string): DeviceProgram {
    return new CpuProgram(module, identity, this.shared.workshop, this.shared.generateKernel);
  }

  /** Steps that make the first launch sooner, for a caller with time to spare. */
  rehearse(): Iterator<void> {
    return rehearse(this.shared.workshop, this.shared.generateKernel);
  }

  createStream(): Stream {
    const list = new TaskList(this.units, false);
    const unitCount = this.description.computeUnits;
    return {
      submit: (command, observer) =>
        this.dispatcher.submit(list, jobFor(command, unitCount), observer),
      runAtOnce: (command) =>
        (command.kernel as CpuKernel).hasBeenTiny &&
        new LaunchJob(command, unitCount).runIfTiny(this.dispatcher.startedPool()),
      release: (): void => {}, // An idle stream holds nothing.
    };
  }

  subDevice(firstUnit: number, unitCount: number): CpuDevice {
    const first = this.units.first + firstUnit;
    const description = { ...this.description, computeUnits: unitCount };
    return new CpuDevice(description, { first, end: first + unitCount }, this.shared);
  }

  now(): bigint {
    return process.hrtime.bigint();
  }

  poll(): void {
    this.dispatcher.poll();
  }

  wait(): void {
    this.dispatcher.wait();
  }

  /** Whether it has commands that it has not yet reported. */
  get isBusy(): boolean {
    return this.dispatcher.isBusy;
  }

  nap(milliseconds: number): void {
    this.dispatcher.sleep(-1, Math.ceil(milliseconds));
  }

  /**
   * For a caller that would otherwise spin: runs pending commands that are expected to be brief on
   * this thread, and tells whether there were any. It reports nothing.
   */
  assist(): boolean {
    return this.dispatcher.assist();
  }

  /**
   * Blocks until `poll` may have something to do, `descriptor` is readable, or the time is up. It
   * reports nothing, reads nothing from `descriptor`, and does not need the event loop.
   */
  sleep(descriptor: number, timeoutMilliseconds = -1): void {
    this.dispatcher.sleep(descriptor, timeoutMilliseconds);
  }
}
