/** Kernel objects, and the queries about them and their arguments. */
import type { CheckPlan } from "../../compiler/check/layout.js";
import type { KernelArgument, KernelSignature } from "../../compiler/signature.js";
import type { DeviceKernel } from "../../devices/device.js";
import type { Handle, Room } from "../api-types.js";
import { HANDLE_BYTES } from "../capabilities.js";
import { invalidValue, isSize, wantsObjects } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { handles, hex, type InfoTable, int32, int64, text } from "../info.js";
import { checkContextHasSvm } from "../memory/svm.js";
import { Arguments } from "./arguments.js";
import type { Executable } from "./executable.js";
import type { Program } from "./program.js";

const BOOL_BYTES = 4;

export interface KernelCode {
  device: ClDevice;
  executable: Executable;
  kernel: DeviceKernel;
  /** Present if the code is checked. */
  plan: CheckPlan | undefined;
}

export function kernelCode(
  context: Context,
  executable: Executable,
  device: ClDevice,
  name: string,
): KernelCode {
  const plan = context.checks(device) ? executable.checkPlan(name) : undefined;
  const kernel = executable.kernelOn(device, name, plan !== undefined);
  return { device, executable, kernel, plan };
}

export class ClKernel extends ContextObject {
  static readonly noun = "kernel";
  static readonly invalidCode = cl.CL_INVALID_KERNEL;

  readonly arguments: Arguments;
  /** The application has named shared allocations that it reaches through stored pointers. */
  followsSvmPointers = false;
  /** It stays valid, as a program that has kernels cannot be built again. */
  private lastCode: KernelCode | undefined = undefined;

  constructor(
    readonly program: Program,
    readonly signature: KernelSignature,
    copied?: Arguments,
  ) {
    super(program.context);
    this.arguments = new Arguments(this.context, signature, copied);
    program.hold().kernelCount++;
  }

  clone(): ClKernel {
    const copy = new ClKernel(this.program, this.signature, this.arguments);
    copy.followsSvmPointers = this.followsSvmPointers;
    return copy;
  }

  /** A device reaches all shared allocations at all times, so it matters only whether any is named. */
  setExecInfo(name: number, size: number, value: Uint8Array | null): void {
    if (name === cl.CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      checkContextHasSvm(this.context);
      if (!isSize(size) || size % HANDLE_BYTES !== 0 || (size > 0 && !value)) {
        throw invalidValue(`the value is not ${size} bytes of pointers`);
      }
      this.followsSvmPointers = size > 0;
    } else if (name === cl.CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
      if (size !== BOOL_BYTES || !value) throw invalidValue("the value is not a cl_bool");
      if (value.subarray(0, size).every((byte) => byte === 0)) return;
      checkContextHasSvm(this.context, cl.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, "system pointers");
    } else {
      throw invalidValue(`${hex(name)} is not a property of a kernel's execution`);
    }
  }

  describedArgument(index: number): KernelArgument {
    const argument = this.arguments.at(index);
    if (this.program.executables().some((executable) => executable.describesArguments)) {
      return argument;
    }
    throw new ClError(
      cl.CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
      "the program was not built with the option -cl-kernel-arg-info",
    );
  }

  /** For the calls where a null device means the kernel's only one. */
  checkDevice(device: ClDevice | undefined): ClDevice {
    const { devices } = this.program;
    if (!device && devices.length > 1) {
      throw new ClError(cl.CL_INVALID_DEVICE, "the kernel has several devices, so name one");
    }
    if (device) this.program.ownDevice(device);
    return device ?? devices[0];
  }

  codeOn(device: ClDevice): KernelCode {
    if (this.lastCode?.device === device) return this.lastCode;
    const { name } = this.signature;
    const { program } = this;
    const executable = device.findIn(program.devices) && program.buildFor(device).executable;
    if (!executable) {
      throw new ClError(
        cl.CL_INVALID_PROGRAM_EXECUTABLE,
        `the program of kernel '${name}' has not been built for this device`,
      );
    }
    this.lastCode = kernelCode(this.context, executable, device, name);
    return this.lastCode;
  }

  protected dispose(): void {
    this.program.kernelCount--;
    this.program.drop();
  }
}

function signatureOf(program: Program, name: string): KernelSignature {
  const signatures = [...new Set(program.executables())].map((code) => code.signatures.get(name));
  const signature = signatures.find(Boolean);
  if (!signature) {
    const known = program.kernelNames().join(", ") || "none";
    throw new ClError(
      cl.CL_INVALID_KERNEL_NAME,
      `no kernel is named '${name}'; there are: ${known}`,
    );
  }
  const differs = (other: KernelSignature | undefined): boolean =>
    other !== signature && JSON.stringify(other) !== JSON.stringify(signature);
  if (signatures.some(differs)) {
    throw new ClError(
      cl.CL_INVALID_KERNEL_DEFINITION,
      `kernel '${name}' is not declared alike in the builds for the program's devices`,
    );
  }
  return signature;
}

export function createKernel(program: Program, name: string): ClKernel {
  return new ClKernel(program, signatureOf(program, name));
}

export function createKernelsInProgram(program: Program, room: Room | undefined): Handle[] {
  const signatures = program.kernelNames().map((name) => signatureOf(program, name));
  const isWanted = wantsObjects(room, signatures.length, "kernels");
  return signatures.map((signature) => (isWanted ? new ClKernel(program, signature).handle : 0));
}

export const kernelInfo: InfoTable<ClKernel> = {
  [cl.CL_KERNEL_FUNCTION_NAME]: ({ signature }) => text(signature.name),
  [cl.CL_KERNEL_NUM_ARGS]: ({ signature }) => int32(signature.args.length),
  [cl.CL_KERNEL_ATTRIBUTES]: ({ signature }) => text(signature.attributes),
  [cl.CL_KERNEL_REFERENCE_COUNT]: (kernel) => int32(kernel.referenceCount),
  [cl.CL_KERNEL_CONTEXT]: (kernel) => handles(kernel.context),
  [cl.CL_KERNEL_PROGRAM]: (kernel) => handles(kernel.program),
};

export const workGroupInfo: InfoTable<{ kernel: ClKernel; code: DeviceKernel }> = {
  [cl.CL_KERNEL_WORK_GROUP_SIZE]: ({ code }) => int64(code.maxWorkGroupSize),
  [cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE]: ({ kernel }) =>
    int64(...(kernel.signature.requiredLocalSize ?? [0, 0, 0])),
  [cl.CL_KERNEL_LOCAL_MEM_SIZE]: ({ kernel, code }) =>
    int64(code.localVariableBytes + kernel.arguments.localBytes),
  [cl.CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: ({ code }) =>
    int64(code.preferredWorkGroupMultiple),
  [cl.CL_KERNEL_PRIVATE_MEM_SIZE]: ({ code }) => int64(code.privateBytes),
  [cl.CL_KERNEL_GLOBAL_WORK_SIZE]: () => {
    throw invalidValue("only a built-in kernel has a largest global size");
  },
};

const accessQualifiers = {
  read_only: cl.CL_KERNEL_ARG_ACCESS_READ_ONLY,
  write_only: cl.CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
  read_write: cl.CL_KERNEL_ARG_ACCESS_READ_WRITE,
};

const typeQualifiers = {
  const: cl.CL_KERNEL_ARG_TYPE_CONST,
  restrict: cl.CL_KERNEL_ARG_TYPE_RESTRICT,
  volatile: cl.CL_KERNEL_ARG_TYPE_VOLATILE,
};

function typeQualifier({ kind, qualifiers }: KernelArgument): number {
  if (kind === "pipe") return cl.CL_KERNEL_ARG_TYPE_PIPE;
  return qualifiers.reduce((bits, qualifier) => bits | typeQualifiers[qualifier], 0);
}

function addressQualifier(argument: KernelArgument): number {
  switch (argument.kind) {
    case "buffer":
      return argument.space === "constant"
        ? cl.CL_KERNEL_ARG_ADDRESS_CONSTANT
        : cl.CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case "image":
    case "pipe":
      return cl.CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case "local":
      return cl.CL_KERNEL_ARG_ADDRESS_LOCAL;
    case "value":
    case "queue":
    case "sampler":
      return cl.CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

export const argumentInfo: InfoTable<KernelArgument> = {
  [cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER]: (argument) => int32(addressQualifier(argument)),
  [cl.CL_KERNEL_ARG_ACCESS_QUALIFIER]: (argument) =>
    int32("access" in argument ? accessQualifiers[argument.access] : cl.CL_KERNEL_ARG_ACCESS_NONE),
  [cl.CL_KERNEL_ARG_TYPE_NAME]: (argument) => text(argument.typeName),
  [cl.CL_KERNEL_ARG_TYPE_QUALIFIER]: (argument) => int64(typeQualifier(argument)),
  [cl.CL_KERNEL_ARG_NAME]: (argument) => text(argument.name),
};
