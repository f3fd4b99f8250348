/** Programs and their kernels: program data, and the choice of code for each launch. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import { imageDescriptor } from "../../compiler/image-layout.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { type KernelFacts, kernelFacts } from "../../compiler/kernel-facts.js";
import { layoutProgramData } from "../../compiler/program-data.js";
import { MAX_GROUP_ITEMS, VECTOR_BYTES } from "../../compiler/ptx/launch.js";
import { generalVariant, type PtxVariant, planLaunch } from "../../compiler/ptx/plan.js";
import { addressOf } from "../cpu/native.js";
import {
  asDeviceError,
  DeviceError,
  type DeviceKernel,
  type DeviceMemory,
  type DeviceProgram,
  type LaunchCommand,
} from "../device.js";
import { isSameData } from "../same-data.js";
import type { Span } from "../spans.js";
import { enqueueBytes } from "./boxes.js";
import { KernelCode } from "./code.js";
import { LaunchPlan } from "./launch-plan.js";
import type { Gpu } from "./memory.js";

export type GeneratePtx = (module: Module, kernel: Kernel, variant: PtxVariant) => { ptx: string };

/** Launches that would need a further variant get a more general one. */
export const MAX_VARIANTS = 12;
/** Code for any image format and sampler is many times larger, so these come before it. */
const MAX_FORMAT_VARIANTS = 52;
export const WARP_ITEMS = 32;

export class CudaProgram implements DeviceProgram {
  readonly dataAddress: bigint = 0n;
  private readonly data: DeviceMemory | undefined;
  /** The host's copy, for the strings of `printf`, which are constant. */
  private readonly dataBytes: Uint8Array = new Uint8Array(0);
  private readonly kernels = new Map<string, CudaKernel>();

  constructor(
    readonly gpu: Gpu,
    private readonly module: Module,
    private readonly generatePtx: GeneratePtx,
  ) {
    const { size, align, bytesAt } = layoutProgramData(module);
    if (size === 0) return;
    this.data = gpu.heap.allocate(size + align);
    const start = Math.ceil(Number(this.data.address) / align) * align;
    this.dataAddress = BigInt(start);
    this.dataBytes = bytesAt(this.dataAddress);
    gpu.context.runAlone((stream) => enqueueBytes(start, addressOf(this.dataBytes), size, stream));
  }

  kernel(name: string): CudaKernel {
    let kernel = this.kernels.get(name);
    if (!kernel) {
      const definition = this.module.kernels.find(({ signature }) => signature.name === name);
      if (!definition) throw new Error(`the program has no kernel '${name}'`);
      kernel = new CudaKernel(this, definition);
      this.kernels.set(name, kernel);
    }
    return kernel;
  }

  /** A failure is given, not thrown, so that it can be kept in place of the code. */
  makeCode(kernel: Kernel, variant: PtxVariant): KernelCode | DeviceError {
    try {
      const { ptx } = this.generatePtx(this.module, kernel, variant);
      return new KernelCode(this.gpu.context, ptx, variant);
    } catch (error) {
      return asDeviceError(error, "compilation");
    }
  }

  /** The program's data from this address on, if it is within. */
  dataFrom(address: bigint): Uint8Array | undefined {
    const offset = Number(address - this.dataAddress);
    if (offset < 0 || offset >= this.dataBytes.length) return undefined;
    return this.dataBytes.subarray(offset);
  }

  release(): void {
    for (const kernel of this.kernels.values()) kernel.release();
    this.data?.release();
  }
}

export class CudaKernel implements DeviceKernel {
  readonly maxWorkGroupSize = MAX_GROUP_ITEMS;
  readonly preferredWorkGroupMultiple = WARP_ITEMS;
  readonly localVariableBytes: number;
  readonly privateBytes: number;
  readonly facts: KernelFacts;
  /** Where the argument block holds addresses of memory. */
  private readonly addressOffsets: number[];
  private readonly variants: { variant: PtxVariant; code: KernelCode | DeviceError }[] = [];
  private hasLaunched = false;
  private lastPlan: LaunchPlan | undefined = undefined;

  constructor(
    readonly program: CudaProgram,
    private readonly definition: Kernel,
  ) {
    this.facts = kernelFacts(definition);
    this.localVariableBytes = this.facts.localVariableBytes;
    this.privateBytes = this.facts.privateBytes;
    this.addressOffsets = definition.signature.args.flatMap(({ kind, offset }) => {
      if (kind === "image") return [offset + imageDescriptor.data];
      return kind === "buffer" ? [offset] : [];
    });
  }

  suggestLocalSize(range: NdRange): Triple {
    const facts = { ...this.facts, observesGroups: true, formatWords: [] };
    return planLaunch(facts, range, new Uint8Array(0), false).grouping.localSize;
  }

  async precompile(range?: NdRange): Promise<void> {
    this.program.gpu.context.enter();
    // Code that is specialized on arguments cannot be foreseen from the range.
    if (!range || this.facts.formatWords.length > 0) this.codeOf(generalVariant);
    else this.codeOf(planLaunch(this.facts, range, new Uint8Array(0), true).variant);
  }

  planFor({ range, arguments: args, memoryBytes }: LaunchCommand): LaunchPlan {
    const hasSharedPointers = memoryBytes === Infinity;
    if (hasSharedPointers && !this.hasAlignedBuffers(args)) return this.unalignedPlan(range, args);
    const isDistinct = !hasSharedPointers && this.hasDistinctBuffers(args);
    if (this.lastPlan?.suits(range, args, isDistinct)) return this.lastPlan;
    const { variant, grouping } = planLaunch(this.facts, range, args, isDistinct);
    // A first launch takes general code that was compiled ahead, rather than wait for its own.
    const takesGeneral = !this.hasLaunched && !this.find(variant) && this.find(generalVariant);
    this.hasLaunched = true;
    const code = this.codeOf(takesGeneral ? generalVariant : variant);
    const plan = new LaunchPlan(code, variant, range, grouping, this.program.dataAddress);
    if (!takesGeneral) this.lastPlan = plan;
    return plan;
  }

  /** A shared pointer need be aligned only for its type. */
  private hasAlignedBuffers(args: Uint8Array): boolean {
    return this.addressOffsets.every((offset) => args[offset] % VECTOR_BYTES === 0);
  }

  /** No other code can stand in for this, so it is made whatever the limit on variants. */
  private unalignedPlan(range: NdRange, args: Uint8Array): LaunchPlan {
    const { variant, grouping } = planLaunch(this.facts, range, args, false);
    const code = this.make({ ...generalVariant, unalignedBuffers: true });
    if (code instanceof DeviceError) throw code;
    return new LaunchPlan(code, variant, range, grouping, this.program.dataAddress);
  }

  /** Whether each buffer and image among the arguments lies in an allocation of its own. */
  private hasDistinctBuffers(bytes: Uint8Array): boolean {
    if (this.addressOffsets.length < 2) return true;
    const args = new DataView(bytes.buffer, bytes.byteOffset);
    const seen: Span[] = [];
    for (const offset of this.addressOffsets) {
      const address = args.getUint32(offset, true) + args.getUint32(offset + 4, true) * 2 ** 32;
      if (address === 0) continue;
      const allocation = this.program.gpu.heap.allocationAt(address);
      if (!allocation || seen.includes(allocation)) return false;
      seen.push(allocation);
    }
    return true;
  }

  private codeOf(variant: PtxVariant): KernelCode {
    const code = this.find(variant) ?? this.make(this.withinLimits(variant));
    if (code instanceof DeviceError) throw code;
    return code;
  }

  private withinLimits(variant: PtxVariant): PtxVariant {
    const count = this.variants.length;
    if (count < MAX_VARIANTS) return variant;
    const anyRange = { ...generalVariant, argumentWords: variant.argumentWords };
    const hasRoom = count < MAX_VARIANTS + MAX_FORMAT_VARIANTS;
    return hasRoom || this.find(anyRange) ? anyRange : generalVariant;
  }

  private find(variant: PtxVariant): KernelCode | DeviceError | undefined {
    return this.variants.find((known) => isSameData(known.variant, variant))?.code;
  }

  private make(wanted: PtxVariant): KernelCode | DeviceError {
    const known = this.find(wanted);
    if (known) return known;
    const variant = structuredClone(wanted);
    const code = this.program.makeCode(this.definition, variant);
    // Memory may be there at the next try.
    const isPassing = code instanceof DeviceError && code.kind === "allocation";
    if (!isPassing) this.variants.push({ variant, code });
    return code;
  }

  release(): void {
    for (const { code } of this.variants) if (code instanceof KernelCode) code.release();
  }
}
