/** C++ for OpenCL is compiled to SPIR-V by tools that the host may have. This is their contract. */
import type { Diagnostic, SourceFile } from "./diagnostics.js";
import type { BuildOptions } from "./options.js";
import type { Claims } from "./spirv/features.js";

export interface CxxRequest {
  source: SourceFile;
  /** Their `cxx` is set. */
  options: BuildOptions;
  claims: Claims;
  /** The embedded headers of `clCompileProgram`, by name. */
  headers?: ReadonlyMap<string, string>;
}

export interface CxxOutput {
  /** Absent if there is an error. */
  bytes?: Uint8Array;
  diagnostics: Diagnostic[];
}

export type CxxCompiler = (request: CxxRequest) => CxxOutput;

export const NO_CXX_COMPILER: Diagnostic = {
  severity: "error",
  message: "C++ for OpenCL needs clang-15 and llvm-spirv-15 in PATH, under Node",
  hint: "on Debian or Ubuntu, run 'sudo apt install clang-15 llvm-spirv-15'; or compile to SPIR-V elsewhere, and load that",
};
