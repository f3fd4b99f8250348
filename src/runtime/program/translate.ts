/** The runtime's calls of the compiler: source, SPIR-V or binaries in; a binary, code and a log out. */
import { build, type Compilation, compile, type Environment } from "../../compiler/compile.js";
import { NO_CXX_COMPILER } from "../../compiler/cxx.js";
import { BuildStopped, type Diagnostic, Log } from "../../compiler/diagnostics.js";
import type { Module } from "../../compiler/ir/ir.js";
import { link } from "../../compiler/link.js";
import {
  type BuildOptions,
  InvalidOptionsError,
  parseBuildOptions,
} from "../../compiler/options.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import type { Binary, IlUnit, SourceUnit, Unit } from "./binary.js";
import { Il } from "./il.js";
import { ilReader } from "./il-reader.js";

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
export const SOURCE_NAME = "<source>";

type Product = "object" | "executable";
type Headers = ReadonlyMap<string, string>;

/**
 * Makes a compiled object of a unit, or an executable where it is the whole program. A unit comes
 * with `headers` unless it is from a binary, whose source includes nothing.
 */
export function translateUnit(
  device: ClDevice,
  unit: Unit,
  type: Product,
  headers?: Headers,
): Translation {
  if ("words" in unit) return translateIl(device, unit, type);
  const isCxx = headers && checkOptions(unit.options, "build").cxx;
  return (isCxx ? translateCxx : translateC)(device, unit, type, headers);
}

function translation(
  type: Product,
  unit: Unit,
  module: Module,
  diagnostics: Diagnostic[],
): Translation {
  const binary = { type, units: [unit] };
  if (type === "object") return { diagnostics, binary, objects: [module] };
  return { diagnostics, binary, linked: module };
}

function translateIl(device: ClDevice, unit: IlUnit, type: Product): Translation {
  const { hasFma, subGroupSize } = device.description;
  const target = { ...device.claims, hasFma, subGroupWidth: subGroupSize };
  const options = checkOptions(unit.options, "build");
  const { module, diagnostics } = ilReader()(
    unit,
    options,
    target,
    type === "object" ? "unit" : "program",
  );
  return module ? translation(type, unit, module, diagnostics) : { diagnostics };
}

/** The binary holds the SPIR-V, so it loads where there is no Clang. */
function translateCxx(
  device: ClDevice,
  { source, options }: SourceUnit,
  type: Product,
  headers?: Headers,
): Translation {
  const { bytes, diagnostics } = device.platform.cxxCompiler?.({
    source: { name: SOURCE_NAME, text: source },
    options: checkOptions(options, "build"),
    claims: device.claims,
    headers,
  }) ?? { diagnostics: [NO_CXX_COMPILER] };
  if (!bytes) return { diagnostics };
  const result = translateIl(device, new Il(bytes).unit(options), type);
  return { ...result, diagnostics: [...diagnostics, ...result.diagnostics] };
}

function translateC(
  device: ClDevice,
  { source, options }: SourceUnit,
  type: Product,
  headers?: Headers,
): Translation {
  const readInclude = (path: string): string | undefined =>
    headers && (headers.get(path) ?? device.platform.environment.readInclude(path));
  const translate = type === "object" ? compile : build;
  const run = (environment: Environment): Compilation =>
    translate({ name: SOURCE_NAME, text: source }, checkOptions(options, "build"), environment);
  const environment: Environment = {
    readInclude,
    ...device.claims,
    hasFma: device.description.hasFma,
  };
  const cache = device.platform.environment.buildCache?.();
  const result = cache?.recall([type, options, source], environment, run) ?? run(environment);
  const { module, diagnostics } = result;
  if (!module) return { diagnostics };
  return translation(type, { options, source: result.preprocessed }, module, diagnostics);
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
