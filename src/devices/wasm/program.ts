/** Programs: their data in the device's memory, and their kernels' WebAssembly modules. */
import type { ScratchLayout } from "../../compiler/cpu/launch.js";
import type { Variant } from "../../compiler/cpu/plan.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { alignUp } from "../../compiler/ir/types.js";
import { mayLoop } from "../../compiler/kernel-facts.js";
import { layoutProgramData } from "../../compiler/program-data.js";
import type { generateWasm } from "../../compiler/wasm/generate.js";
import { asDeviceError, type DeviceError, type DeviceProgram } from "../device.js";
import type { Tier } from "../tiered-code.js";
import { TieredKernel } from "../tiered-kernel.js";
import type { Engine } from "./engine.js";
import type { WasmHost } from "./host.js";
import type { Block, Memory } from "./memory.js";

export type GenerateWasm = typeof generateWasm;

/** What a device has in common with its sub-devices and its programs. */
export interface Workshop {
  host: WasmHost;
  engine: Engine;
  memory: Memory;
  generate: GenerateWasm;
}

/** The largest modules for which a launch waits for the optimizing compiler. */
const OPTIMIZED_AT_ONCE_BYTES = { draft: 4096, quick: 16_384, full: 131_072 };

let codeCount = 0;

export class WasmCode implements Tier {
  readonly loaded: { code: number; scratch: ScratchLayout } | undefined;
  readonly error: DeviceError | undefined;
  readonly makingNanoseconds: number;
  totalNanoseconds = 0;
  backlog = 0;
  /** Of its latest launch, by which the next one is foreseen. */
  lastNanoseconds = 0;
  lastWorkItems = 1;
  endedLaunches = 0;

  constructor(
    private readonly engine: Engine,
    make: () => { module: WebAssembly.Module; scratch: ScratchLayout },
  ) {
    const startTime = performance.now();
    try {
      const { module, scratch } = make();
      const code = ++codeCount;
      engine.learn(code, module);
      this.loaded = { code, scratch };
    } catch (error) {
      this.error = asDeviceError(error, "compilation");
    }
    this.makingNanoseconds = 1e6 * (performance.now() - startTime);
  }

  async whenMade(): Promise<void> {
    if (this.error) throw this.error;
  }

  release(): void {
    if (this.loaded) this.engine.forget(this.loaded.code);
  }
}

export class WasmKernel extends TieredKernel<WasmCode, WasmProgram> {
  constructor(program: WasmProgram, definition: Kernel) {
    super(program, definition, program.workshop.host.threads);
  }
}

export class WasmProgram implements DeviceProgram {
  readonly dataAddress: bigint;
  private readonly block: Block;
  /** The host's copy of its first contents, for the strings of `printf`. */
  private readonly data: Uint8Array;
  private readonly kernels = new Map<string, WasmKernel>();

  constructor(
    private readonly module: Module,
    readonly workshop: Workshop,
  ) {
    const { size, align, bytesAt } = layoutProgramData(module);
    this.block = workshop.memory.allocate(size + align);
    const start = alignUp(this.block.start, align);
    this.dataAddress = BigInt(start);
    this.data = bytesAt(this.dataAddress);
    workshop.engine.store(start, this.data);
  }

  kernel(name: string): WasmKernel {
    const known = this.kernels.get(name);
    if (known) return known;
    const definition = this.module.kernels.find((kernel) => kernel.signature.name === name);
    if (!definition) throw new Error(`the program has no kernel '${name}'`);
    const made = new WasmKernel(this, definition);
    this.kernels.set(name, made);
    return made;
  }

  makeCode(kernel: Kernel, variant: Variant): WasmCode {
    const { engine, generate, host } = this.workshop;
    const target = { sharedMemory: host.sharesMemory };
    return new WasmCode(engine, () => {
      const { bytes, scratch } = generate(this.module, kernel, variant, target);
      // Without loops a tile is brief, and the engine's better code takes over soon enough.
      const limit = OPTIMIZED_AT_ONCE_BYTES[variant.effort];
      const shouldOptimize = bytes.length <= limit && mayLoop(kernel);
      return { module: host.compile(bytes as Uint8Array<ArrayBuffer>, shouldOptimize), scratch };
    });
  }

  /** The program's data from this address on, if it is within. */
  dataFrom(address: bigint): Uint8Array | undefined {
    const offset = Number(address - this.dataAddress);
    return offset >= 0 && offset < this.data.length ? this.data.subarray(offset) : undefined;
  }

  release(): void {
    for (const kernel of this.kernels.values()) kernel.release();
    this.block.release();
  }
}
