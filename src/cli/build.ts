/** `weftcl build`. Checking a file and printing its IR or PTX need no device, and so no LLVM. */
import { toNdRange } from "../api/range.js";
import { build } from "../compiler/compile.js";
import type { NdRange } from "../compiler/cpu/launch.js";
import type { Kernel, Module } from "../compiler/ir/ir.js";
import { printFunc } from "../compiler/ir/print.js";
import { optimizeKernel } from "../compiler/optimize.js";
import { parseBuildOptions } from "../compiler/options.js";
import type { Remark } from "../compiler/remark.js";
import { renderDiagnostics } from "../compiler/render-diagnostics.js";
import { ENVIRONMENT } from "../typegen/compile-file.js";
import { emitTypes } from "./emit-types.js";
import { UsageError } from "./errors.js";
import { readSource, withSourceFolder } from "./files.js";

interface BuildRequest {
  options?: string;
  emit?: "ir" | "llvm" | "asm" | "ptx" | "types";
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
  const { module, diagnostics } = build(
    { name: file, text: readSource(file) },
    options,
    ENVIRONMENT,
  );
  process.stderr.write(renderDiagnostics(diagnostics));
  if (!module) {
    process.exitCode = 1;
    return;
  }
  if (!emit && !remarks) {
    const names = module.kernels.map((kernel) => kernel.signature.name);
    console.log(`${file}: no errors; kernels: ${names.join(", ") || "none"}`);
  }

  for (const kernel of module.kernels) {
    if (emit === "ir") printCode(";", kernel, optimizedIr(module, kernel));
    if (emit === "ptx") printCode("//", kernel, await ptxFor(module, kernel, range));
    if (!remarks && emit !== "llvm" && emit !== "asm") continue;
    const { inspectKernel } = await import("../devices/cpu/inspect.js");
    const code = inspectKernel(module, kernel, { range });
    if (emit === "llvm") printCode(";", kernel, code.llvm);
    if (emit === "asm") printCode("//", kernel, code.assembly());
    const say = emit ? console.error : console.log;
    if (remarks) for (const remark of code.remarks) say(formatRemark(file, kernel, remark));
  }
}

function rangeOf({ global, local }: BuildRequest): NdRange | undefined {
  if (local && local.length !== global?.length) {
    throw new UsageError("--local needs a --global with as many dimensions");
  }
  return global && toNdRange({ global, local: local ?? null, offset: null });
}

function optimizedIr({ flushSubnormals }: Module, kernel: Kernel): string {
  return printFunc(optimizeKernel(kernel, { flushSubnormals, hasFma: ENVIRONMENT.hasFma }));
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
