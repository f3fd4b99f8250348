/** C++ for OpenCL under Node: Clang and LLVM's SPIR-V translator, where both are installed. */
import { spawnSync } from "node:child_process";
import { accessSync, constants, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import type { CxxCompiler, CxxOutput, CxxRequest } from "../../compiler/cxx.js";
import type { Diagnostic } from "../../compiler/diagnostics.js";
import { spirvExtensions } from "../../compiler/spirv/features.js";

/** The translator reads only the bitcode of its own LLVM. This is the one that the tests run. */
const LLVM_VERSION = 15;
const TIME_LIMIT_MS = 120_000;
const MAX_OUTPUT_BYTES = 2 ** 28;

/** A relative folder in the path would let the current folder supply the compiler. */
function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Each value is joined to its flag, so none can pass for another option. */
function clangArguments({ options, claims }: CxxRequest, folders: string[]): string[] {
  const enabled = [...claims.extensions, ...claims.features].map((name) => `+${name}`);
  const flags = {
    "-cl-single-precision-constant": options.singlePrecisionConstants,
    "-cl-fast-relaxed-math": options.fastRelaxedMath,
    "-cl-finite-math-only": options.finiteMathOnly,
    "-w": options.warnings === "hide",
    "-Werror": options.warnings === "error",
  };
  return [
    ...["-x", "clcpp", `-cl-std=clc++${options.cxx}`, "--target=spir64", "-c", "-emit-llvm"],
    // The translator refuses much of what Clang's optimizer makes, and ours does the same work.
    ...["-O0", "-gline-tables-only", "-cl-kernel-arg-info", "-fno-color-diagnostics"],
    ...["-Xclang", `-cl-ext=-all,${enabled.join(",")}`],
    ...Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? flag : [])),
    ...options.macros.map(([definition, body]) => `-D${definition}=${body}`),
    ...folders.map((folder) => `-I${folder}`),
    ...["-o", "-", "-"],
  ];
}

function translatorArguments({ claims }: CxxRequest): string[] {
  const extensions = spirvExtensions(claims);
  return [
    "--spirv-max-version=1.4",
    `--spirv-ext=${extensions.map((name) => `+${name}`).join(",")}`,
    "--preserve-ocl-kernel-arg-type-metadata-through-string",
    ...["-o", "-", "-"],
  ];
}

/** A message, and then perhaps the line of source and a caret under it. */
const MESSAGE =
  /^(?:(.+?):(\d+):(\d+): |clang: )?(?:fatal )?(error|warning|note): (.*)(?:\n(.*)\n([ ~]*)\^(~*))?/gm;

function readMessages(log: string): Diagnostic[] {
  return [...log.matchAll(MESSAGE)].map((match) => {
    const [, file, line, column, severity, message, text = "", before = "", after = ""] = match;
    const start = before.length;
    const place = { file, line: Number(line), column: Number(column) };
    const span = { source: { name: file, text }, start, end: start + 1 + after.length, ...place };
    return { severity: severity as Diagnostic["severity"], message, ...(file ? { span } : {}) };
  });
}

function runTool(path: string, args: string[], input: Uint8Array, cwd: string): CxxOutput {
  const limits = { timeout: TIME_LIMIT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { status, signal, error, stdout, stderr } = spawnSync(path, args, {
    input,
    cwd,
    ...limits,
  });
  const log = stderr?.toString().trim() ?? "";
  const diagnostics = readMessages(log);
  if (status === 0) return { bytes: stdout, diagnostics };
  if (!diagnostics.some(({ severity }) => severity === "error")) {
    const reason = log.replace(/\s+/g, " ") || error?.message || signal;
    diagnostics.push({ severity: "error", message: `${path} failed: ${reason}` });
  }
  return { diagnostics };
}

/** Gives the name of a header that would lie outside the folder. */
function writeHeaders(folder: string, headers: ReadonlyMap<string, string>): string | undefined {
  for (const [name, text] of headers) {
    const path = resolve(folder, name);
    if (!path.startsWith(folder + sep)) return name;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return undefined;
}

/** Clang can only include files. */
function withHeaders(
  { headers }: CxxRequest,
  compile: (folders: string[]) => CxxOutput,
): CxxOutput {
  if (!headers?.size) return compile([]);
  const folder = resolve(mkdtempSync(join(tmpdir(), "weftcl-headers-")));
  try {
    const stray = writeHeaders(folder, headers);
    if (stray === undefined) return compile([folder]);
    const message = `in C++, a header's name must be a relative path with no '..', unlike '${stray}'`;
    return { diagnostics: [{ severity: "error", message }] };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Looks only at the folders of `PATH`, and starts nothing. */
export function findClang(currentFolder: () => string): CxxCompiler | undefined {
  const clang = findProgram(`clang-${LLVM_VERSION}`);
  const translator = clang && findProgram(`llvm-spirv-${LLVM_VERSION}`);
  if (!clang || !translator) return undefined;
  return (request) => {
    const cwd = currentFolder();
    const { name, text } = request.source;
    const input = Buffer.from(`#line 1 ${JSON.stringify(name)}\n${text.replace(/^\uFEFF/, "")}`);
    const given = request.options.includeFolders.map((folder) => resolve(cwd, folder));
    const bitcode = withHeaders(request, (folders) =>
      runTool(clang, clangArguments(request, [...folders, ...given, cwd]), input, cwd),
    );
    if (!bitcode.bytes) return bitcode;
    const { bytes, diagnostics } = runTool(
      translator,
      translatorArguments(request),
      bitcode.bytes,
      cwd,
    );
    return { bytes, diagnostics: [...bitcode.diagnostics, ...diagnostics] };
  };
}
