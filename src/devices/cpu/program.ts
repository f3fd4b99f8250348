/** Programs and their kernels: program data, and the choice of code for each launch. */
import type { NdRange } from "../../compiler/cpu/launch.js";
import { generalVariant, planLaunch, type Variant } from "../../compiler/cpu/plan.js";
import type { CpuTarget } from "../../compiler/cpu/target.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { type KernelFacts, kernelFacts } from "../../compiler/kernel-facts.js";
import { layoutProgramData } from "../../compiler/program-data.js";
import type { DeviceKernel, DeviceProgram } from "../device.js";
import { isSameData } from "../same-data.js";
import { digest } from "./cache.js";
import { TRAILING_BYTES } from "./memory.js";
import { type Address, allocateAligned, libc, viewAt } from "./native.js";
import { TieredCode } from "./tiered-code.js";
import { type KernelSource, VariantCode, type Workshop } from "./variant-code.js";

export type GenerateKernel = (
  module: Module,
  kernel: Kernel,
  variant: Variant,
  target: CpuTarget,
) => KernelSource;

export const MAX_WORK_GROUP_SIZE = 4096;
/** Launches that would need a further variant get the general one. */
export const MAX_VARIANTS = 12;
/** Code for any image format and sampler is many times larger, so these come before it. */
const MAX_FORMAT_VARIANTS = 52;
const PREFERRED_GROUP_MULTIPLE = 16;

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
      kernel = new CpuKernel(this, definition);
      this.kernels.set(name, kernel);
    }
    return kernel;
  }

  makeCode(kernel: Kernel, variant: Variant): VariantCode {
    return new VariantCode(this.workshop, this.cacheName(kernel, variant), (target) =>
      this.generateKernel(this.module, kernel, variant, target),
    );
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

export class CpuKernel implements DeviceKernel {
  readonly maxWorkGroupSize = MAX_WORK_GROUP_SIZE;
  readonly preferredWorkGroupMultiple = PREFERRED_GROUP_MULTIPLE;
  readonly localVariableBytes: number;
  readonly privateBytes: number;
  readonly facts: KernelFacts;
  private readonly variants: TieredCode[] = [];
  private general: VariantCode | undefined = undefined;
  private hasLaunched = false;

  constructor(
    readonly program: CpuProgram,
    private readonly definition: Kernel,
  ) {
    this.facts = kernelFacts(definition);
    this.localVariableBytes = this.facts.localVariableBytes;
    this.privateBytes = this.facts.privateBytes;
  }

  async precompile(range?: NdRange): Promise<void> {
    // Code that is specialized on arguments cannot be foreseen from the range.
    if (!range || this.facts.formatWords.length > 0) return this.generalCode().whenMade();
    const args = new Uint8Array(this.definition.signature.argumentBytes);
    const { variant } = planLaunch(this.facts, range, args, this.program.workshop.units.end);
    return (this.tiersFor(variant)?.full() ?? this.generalCode()).whenMade();
  }

  /**
   * Where the general code is there, no launch waits for better code, and the first launch does
   * not even ask for it: that is the promise of compiling ahead.
   */
  codeFor(variant: Variant, workItems: number): VariantCode {
    const isFirstLaunch = !this.hasLaunched;
    this.hasLaunched = true;
    const standIn = this.general?.loaded && this.general;
    const tiers = standIn && isFirstLaunch ? this.knownTiers(variant) : this.tiersFor(variant);
    const code = tiers?.best(workItems) ?? this.generalCode();
    return code.loaded || !standIn ? code : standIn;
  }

  /** Gives nothing once the kernel has all the variants that it may. */
  private tiersFor(variant: Variant): TieredCode | undefined {
    const tiers = this.tiersWithin(MAX_VARIANTS, variant);
    const { argumentWords } = variant;
    if (tiers || argumentWords.length === 0) return tiers;
    const anyRange = { ...generalVariant, argumentWords };
    return this.tiersWithin(MAX_VARIANTS + MAX_FORMAT_VARIANTS, anyRange);
  }

  private tiersWithin(limit: number, variant: Variant): TieredCode | undefined {
    const known = this.knownTiers(variant);
    if (known || this.variants.length >= limit) return known;
    const tiers = new TieredCode(this.program, this.definition, structuredClone(variant));
    this.variants.push(tiers);
    return tiers;
  }

  private knownTiers(variant: Variant): TieredCode | undefined {
    return this.variants.find((known) => isSameData(known.variant, variant));
  }

  private generalCode(): VariantCode {
    this.general ??= this.program.makeCode(this.definition, generalVariant);
    return this.general;
  }

  release(): void {
    this.general?.release();
    for (const tiers of this.variants) tiers.release();
  }
}
