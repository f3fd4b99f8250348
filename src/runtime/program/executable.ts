/** A linked program's code. Launches hold it, so a program can be rebuilt or released under them. */
import type { Module } from "../../compiler/ir/ir.js";
import type { KernelSignature } from "../../compiler/signature.js";
import type { DeviceKernel, DeviceProgram } from "../../devices/device.js";
import { askDevice } from "../checks.js";
import type { ClDevice } from "../device.js";
import { Shared } from "../object.js";
import { type Binary, binaryText } from "./binary.js";
import { checkOptions } from "./translate.js";

export class Executable extends Shared {
  /** By name, in the order of the source. */
  readonly signatures: ReadonlyMap<string, KernelSignature>;
  /** For each root device that has needed it. */
  private readonly loaded = new Map<ClDevice, DeviceProgram>();

  constructor(
    private readonly module: Module,
    private readonly binary: Binary,
  ) {
    super();
    this.signatures = new Map(module.kernels.map(({ signature }) => [signature.name, signature]));
  }

  /** Whether the application asked for what `clGetKernelArgInfo` tells. */
  get describesArguments(): boolean {
    return this.binary.units.some(({ options }) => checkOptions(options, "build").kernelArgInfo);
  }

  kernelOn({ root }: ClDevice, name: string): DeviceKernel {
    return askDevice(() => {
      let program = this.loaded.get(root);
      if (!program) {
        program = root.backend.loadProgram(this.module, binaryText(this.binary));
        this.loaded.set(root, program);
      }
      return program.kernel(name);
    });
  }

  protected destroy(): void {
    for (const program of this.loaded.values()) program.release();
  }
}
