/** Compiles OpenCL C or C++ for OpenCL to SPIR-V as a user would, with Clang and LLVM's translator. */
import { execFileSync } from "node:child_process";

function pipeThrough(program: string, args: string[], input: string | Uint8Array): Buffer {
  return execFileSync(program, [...args, "-o", "-", "-"], { input, stdio: "pipe" });
}

export function compileToSpirv(
  source: string,
  flags: string[],
  translatorFlags: string[] = [],
): Buffer {
  const language = flags.some((flag) => /^-cl-std=clc\+\+/i.test(flag)) ? "clcpp" : "cl";
  const fixed = ["-x", language, "--target=spir64", "-c", "-emit-llvm"];
  const bitcode = pipeThrough("clang-15", [...fixed, ...flags], source);
  return pipeThrough("llvm-spirv-15", translatorFlags, bitcode);
}
