/** The runtime's calls of the compiler: source or binaries in; a binary, code and a log out. */
import { build, compile } from "../../compiler/compile.js";
import { BuildStopped, type Diagnostic, Log } from "../../compiler/diagnostics.js";
import type { Module } from "../../compiler/ir/ir.js";
import { link } from "../../compiler/link.js";
import {
  type BuildOptions,
  InvalidOptionsError,
  parseBuildOptions,
} from "../../compiler/options.js";
import { languageFeatures } from "../capabilities.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import type { Binary, Unit } from "./binary.js";

/** What a step gives. It has a binary if it succeeded. */
export interface Translation {
  diagnostics: readonly Diagnostic[];
  binary?: Binary;
  /** The code of each of the binary's units. Absent where the binary was loaded, and not made. */
  objects?: readonly Module[];
  /** The code of an executable. */
  linked?: Module;
}

export type Stage = "build" | "compile" | "link";

const invalidOptionsCodes: Record<Stage, number> = {
  build: cl.CL_INVALID_BUILD_OPTIONS,
  compile: cl.CL_INVALID_COMPILER_OPTIONS,
  link: cl.CL_INVALID_LINKER_OPTIONS,
};

export function checkOptions(text: string, stage: Stage): BuildOptions {
  try {
    return parseBuildOptions(text, stage);
  } catch (error) {
    if (!(error instanceof InvalidOptionsError)) throw error;
    throw new ClError(invalidOptionsCodes[stage], error.message);
  }
}

/** What diagnostics call the text that the application passed. */
const SOURCE_NAME = "<source>";

/** Preprocessed source includes nothing. */
const NO_INCLUDES = (): undefined => undefined;

/** Makes a compiled object of a unit, or an executable where it is the whole program. */
export function translateUnit(
  device: ClDevice,
  { source, options }: Unit,
  type: "object" | "executable",
  readInclude: (path: string) => string | undefined = NO_INCLUDES,
): Translation {
  const translate = type === "object" ? compile : build;
  const result = translate({ name: SOURCE_NAME, text: source }, checkOptions(options, "build"), {
    readInclude,
    extensions: device.extensions.map(({ name }) => name),
    features: languageFeatures.map(({ name }) => name),
    hasFma: device.description.hasFma,
  });
  const { module, diagnostics } = result;
  if (!module) return { diagnostics };
  const binary = { type, units: [{ options, source: result.preprocessed }] };
  if (type === "object") return { diagnostics, binary, objects: [module] };
  return { diagnostics, binary, linked: module };
}

/** Each input has a binary. Those that came without code are compiled again. */
export function linkUnits(
  device: ClDevice,
  inputs: readonly Translation[],
  type: "library" | "executable",
): Translation {
  const units = inputs.flatMap(unitsOf);
  // Cached code is found by the binary, so equal binaries must give their module in the same way.
  if (type === "executable" && units.length === 1) return translateUnit(device, units[0], type);
  const compiled = inputs.flatMap((input) =>
    input.objects ? [input] : unitsOf(input).map((unit) => translateUnit(device, unit, "object")),
  );
  const failed = compiled.filter(({ objects }) => !objects);
  if (failed.length > 0) return { diagnostics: failed.flatMap(({ diagnostics }) => diagnostics) };
  const objects = compiled.flatMap((unit) => unit.objects ?? []);
  const log = new Log();
  const linked = linkModules(objects, log, type === "library");
  const { diagnostics } = log;
  if (!linked) return { diagnostics };
  const binary = { type, units };
  return type === "library" ? { diagnostics, binary, objects } : { diagnostics, binary, linked };
}

function unitsOf({ binary }: Translation): readonly Unit[] {
  return binary?.units ?? [];
}

function linkModules(modules: Module[], log: Log, library: boolean): Module | undefined {
  try {
    return link(modules, log, { library });
  } catch (error) {
    if (error instanceof BuildStopped) return undefined;
    throw error;
  }
}
