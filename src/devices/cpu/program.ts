/** Programs: their data, and the making of their kernels' code. */
import type { Variant } from "../../compiler/cpu/plan.js";
import type { CpuTarget } from "../../compiler/cpu/target.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { layoutProgramData } from "../../compiler/program-data.js";
import type { DeviceProgram } from "../device.js";
import { TieredKernel } from "../tiered-kernel.js";
import { digest } from "./cache.js";
import { TRAILING_BYTES } from "./memory.js";
import { type Address, allocateAligned, libc, viewAt } from "./native.js";
import { type KernelSource, VariantCode, type Workshop } from "./variant-code.js";

export type GenerateKernel = (
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: CpuTarget,
) => KernelSource;

export type CpuKernel = TieredKernel<VariantCode, CpuProgram>;

export class CpuProgram implements DeviceProgram {
  readonly dataAddress: bigint;
  private readonly dataBytes: number;
  private readonly kernels = new Map<string, CpuKernel>();
  private readonly identityDigest: string;

  constructor(
    readonly module: Module,
    identity: string,
    readonly workshop: Workshop,
    private readonly generateKernel: GenerateKernel,
  ) {
    this.identityDigest = digest(identity);
    const { size, align, bytesAt } = layoutProgramData(module);
    const data: Address = allocateAligned(size + TRAILING_BYTES, Math.max(align, 128));
    this.dataAddress = BigInt(data);
    this.dataBytes = size;
    libc().memmove(data, bytesAt(this.dataAddress), size);
  }

  kernel(name: string): CpuKernel {
    let kernel = this.kernels.get(name);
    if (!kernel) {
      const definition = this.module.kernels.find(({ signature }) => signature.name === name);
      if (!definition) throw new Error(`the program has no kernel '${name}'`);
      kernel = new TieredKernel<VariantCode, CpuProgram>(this, definition, this.workshop.units.end);
      this.kernels.set(name, kernel);
    }
    return kernel;
  }

  makeCode(kernel: Kernel, variant: Variant, earlier?: VariantCode): VariantCode {
    const generate = (target: CpuTarget): KernelSource =>
      this.generateKernel(this.module, kernel, variant, target);
    return new VariantCode(this.workshop, this.cacheName(kernel, variant), generate, earlier);
  }

  putOff(chore: () => void): void {
    this.workshop.dispatcher.putOff(chore);
  }

  isCached(kernel: Kernel, variant: Variant): boolean {
    try {
      return this.workshop.toolchain().readCached(this.cacheName(kernel, variant)) !== undefined;
    } catch {
      return false; // Making the code meets the same fault, and reports it on the launch.
    }
  }

  private cacheName(kernel: Kernel, variant: Variant): string {
    return JSON.stringify([this.identityDigest, kernel.signature.name, variant]);
  }

  /** The program's data from this address on, if it is within. */
  dataFrom(address: bigint): Uint8Array | undefined {
    const offset = Number(address - this.dataAddress);
    if (offset < 0 || offset >= this.dataBytes) return undefined;
    return new Uint8Array(viewAt(Number(address), this.dataBytes - offset));
  }

  release(): void {
    for (const kernel of this.kernels.values()) kernel.release();
    libc().free(this.dataAddress);
  }
}
