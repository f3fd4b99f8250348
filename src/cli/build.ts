/** `weftcl build`. Checking a file and printing its IR, WebAssembly or PTX need no device, and so no LLVM. */

import { toNdRange } from "../api/range.js";
import { build } from "../compiler/compile.js";
import type { NdRange } from "../compiler/cpu/launch.js";
import { generalVariant } from "../compiler/cpu/plan.js";
import { variantFor } from "../compiler/cpu/variant-for.js";
import { hostKernels } from "../compiler/enqueue/contract.js";
import type { Kernel, Module } from "../compiler/ir/ir.js";
import { printFunc } from "../compiler/ir/print.js";
import { optimizeKernel } from "../compiler/optimize.js";
import { parseBuildOptions } from "../compiler/options.js";
import type { Remark } from "../compiler/remark.js";
import { renderDiagnostics } from "../compiler/render-diagnostics.js";
import { readSettings } from "../devices/cpu/settings.js";
import { usableCpus } from "../devices/system.js";
import { ENVIRONMENT } from "../typegen/compile-file.js";
import { buildAsSpirv } from "../typegen/compile-spirv.js";
import { emitTypes } from "./emit-types.js";
import { UsageError } from "./errors.js";
import { readBytes, withSourceFolder } from "./files.js";

interface BuildRequest {
  options?: string;
  emit?: "ir" | "llvm" | "asm" | "wasm" | "ptx" | "types";
  out?: string;
  remarks?: boolean;
  global?: number[];
  local?: number[];
}

/** Code goes to standard output. Remarks go there too, unless they would be mixed with code. */
export async function buildFile(file: string, request: BuildRequest): Promise<void> {
  const { emit, remarks } = request;
  const range = rangeOf(request);
  if (emit === "types") {
    if (remarks || range) throw new UsageError("--emit types takes no --remarks or --global");
    return emitTypes(file, request.options ?? "", request.out);
  }
  if (request.out !== undefined) throw new UsageError("--out needs --emit types");
  const options = parseBuildOptions(withSourceFolder(request.options ?? "", file), "build");
  const isWasm = await showsWasm(request);
  const environment = isWasm ? { ...ENVIRONMENT, hasFma: false } : ENVIRONMENT;
  const bytes = readBytes(file);
  const { module, diagnostics } =
    buildAsSpirv(file, bytes, options, environment) ??
    build({ name: file, text: bytes.toString() }, options, environment);
  process.stderr.write(renderDiagnostics(diagnostics));
  if (!module) {
    process.exitCode = 1;
    return;
  }
  if (!emit && !remarks) {
    const names = hostKernels(module).map((kernel) => kernel.signature.name);
    console.log(`${file}: no errors; kernels: ${names.join(", ") || "none"}`);
  }

  for (const kernel of module.kernels) {
    if (emit === "ir") printCode(";", kernel, optimizedIr(module, kernel, environment.hasFma));
    if (emit === "ptx") printCode("//", kernel, await ptxFor(module, kernel, range));
    if (!remarks && emit !== "llvm" && emit !== "asm" && emit !== "wasm") continue;
    const found = await (isWasm ? showWasm : showNative)(module, kernel, range, emit);
    const say = emit ? console.error : console.log;
    if (remarks) for (const remark of found) say(formatRemark(file, kernel, remark));
  }
}

/** Remarks are those of the code that is printed, or else of the back end that would run. */
async function showsWasm({ emit, remarks }: BuildRequest): Promise<boolean> {
  if (emit === "wasm") return true;
  if (!remarks || emit === "llvm" || emit === "asm") return false;
  const { chooseBackend } = await import("../devices/cpu-backend.js");
  return chooseBackend().name === "wasm";
}

/** Prints a CPU back end's code if that was asked for, and gives its remarks. */
type Show = (
  module: Module,
  kernel: Kernel,
  range: NdRange | undefined,
  emit: BuildRequest["emit"],
) => Promise<Remark[]>;

const showNative: Show = async (module, kernel, range, emit) => {
  const { requireNative } = await import("../devices/cpu-backend.js");
  requireNative(`--emit ${emit} shows native code`);
  const { inspectKernel } = await import("../devices/cpu/inspect.js");
  const code = inspectKernel(module, kernel, { range });
  if (emit === "llvm") printCode(";", kernel, code.llvm);
  if (emit === "asm") printCode("//", kernel, code.assembly());
  return code.remarks;
};

const showWasm: Show = async (module, kernel, range, emit) => {
  const { generateWasmText } = await import("../compiler/wasm/text.js");
  const threads = readSettings(process.env).threads ?? usableCpus();
  const variant = range ? variantFor(kernel, range, threads) : generalVariant;
  const { text, remarks } = generateWasmText(module, kernel, variant);
  if (emit === "wasm") printCode(";;", kernel, text);
  return remarks;
};

function rangeOf({ global, local }: BuildRequest): NdRange | undefined {
  if (local && local.length !== global?.length) {
    throw new UsageError("--local needs a --global with as many dimensions");
  }
  return global && toNdRange({ global, local: local ?? null, offset: null });
}

function optimizedIr({ flushSubnormals }: Module, kernel: Kernel, hasFma: boolean): string {
  return printFunc(optimizeKernel(kernel, { flushSubnormals, hasFma }));
}

async function ptxFor(module: Module, kernel: Kernel, range?: NdRange): Promise<string> {
  const { inspectPtx } = await import("../compiler/ptx/generate.js");
  return inspectPtx(module, kernel, range);
}

function printCode(comment: string, kernel: Kernel, code: string): void {
  console.log(`${comment} kernel ${kernel.signature.name}\n${code}`);
}

function formatRemark(file: string, kernel: Kernel, { message, position }: Remark): string {
  const place = position ? `${position.file}:${position.line}:${position.column}` : file;
  return `${place}: remark: ${kernel.signature.name}: ${message}`;
}
