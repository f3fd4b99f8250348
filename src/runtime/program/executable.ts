/** A linked program's code. Launches hold it, so a program can be rebuilt or released under them. */

import type { CheckedKernel } from "../../compiler/check/instrument.js";
import type { CheckPlan } from "../../compiler/check/layout.js";
import { hostKernels } from "../../compiler/enqueue/contract.js";
import { PROFILE_KERNEL } from "../../compiler/enqueue/profile-kernel.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { CompileLimitError } from "../../compiler/limits.js";
import type { KernelSignature } from "../../compiler/signature.js";
import type { DeviceKernel, DeviceProgram } from "../../devices/device.js";
import type { SourceLines } from "../check/source-lines.js";
import { checkedMode } from "../checked-mode.js";
import { askDevice } from "../checks.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { Shared } from "../object.js";
import { type Binary, binaryText, type Unit } from "./binary.js";
import type { Program } from "./program.js";
import { checkOptions } from "./translate.js";

function allowsPartialGroups(unit: Unit): boolean {
  const { standard, uniformWorkGroups } = checkOptions(unit.options, "build");
  return (standard >= 200 || "words" in unit) && !uniformWorkGroups;
}

export class Executable extends Shared {
  /** By name, in the order of the source. */
  readonly signatures: ReadonlyMap<string, KernelSignature>;
  /** Of the `__global` variables. */
  readonly variableBytes: number;
  /** For each device that has needed it. Without variables, sub-devices share their root's. */
  private readonly loaded = new Map<ClDevice, DeviceProgram>();
  private partialGroups: boolean | undefined;
  private isForDebugging: boolean | undefined;
  private checked: CheckedKernel[] | undefined;
  private lines: SourceLines | undefined;

  constructor(
    private readonly module: Module,
    private readonly binary: Binary,
  ) {
    super();
    this.signatures = new Map(
      hostKernels(module).map(({ signature }) => [signature.name, signature]),
    );
    this.variableBytes = module.globals
      .filter(({ type }) => type === "ptr.global")
      .reduce((sum, { size }) => sum + size, 0);
  }

  /** Whether the application asked for what `clGetKernelArgInfo` tells. */
  get describesArguments(): boolean {
    return this.binary.units.some(({ options }) => checkOptions(options, "build").kernelArgInfo);
  }

  /** Whether a launch's last work-group may be smaller than the others. */
  get allowsPartialGroups(): boolean {
    this.partialGroups ??= this.binary.units.every(allowsPartialGroups);
    return this.partialGroups;
  }

  /** Whether a failed `enqueue_kernel` gives the cause, and not just `CLK_ENQUEUE_FAILURE`. */
  get tellsEnqueueErrors(): boolean {
    const { units } = this.binary;
    this.isForDebugging ??= units.some(({ options }) => checkOptions(options, "build").debug);
    return this.isForDebugging;
  }

  /** By the number that its handle holds. */
  blockKernel(index: number): Kernel | undefined {
    const kernel: Kernel | undefined = this.module.kernels[index];
    return kernel?.block && kernel;
  }

  get profileKernelIndex(): number {
    return this.module.kernels.findIndex(({ signature }) => signature.name === PROFILE_KERNEL);
  }

  checkPlan(name: string): CheckPlan {
    const kernel = this.checkedKernels().find(({ signature }) => signature.name === name);
    try {
      return (kernel as CheckedKernel).plan;
    } catch (error) {
      if (!(error instanceof CompileLimitError)) throw error;
      throw new ClError(cl.CL_OUT_OF_RESOURCES, error.message);
    }
  }

  sourceLines({ origin, context }: Program): SourceLines {
    const { SourceLines } = checkedMode();
    this.lines ??= new SourceLines(
      origin.kind === "source" ? new TextDecoder().decode(origin.bytes) : undefined,
      this.binary.units.flatMap((unit) => ("source" in unit ? unit.source : [])),
      (path) => context.platform.environment.readInclude(path),
    );
    return this.lines;
  }

  private checkedKernels(): CheckedKernel[] {
    const { module } = this;
    const { CheckedKernel } = checkedMode();
    this.checked ??= module.kernels.map((kernel) => new CheckedKernel(module, kernel));
    return this.checked;
  }

  private load({ backend }: ClDevice, isChecked: boolean): DeviceProgram {
    const { module } = this;
    const identity = binaryText(this.binary);
    if (!isChecked) return backend.loadProgram(module, identity);
    return backend.loadProgram(
      { ...module, kernels: this.checkedKernels() },
      `checked ${identity}`,
    );
  }

  /** On one device, either all its kernels are checked or none is. */
  kernelOn(device: ClDevice, name: string, isChecked: boolean): DeviceKernel {
    const { root } = device;
    const owner = this.variableBytes > 0 ? device : root;
    return askDevice(() => {
      let program = this.loaded.get(owner);
      if (!program) {
        program = this.load(root, isChecked);
        this.loaded.set(owner, program);
      }
      return program.kernel(name);
    });
  }

  protected destroy(): void {
    for (const program of this.loaded.values()) program.release();
  }
}
