/** Program objects: what they were made from, and the state of their build for each device. */
import { renderDiagnostics } from "../../compiler/render-diagnostics.js";
import type { List } from "../api-types.js";
import { HANDLE_BYTES } from "../capabilities.js";
import { invalidValue, nonEmpty, notNull } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import {
  answerInfo,
  bool,
  checkCapacity,
  concatenate,
  handles,
  type InfoTable,
  int32,
  int64,
  text,
} from "../info.js";
import { type Binary, binaryTypes, decodeBinary, encodeBinary } from "./binary.js";
import type { Executable } from "./executable.js";
import { Il } from "./il.js";
import type { Translation } from "./translate.js";

export interface Build extends Translation {
  /** Its `cl_build_status`. */
  status: number;
  options: string;
  executable?: Executable;
}

export type Origin =
  | { kind: "source"; bytes: Uint8Array }
  | { kind: "il"; il: Il }
  | { kind: "binaries"; binaries: ReadonlyMap<ClDevice, Binary> }
  | { kind: "link" };

export class Program extends ContextObject {
  static readonly noun = "program";
  static readonly invalidCode = cl.CL_INVALID_PROGRAM;

  /** How many kernel objects were made from it and still live. */
  kernelCount = 0;
  private readonly builds = new Map<ClDevice, Build>();

  constructor(
    context: Context,
    readonly devices: readonly ClDevice[],
    readonly origin: Origin,
  ) {
    super(context);
    for (const device of devices) {
      const binary = origin.kind === "binaries" ? origin.binaries.get(device) : undefined;
      this.builds.set(device, { status: cl.CL_BUILD_NONE, options: "", diagnostics: [], binary });
      device.hold();
    }
  }

  /** The one of the program's devices that this one is, or was cut from. */
  ownDevice(device: ClDevice): ClDevice {
    const own = device.findIn(this.devices);
    if (!own) throw new ClError(cl.CL_INVALID_DEVICE, "the device is not one of the program's");
    return own;
  }

  /** A sub-device that the program was not built for has its parent's build. */
  buildFor(device: ClDevice): Build {
    const own = this.ownDevice(device);
    const build = this.builds.get(own) as Build;
    const parent = own.partition?.parent.findIn(this.devices);
    const isUntouched = build.status === cl.CL_BUILD_NONE && !build.binary;
    return parent && isUntouched ? this.buildFor(parent) : build;
  }

  /** The device is one of the program's own. */
  setBuild(device: ClDevice, build: Build): void {
    build.executable?.hold();
    this.builds.get(device)?.executable?.drop();
    this.builds.set(device, build);
  }

  /** There is at least one. */
  executables(): Executable[] {
    const all = [...this.builds.values()].flatMap(({ executable }) => executable ?? []);
    if (all.length > 0) return all;
    throw new ClError(cl.CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  }

  kernelNames(): string[] {
    return [...this.executables()[0].signatures.keys()];
  }

  protected dispose(): void {
    for (const [device, { executable }] of this.builds) {
      executable?.drop();
      device.drop();
    }
  }
}

export function createProgramWithSource(context: Context, parts: List<Uint8Array | null>): Program {
  // C programs often give a string's length with its terminator.
  const strings = nonEmpty(parts, "source strings").map((part) => {
    const bytes = notNull(part, "a source string");
    return bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;
  });
  return new Program(context, context.devices, { kind: "source", bytes: concatenate(strings) });
}

export function createProgramWithIl(context: Context, bytes: Uint8Array | null): Program {
  return new Program(context, context.devices, { kind: "il", il: new Il(bytes) });
}

export function ilOf({ origin }: Program): Il {
  if (origin.kind === "il") return origin.il;
  throw new ClError(cl.CL_INVALID_PROGRAM, "the program was not created from SPIR-V");
}

export function createProgramWithBinary(
  context: Context,
  devices: readonly ClDevice[],
  encoded: List<Uint8Array | null>,
  statuses: Int32Array | null,
): Program {
  for (const device of devices) context.checkHasDevice(device);
  const given = nonEmpty(encoded, "binaries");
  const binaries = new Map<ClDevice, Binary>();
  let refusal: ClError | undefined;
  devices.forEach((device, index) => {
    try {
      const bytes = given[index];
      if (!bytes?.length) throw invalidValue(`the binary for device ${index} is empty`);
      binaries.set(device, decodeBinary(bytes));
      statuses?.set([cl.CL_SUCCESS], index);
    } catch (error) {
      if (!(error instanceof ClError)) throw error;
      statuses?.set([error.code], index);
      refusal ??= error;
    }
  });
  if (refusal) throw refusal;
  return new Program(context, [...binaries.keys()], { kind: "binaries", binaries });
}

function encodedBinaries(program: Program): Uint8Array[] {
  return program.devices.map((device) => {
    const { binary } = program.buildFor(device);
    return binary ? encodeBinary(binary) : new Uint8Array();
  });
}

/** Only a program that has been built can be asked, and by then its constructors have run. */
function hasConstructors(program: Program): Uint8Array {
  program.executables();
  return bool(false);
}

const programInfo: InfoTable<Program> = {
  [cl.CL_PROGRAM_REFERENCE_COUNT]: (program) => int32(program.referenceCount),
  [cl.CL_PROGRAM_CONTEXT]: (program) => handles(program.context),
  [cl.CL_PROGRAM_NUM_DEVICES]: (program) => int32(program.devices.length),
  [cl.CL_PROGRAM_DEVICES]: (program) => handles(...program.devices),
  [cl.CL_PROGRAM_SOURCE]: ({ origin }) =>
    origin.kind === "source" ? concatenate([origin.bytes, text("")]) : text(""),
  [cl.CL_PROGRAM_IL]: ({ origin }) => (origin.kind === "il" ? origin.il.bytes : new Uint8Array()),
  [cl.CL_PROGRAM_BINARY_SIZES]: (program) =>
    int64(...encodedBinaries(program).map((bytes) => bytes.length)),
  [cl.CL_PROGRAM_NUM_KERNELS]: (program) => int64(program.kernelNames().length),
  [cl.CL_PROGRAM_KERNEL_NAMES]: (program) => text(program.kernelNames().join(";")),
  [cl.CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT]: hasConstructors,
  [cl.CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT]: hasConstructors,
};

/** The binaries are the one answer that does not go into the caller's own room, but where it points. */
export function getProgramInfo(program: Program, name: number, capacity?: number): Uint8Array {
  if (name !== cl.CL_PROGRAM_BINARIES) return answerInfo(programInfo, program, name, capacity);
  checkCapacity(HANDLE_BYTES * program.devices.length, capacity);
  return concatenate(encodedBinaries(program));
}

export const buildInfo: InfoTable<Build> = {
  [cl.CL_PROGRAM_BUILD_STATUS]: (build) => int32(build.status),
  [cl.CL_PROGRAM_BUILD_OPTIONS]: (build) => text(build.options),
  [cl.CL_PROGRAM_BUILD_LOG]: (build) => text(renderDiagnostics(build.diagnostics)),
  [cl.CL_PROGRAM_BINARY_TYPE]: ({ binary }) =>
    int32(binary ? binaryTypes[binary.type] : cl.CL_PROGRAM_BINARY_TYPE_NONE),
  [cl.CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE]: ({ executable }) =>
    int64(executable?.variableBytes ?? 0),
};
