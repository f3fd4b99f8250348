/** Building, compiling and linking programs. Each is done when its call returns. */
import { renderDiagnostics } from "../../compiler/render-diagnostics.js";
import type { Handle } from "../api-types.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError, LinkError } from "../error.js";
import { Executable } from "./executable.js";
import { Program } from "./program.js";
import {
  checkOptions,
  linkUnits,
  type Stage,
  type Translation,
  translateUnit,
} from "./translate.js";

export interface BuildRequest {
  /** None stands for all. */
  devices: readonly ClDevice[];
  options: string;
  notify: ((program: Handle) => void) | undefined;
}

export function buildProgram(program: Program, request: BuildRequest): void {
  const { origin } = program;
  const devices = checkCanBuild(program, request, "build");
  if (origin.kind === "link") {
    throw new ClError(cl.CL_INVALID_OPERATION, "a program made by linking cannot be built again");
  }
  let failure: string | undefined;
  if (origin.kind !== "binaries") {
    failure = translateSource(program, devices, request, "executable");
  } else {
    for (const device of devices) {
      const loaded = { diagnostics: [], binary: origin.binaries.get(device) };
      const built = linkUnits(device, [loaded], "executable");
      failure = record(program, [device], request, built) ?? failure;
    }
  }
  notify(program, request);
  if (failure) throw new ClError(cl.CL_BUILD_PROGRAM_FAILURE, failure);
}

export function compileProgram(
  program: Program,
  request: BuildRequest,
  headers: readonly { name: string; program: Program }[],
): void {
  const devices = checkCanBuild(program, request, "compile");
  const texts = new Map<string, string>();
  for (const header of headers) {
    program.context.checkOwns(header.program, `header '${header.name}'`);
    // Of several headers with one name, the first is used.
    if (!texts.has(header.name)) texts.set(header.name, sourceOf(header.program));
  }
  const failure = translateSource(program, devices, request, "object", texts);
  notify(program, request);
  if (failure) throw new ClError(cl.CL_COMPILE_PROGRAM_FAILURE, failure);
}

export function linkProgram(
  context: Context,
  request: BuildRequest,
  inputs: readonly Program[],
): Program {
  for (const device of request.devices) context.checkHasDevice(device);
  for (const input of inputs) context.checkOwns(input, "program to link");
  const type = checkOptions(request.options, "link").createLibrary ? "library" : "executable";
  const devices = request.devices.length > 0 ? [...new Set(request.devices)] : context.devices;
  const links = devices
    .map((device) => ({ device, objects: linkInputs(inputs, device) }))
    .filter(({ objects }) => objects.length > 0);
  if (links.length === 0) throw notLinkable();
  const program = new Program(context, devices, { kind: "link" });
  let failure: string | undefined;
  for (const { device, objects } of links) {
    failure = record(program, [device], request, linkUnits(device, objects, type)) ?? failure;
  }
  notify(program, request);
  if (failure) throw new LinkError(failure, program.handle);
  return program;
}

function notLinkable(): ClError {
  return new ClError(
    cl.CL_INVALID_OPERATION,
    "every program to link must be a compiled object or a library; compile them first",
  );
}

/** For each device, either all the programs have something to link, or none has. */
function linkInputs(programs: readonly Program[], device: ClDevice): Translation[] {
  const objects = programs
    .filter((program) => device.findIn(program.devices))
    .map((program) => program.buildFor(device))
    .filter(({ binary }) => binary && binary.type !== "executable");
  if (objects.length > 0 && objects.length < programs.length) throw notLinkable();
  return objects;
}

/** Gives the devices to build for. */
function checkCanBuild(program: Program, request: BuildRequest, stage: Stage): readonly ClDevice[] {
  const devices = request.devices.map((device) => program.ownDevice(device));
  if (program.kernelCount > 0) {
    throw new ClError(cl.CL_INVALID_OPERATION, `release the program's kernels before you ${stage}`);
  }
  const chosen = devices.length > 0 ? devices : program.devices;
  try {
    checkOptions(request.options, stage);
  } catch (error) {
    // Most programs print the log when a build fails, and have no other way to learn the reason.
    if (error instanceof ClError) {
      record(program, chosen, request, {
        diagnostics: [{ severity: "error", message: error.reason }],
      });
    }
    throw error;
  }
  return chosen;
}

function sourceOf({ origin }: Program): string {
  if (origin.kind === "source") return new TextDecoder().decode(origin.bytes);
  throw new ClError(cl.CL_INVALID_OPERATION, "the program was not created from source");
}

/** Once for each root device, since their predefined macros differ. Gives the log of a failure. */
function translateSource(
  program: Program,
  devices: readonly ClDevice[],
  request: BuildRequest,
  type: "object" | "executable",
  headers: ReadonlyMap<string, string> = new Map(),
): string | undefined {
  const { origin } = program;
  const { options } = request;
  const unit =
    origin.kind === "il" ? origin.il.unit(options) : { source: sourceOf(program), options };
  let failure: string | undefined;
  for (const root of new Set(devices.map((device) => device.root))) {
    const parts = devices.filter((device) => device.root === root);
    const translation = translateUnit(root, unit, type, headers);
    failure = record(program, parts, request, translation) ?? failure;
  }
  return failure;
}

/** Makes this the program's build for the devices. Gives the log if it is a failure. */
function record(
  program: Program,
  devices: readonly ClDevice[],
  { options }: BuildRequest,
  translation: Translation,
): string | undefined {
  const { binary, linked, diagnostics } = translation;
  const executable = binary && linked && new Executable(linked, binary);
  const status = binary ? cl.CL_BUILD_SUCCESS : cl.CL_BUILD_ERROR;
  for (const device of devices) {
    program.setBuild(device, { ...translation, status, options, executable });
  }
  executable?.drop();
  return binary ? undefined : `the program has errors:\n${renderDiagnostics(diagnostics)}`;
}

function notify(program: Program, request: BuildRequest): void {
  program.context.platform.scheduler.defer(() => request.notify?.(program.handle));
}
