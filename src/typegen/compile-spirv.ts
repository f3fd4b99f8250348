/** Builds, with no device, a file that is SPIR-V or that Clang turns into SPIR-V. */
import type { Environment } from "../compiler/compile.js";
import { SUB_GROUP_WIDTH } from "../compiler/cpu/target.js";
import { type CxxOutput, NO_CXX_COMPILER } from "../compiler/cxx.js";
import type { Diagnostic } from "../compiler/diagnostics.js";
import type { Module } from "../compiler/ir/ir.js";
import type { BuildOptions } from "../compiler/options.js";
import { SpirvError } from "../compiler/spirv/errors.js";
import { translateSpirv } from "../compiler/spirv/read.js";
import { isSpirvFile, toWords } from "../compiler/spirv/words.js";
import { findClang } from "../driver/weft/clang.js";

export interface SpirvBuild {
  /** Both are absent if there is an error. */
  module?: Module;
  words?: Uint32Array;
  diagnostics: Diagnostic[];
}

function compileCxx(
  path: string,
  bytes: Uint8Array,
  options: BuildOptions,
  claims: Environment,
): CxxOutput {
  const source = { name: path, text: new TextDecoder().decode(bytes) };
  return (
    findClang(process.cwd)?.({ source, options, claims }) ?? { diagnostics: [NO_CXX_COMPILER] }
  );
}

/** Gives nothing for a file of OpenCL C. */
export function buildAsSpirv(
  path: string,
  bytes: Uint8Array,
  options: BuildOptions,
  environment: Environment,
): SpirvBuild | undefined {
  const isModule = isSpirvFile(path, bytes);
  if (!isModule && !options.cxx) return undefined;
  const made = isModule
    ? { bytes, diagnostics: [] }
    : compileCxx(path, bytes, options, environment);
  if (!made.bytes) return made;
  try {
    const words = toWords(made.bytes);
    const target = { ...environment, subGroupWidth: SUB_GROUP_WIDTH };
    const { module, diagnostics } = translateSpirv(
      { words, constants: new Map() },
      options,
      target,
      "program",
    );
    return { module, words, diagnostics: [...made.diagnostics, ...diagnostics] };
  } catch (error) {
    if (!(error instanceof SpirvError)) throw error;
    return { diagnostics: [{ severity: "error", message: error.message }] };
  }
}
