/** Programs: built OpenCL C or SPIR-V, and the kernels in it. */
import { readForeignParameters } from "#host";
import type { Diagnostic } from "../compiler/diagnostics.js";
import type { Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import type { Arguments, Value } from "./arguments.js";
import { checkOptions, invalid } from "./checks.js";
import type { Context } from "./context.js";
import { readSize, readText } from "./info.js";
import { Kernel } from "./kernel.js";
import { compositesOf, type StructType } from "./layouts.js";
import { type Parameter, parametersOf } from "./parameters.js";
import { combine, type ProgramSource } from "./program-source.js";
import { ContextResource, type ResourceKind } from "./resource.js";
import { specialize } from "./specialization.js";

export interface BuildOptions {
  /** As for `clBuildProgram`: `-D N=4 -I include -cl-fast-relaxed-math`. */
  options?: string;
  /** What diagnostics call the source. */
  fileName?: string;
  /** For SPIR-V: the values of specialization constants, by their ids. */
  constants?: Readonly<Record<number, number | bigint | boolean>>;
}

export interface BuildDiagnostic {
  severity: "error" | "warning" | "note";
  message: string;
  hint?: string;
  /** Absent where no place in the source is at fault. Lines and columns count from 1. */
  file?: string;
  line?: number;
  column?: number;
}

export class BuildError extends cl.ClError {
  override readonly name: string = "BuildError";
  /** The compiler's messages as text. */
  readonly log: string;
  /** The same as data. Other vendors' drivers give none. */
  readonly diagnostics: readonly BuildDiagnostic[];

  /** @internal */
  constructor(log: string, diagnostics: readonly BuildDiagnostic[]) {
    super(cl.CL_BUILD_PROGRAM_FAILURE, `the program has errors\n${log.trimEnd()}`);
    this.log = log;
    this.diagnostics = diagnostics;
  }
}

const PROGRAM: ResourceKind = {
  noun: "program",
  staleCode: cl.CL_INVALID_PROGRAM,
  free: (driver, handle) => driver.releaseProgram(handle),
};

const KERNEL: ResourceKind = {
  noun: "kernel's program",
  staleCode: cl.CL_INVALID_KERNEL,
  free: (driver, handle) => driver.releaseKernel(handle),
};

/** The driver's kernel. It keeps its program from the collector, which would release both. */
class KernelObject extends ContextResource {
  constructor(
    readonly program: ContextResource,
    handle: Handle,
  ) {
    super(KERNEL, program.context, handle, program);
  }
}

/** `Kernels` maps each kernel's name to the type of its arguments. */
export class Program<Kernels = Record<string, Arguments>> extends ContextResource {
  readonly #kernels = new Map<string, Kernel<unknown>>();
  /** By kernel name, on a driver that cannot give signatures itself. */
  #foreignParameters?: Map<string, Parameter[]>;

  /** @internal */
  static async fromSource<Kernels>(
    context: Context,
    given: string | Uint8Array | ProgramSource<Kernels>,
    settings: BuildOptions,
  ): Promise<Program<Kernels>> {
    checkOptions(settings, ["options", "fileName", "constants"]);
    const { source, options, fileName } = combine(given, settings);
    const { constants } = settings;
    if (typeof source !== "string" || /clc\+\+/i.test(options)) await cl.loadIlReader();
    if (typeof source !== "string") {
      const handle = context.driver.createProgramWithIL(context.handle, source);
      const program = new Program<Kernels>(PROGRAM, context, handle);
      return (constants === undefined ? program : program.#specialize(source, constants)).#build(
        options,
      );
    }
    if (constants !== undefined)
      throw invalid("'constants'", "left out for source text", constants);
    const heading = fileName === undefined ? "" : `#line 1 ${JSON.stringify(fileName)}\n`;
    // The last newline keeps an empty source from being the length 0, which C reads as "unknown".
    const text = `${heading}${source.replace(/^\uFEFF/, "")}\n`;
    const bytes = new TextEncoder().encode(text);
    const handle = context.driver.createProgramWithSource(context.handle, [bytes]);
    return new Program<Kernels>(PROGRAM, context, handle).#build(options, text);
  }

  /** @internal */
  static async fromBinary<Kernels>(
    context: Context,
    binary: Uint8Array,
  ): Promise<Program<Kernels>> {
    if (!(binary instanceof Uint8Array)) throw invalid("the binary", "a Uint8Array", binary);
    if (cl.holdsIl(binary)) await cl.loadIlReader();
    const devices = context.devices.map((device) => device.handle);
    const binaries = devices.map(() => binary);
    const handle = context.driver.createProgramWithBinary(context.handle, devices, binaries, null);
    return new Program<Kernels>(PROGRAM, context, handle).#build("");
  }

  #specialize(module: Uint8Array, constants: BuildOptions["constants"]): this {
    try {
      specialize(this, module, constants);
      return this;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  async #build(options: string, source?: string): Promise<this> {
    const { driver } = this;
    try {
      if (driver.extras) {
        driver.buildProgram(this.handle, [], options);
      } else {
        driver.buildProgram(this.handle, [], `${options} -cl-kernel-arg-info`);
        this.#foreignParameters = await readForeignParameters(this, options, source);
      }
      return this;
    } catch (error) {
      const hasErrors = error instanceof cl.ClError && error.code === cl.CL_BUILD_PROGRAM_FAILURE;
      const failure = hasErrors ? new BuildError(this.log, this.diagnostics) : error;
      this.release();
      throw failure;
    }
  }

  get kernelNames(): string[] {
    const names = readText(this.driver.getProgramInfo(this.handle, cl.CL_PROGRAM_KERNEL_NAMES));
    return names.match(/[^;]+/g) ?? [];
  }

  /** The compiler's warnings as text. */
  get log(): string {
    const device = this.context.device.handle;
    return readText(this.driver.getProgramBuildInfo(this.handle, device, cl.CL_PROGRAM_BUILD_LOG));
  }

  /** The same as data. Other vendors' drivers give none. */
  get diagnostics(): BuildDiagnostic[] {
    const found = this.driver.extras?.buildDiagnostics(this.handle, this.context.device.handle);
    return found?.map(publicDiagnostic) ?? [];
  }

  /** The kernel lives as long as the program. */
  kernel<Name extends keyof Kernels & string>(name: Name): Kernel<Kernels[Name]> {
    const kernel = this.#kernels.get(name) ?? this.#createKernel(name);
    this.#kernels.set(name, kernel);
    return kernel;
  }

  /** The layout of a struct or a union that the kernels' parameters use, for `createBuffer`. */
  structType<Fields = Record<string, Value>>(name: string): StructType<Fields, Fields> {
    const kernels = this.kernelNames.map((kernel) => this.kernel(kernel as keyof Kernels & string));
    const types = compositesOf(kernels.flatMap((kernel) => kernel.parameters));
    const found = types.find((type) => type.name === name);
    if (found) return found;
    const names = types.map((type) => type.name).filter(Boolean);
    const reason = `no kernel takes a struct '${name}'; they take ${names.join(", ") || "none"}`;
    throw new cl.ClError(cl.CL_INVALID_VALUE, reason);
  }

  /** The program as built for the context's first device, for `context.loadBinary`. */
  async binary(): Promise<Uint8Array> {
    const size = readSize(this.driver.getProgramInfo(this.handle, cl.CL_PROGRAM_BINARY_SIZES));
    const binaries = this.driver.getProgramInfo(this.handle, cl.CL_PROGRAM_BINARIES);
    return new Uint8Array(binaries.subarray(0, size));
  }

  #createKernel(name: string): Kernel<unknown> {
    const { driver, kernelNames } = this;
    if (!kernelNames.includes(name)) {
      const reason = `the program has no kernel '${name}'; it has ${kernelNames.join(", ") || "none"}`;
      throw new cl.ClError(cl.CL_INVALID_KERNEL_NAME, reason);
    }
    const object = new KernelObject(this, driver.createKernel(this.handle, name));
    const signature = driver.extras?.kernelSignature(object.handle);
    const parameters = signature ? parametersOf(signature) : this.#foreignParameters?.get(name);
    return new Kernel(this.context, object, name, parameters ?? [], signature);
  }
}

function publicDiagnostic({ severity, message, hint, span }: Diagnostic): BuildDiagnostic {
  const place = span && { file: span.file, line: span.line, column: span.column };
  return { severity, message, ...(hint === undefined ? {} : { hint }), ...place };
}
