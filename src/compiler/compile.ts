/** From OpenCL C to an IR module: preprocess, parse and check, lower. */
import { BuildStopped, type Diagnostic, Log, type SourceFile } from "./diagnostics.js";
import { Checker } from "./frontend/check/checker.js";
import { checkRecursion } from "./frontend/check/functions.js";
import { libraryFor } from "./frontend/library.js";
import { lowerModule } from "./frontend/lower/module.js";
import { translationUnit } from "./frontend/parse/declarations.js";
import { Parser } from "./frontend/parse/parser.js";
import { type DeviceLanguage, predefinedMacros } from "./frontend/predefined-macros.js";
import { supportedStandards, usableFeatures } from "./frontend/standards.js";
import type { Module } from "./ir/ir.js";
import { link } from "./link.js";
import type { BuildOptions } from "./options.js";
import type { IncludeInliner } from "./preprocess/inline-includes.js";
import { preprocess } from "./preprocess/preprocess.js";
import { printTokens } from "./preprocess/print-tokens.js";
import type { Token } from "./preprocess/token.js";

export interface Environment extends DeviceLanguage {
  readInclude: (path: string) => string | undefined;
  inliner?: IncludeInliner;
  clock?: () => Date;
}

export interface Compilation {
  /** Absent if there is an error. */
  module?: Module;
  diagnostics: Diagnostic[];
  /** Text that needs no other file, and gives the same module under the same options. */
  readonly preprocessed: string;
}

/** A translation unit that is to be linked with others, or a whole program. */
type Goal = "unit" | "program";

function readTokens(
  source: SourceFile,
  options: BuildOptions,
  environment: Environment,
  log: Log,
): Token[] {
  if (options.cxx) log.fatal(undefined, "only OpenCL C is taken here, and not C++ for OpenCL");
  if (!supportedStandards(environment.features).includes(options.standard)) {
    log.fatal(undefined, `this device has no OpenCL C ${(options.standard / 100).toFixed(1)}`, {
      hint: "use -cl-std=CL1.2 or -cl-std=CL3.0",
    });
  }
  const macros = [...predefinedMacros(options, environment), ...options.macros];
  const { includeFolders } = options;
  const { readInclude, inliner, clock } = environment;
  return preprocess(source, { macros, includeFolders, readInclude, inliner, clock }, log);
}

function translate(
  tokens: Token[],
  options: BuildOptions,
  environment: Environment,
  goal: Goal,
  log: Log,
): Module | undefined {
  const { fastRelaxedMath, singlePrecisionConstants, flushSubnormals } = options;
  const library = libraryFor(environment.hasFma);
  const checker = new Checker(log, {
    extensions: environment.extensions,
    features: usableFeatures(options.standard, environment.features),
    deviceFeatures: environment.features,
    singlePrecisionConstants,
    findBuiltin: (name, omitsHalf) => library.findBuiltin(name, fastRelaxedMath, omitsHalf),
  });
  translationUnit(new Parser(tokens, checker));
  checkRecursion(checker);
  if (log.errorCount > 0) return undefined;
  const module = lowerModule(checker.unit, {
    keepsExports: goal === "unit",
    flushSubnormals,
    libraryFunction: (symbol) => library.findFunction(symbol),
  });
  return goal === "unit" ? module : link([module], log, { library: false });
}

function run(
  source: SourceFile,
  options: BuildOptions,
  environment: Environment,
  goal: Goal,
): Compilation {
  const log = new Log(options.warnings);
  let tokens: Token[] = [];
  let module: Module | undefined;
  let preprocessed: string | undefined;
  try {
    tokens = readTokens(source, options, environment, log);
    module = translate(tokens, options, environment, goal, log);
  } catch (thrown) {
    if (!(thrown instanceof BuildStopped)) throw thrown;
  }
  return {
    module,
    diagnostics: log.diagnostics,
    get preprocessed(): string {
      preprocessed ??= printTokens(tokens);
      tokens = [];
      return preprocessed;
    },
  };
}

/** Compiles one translation unit. What it declares and does not define becomes an import. */
export function compile(
  source: SourceFile,
  options: BuildOptions,
  environment: Environment,
): Compilation {
  return run(source, options, environment, "unit");
}

/** Compiles and links a whole program. The module holds only what its kernels reach. */
export function build(
  source: SourceFile,
  options: BuildOptions,
  environment: Environment,
): Compilation {
  return run(source, options, environment, "program");
}
