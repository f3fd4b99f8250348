/** Programs and their kernels: program data, and the choice of code for each launch. */
import type { NdRange } from "../../compiler/cpu/launch.js";
import { generalVariant, planLaunch, type Variant } from "../../compiler/cpu/plan.js";
import type { CpuTarget } from "../../compiler/cpu/target.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { type KernelFacts, kernelFacts } from "../../compiler/kernel-facts.js";
import { layoutProgramData } from "../../compiler/program-data.js";
import type { DeviceKernel, DeviceProgram } from "../device.js";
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

export const MAX_WORK_GROUP_SIZE = 4096;
/** Launches that would need a further variant get the general one. */
export const MAX_VARIANTS = 12;
const PREFERRED_GROUP_MULTIPLE = 16;

/** For plain data. Making a variant's text to look it up took a third of a small launch's time. */
function isSameData(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isSameData(item, b[index]));
  }
  const [left, right] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in left) if (!isSameData(left[key], right[key])) return false;
  return Object.keys(left).length === Object.keys(right).length;
}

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
    const name = JSON.stringify([this.identityDigest, kernel.signature.name, variant]);
    return new VariantCode(this.workshop, name, (target) =>
      this.generateKernel(this.module, kernel, variant, target),
    );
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
  private readonly variants: { variant: Variant; code: VariantCode }[] = [];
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
    return this.specializedCode(variant).whenMade();
  }

  /**
   * Where the general code is there, no launch waits for better code, and the first launch does
   * not even ask for it: that is the promise of compiling ahead.
   */
  codeFor(variant: Variant): VariantCode {
    const isFirstLaunch = !this.hasLaunched;
    this.hasLaunched = true;
    if (!this.general?.loaded) return this.specializedCode(variant);
    const code = isFirstLaunch ? this.knownCode(variant) : this.specializedCode(variant);
    return code?.loaded ? code : this.general;
  }

  private specializedCode(variant: Variant): VariantCode {
    const known = this.knownCode(variant);
    if (known) return known;
    if (this.variants.length >= MAX_VARIANTS) return this.generalCode();
    const code = this.program.makeCode(this.definition, variant);
    this.variants.push({ variant: structuredClone(variant), code });
    return code;
  }

  private knownCode(variant: Variant): VariantCode | undefined {
    return this.variants.find((known) => isSameData(known.variant, variant))?.code;
  }

  private generalCode(): VariantCode {
    this.general ??= this.program.makeCode(this.definition, generalVariant);
    return this.general;
  }

  release(): void {
    this.general?.release();
    for (const { code } of this.variants) code.release();
  }
}
