import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import { ENVIRONMENT } from "../../src/typegen/compile-file.js";
import { buildAsSpirv } from "../../src/typegen/compile-spirv.js";
import { lackOfProgram } from "../support/needs.js";

export { compileToSpirv } from "../../bench/spirv.js";

export const lackOfClang = () => lackOfProgram("clang-15") ?? lackOfProgram("llvm-spirv-15");
export const lackOfAssembler = () => lackOfProgram("spirv-as", "spirv-tools");

/** Each `.spv` file there was made from the source beside it, by the command in its first lines. */
export const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

export function assemble(text: string) {
  return execFileSync("spirv-as", ["--target-env", "spv1.4", "-o", "-", "-"], { input: text });
}

const options = parseBuildOptions("", "build");

/** A module that comes out has been verified. */
export function tryReading(bytes: Uint8Array) {
  const { module, diagnostics } = buildAsSpirv("test.spv", bytes, options, ENVIRONMENT);
  if (module) verifyModule(module);
  return { module, log: renderDiagnostics(diagnostics) };
}

export function readSpirv(bytes: Uint8Array) {
  const { module, log } = tryReading(bytes);
  if (!module) throw new Error(log);
  return module;
}
