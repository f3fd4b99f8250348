/** The machine code of one variant of a kernel: from the disk cache, or compiled in the pool. */
import { KERNEL_SYMBOL, type ScratchLayout } from "../../compiler/cpu/launch.js";
import type { CpuTarget } from "../../compiler/cpu/target.js";
import { asDeviceError, type DeviceError } from "../device.js";
import { digest } from "./cache.js";
import { type Dispatcher, type Task, TaskList } from "./dispatcher.js";
import type { Job } from "./job.js";
import { Compilation, type LlvmSource } from "./llvm/compilation.js";
import type { Address } from "./native.js";
import type { Units } from "./pool/pool.js";
import type { TinyLaunches } from "./tiny-launches.js";
import type { Toolchain } from "./toolchain.js";

/** What the programs of one device share. */
export interface Workshop {
  toolchain(): Toolchain;
  readonly dispatcher: Dispatcher;
  readonly units: Units;
  /** Of the processor's last level of cache. */
  readonly cacheBytes: number;
}

export interface KernelSource extends LlvmSource {
  scratch: ScratchLayout;
}

type Generate = (target: CpuTarget) => KernelSource;

export interface LoadedKernel {
  entry: Address;
  scratch: ScratchLayout;
  unload(): void;
}

const compiling = new Set<Task>();

/** At exit LLVM's destructors run, which would pull the ground from under a compilation. */
function abandonCompilations(): void {
  for (const task of compiling) task.abandon();
}

function compilationJob(compilation: Compilation): Job {
  return {
    payloadBytes: 8,
    encode(record, routines) {
      record.slab.set(record.payload, compilation.encode());
      record.describe({
        entry: routines.compile,
        tiles: 1,
        isBrief: false,
        scratchBytes: 0,
        flushSubnormals: false,
      });
    },
  };
}

interface MachineCode {
  scratch: ScratchLayout;
  /** Of all that LLVM was given. */
  sourceDigest: string;
  object: Buffer;
}

/** A cache entry is a line of JSON and then the object file. */
function packEntry({ object, ...facts }: MachineCode): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(facts)}\n`), object]);
}

function unpackEntry(entry: Buffer): MachineCode {
  const lineEnd = entry.indexOf("\n");
  return { ...JSON.parse(entry.toString("utf8", 0, lineEnd)), object: entry.subarray(lineEnd + 1) };
}

export class VariantCode {
  /** One of these two is set once the code is made, or has failed. */
  loaded: LoadedKernel | undefined = undefined;
  error: DeviceError | undefined = undefined;
  /** Of its latest launch, by which the next one is foreseen. */
  lastNanoseconds = Infinity;
  lastWorkItems = 1;
  tinyLaunches: TinyLaunches | undefined = undefined;
  /** Of all its launches, and of making it. */
  totalNanoseconds = 0;
  makingNanoseconds = 0;
  /** Launches queued since one last ended. */
  backlog = 0;
  private readonly madeFrom = performance.now();
  private machineCode: MachineCode | undefined = undefined;
  private isReleased = false;
  private readonly waiters: (() => void)[] = [];

  constructor(
    private readonly workshop: Workshop,
    private readonly cacheName: string,
    generate: Generate,
    earlier?: VariantCode,
  ) {
    try {
      const toolchain = workshop.toolchain();
      const entry = toolchain.readCached(cacheName);
      if (entry) this.load(unpackEntry(entry));
      else this.make(generate, earlier?.machineCode);
    } catch (error) {
      this.error = asDeviceError(error, "compilation");
    }
  }

  /** In many kernels the full effort finds nothing to add, and LLVM need not run again. */
  private make(generate: Generate, earlier: MachineCode | undefined): void {
    const toolchain = this.workshop.toolchain();
    const source = toolchain.compilePoolDuring(() => generate(toolchain.target));
    const sourceDigest = digest(source.llvm, source.passes, `${source.codegenLevel}`);
    const keep = (object: Buffer): void => {
      const code = { scratch: source.scratch, sourceDigest, object };
      if (!this.isReleased) this.load(code);
      toolchain.writeCached(this.cacheName, packEntry(code));
    };
    if (earlier?.sourceDigest === sourceDigest) keep(earlier.object);
    else this.compile(source, keep);
  }

  private compile(source: LlvmSource, keep: (object: Buffer) => void): void {
    const { dispatcher, units } = this.workshop;
    const toolchain = this.workshop.toolchain();
    const compilation = new Compilation(toolchain.llvm, source, toolchain.target, "object");
    const list = new TaskList(units, true);
    const task = dispatcher.submit(list, compilationJob(compilation), (outcome) => {
      compiling.delete(task);
      if (compiling.size === 0) process.off("exit", abandonCompilations);
      try {
        keep(compilation.finish());
      } catch (error) {
        this.error = outcome.error ?? asDeviceError(error, "compilation");
      }
      for (const wake of this.waiters.splice(0)) wake();
    });
    if (compiling.size === 0) process.on("exit", abandonCompilations);
    compiling.add(task);
  }

  private load(code: MachineCode): void {
    const { scratch, object } = code;
    this.machineCode = code;
    const { symbols, unload } = this.workshop.toolchain().loadKernel(object);
    this.loaded = { entry: symbols[KERNEL_SYMBOL], scratch, unload };
    this.makingNanoseconds = 1e6 * (performance.now() - this.madeFrom);
  }

  async whenMade(): Promise<void> {
    if (!this.loaded && !this.error) await new Promise<void>((wake) => this.waiters.push(wake));
    if (this.error) throw this.error;
  }

  release(): void {
    this.isReleased = true;
    this.loaded?.unload();
  }
}
