/** Asks the compiler about a source: its diagnostics and kernels, and the code of one kernel. */

import { parametersOf } from "../../api/parameters.js";
import { toNdRange } from "../../api/range.js";
import { build } from "../../compiler/compile.js";
import { variantFor } from "../../compiler/cpu/variant-for.js";
import type { Diagnostic } from "../../compiler/diagnostics.js";
import { hostKernels } from "../../compiler/enqueue/contract.js";
import type { Kernel, Module } from "../../compiler/ir/ir.js";
import { kernelFacts, reachableInsts } from "../../compiler/kernel-facts.js";
import { InvalidOptionsError, parseBuildOptions } from "../../compiler/options.js";
import type { Remark } from "../../compiler/remark.js";
import { generateWasmText } from "../../compiler/wasm/text.js";
import { extensions, languageFeatures } from "../../runtime/capabilities.js";
import type { KernelInfo, PixelType } from "../model/kernel-info.js";
import type { RunPlan } from "../model/plan.js";

export interface Source {
  source: string;
  options: string;
}

export interface Problem {
  severity: Diagnostic["severity"];
  message: string;
  /** Offsets in the source. */
  place?: { from: number; to: number };
}

export interface Analysis {
  problems: Problem[];
  /** Absent if there is an error. */
  kernels?: KernelInfo[];
}

export type InspectRequest = Source & Pick<RunPlan, "kernel" | "global" | "local">;

export interface Inspection {
  code: string;
  remarks: Remark[];
}

const FILE_NAME = "kernel.cl";

/** More would make the page slow. */
const MAX_CODE_LENGTH = 500_000;

const ENVIRONMENT = {
  readInclude: (): undefined => undefined,
  extensions: extensions.map(({ name }) => name),
  features: languageFeatures.map(({ name }) => name),
  hasFma: false,
};

function compile({ source, options }: Source): { module?: Module; diagnostics: Diagnostic[] } {
  try {
    return build(
      { name: FILE_NAME, text: source },
      parseBuildOptions(options, "build"),
      ENVIRONMENT,
    );
  } catch (error) {
    if (!(error instanceof InvalidOptionsError)) throw error;
    return { diagnostics: [{ severity: "error", message: `build options: ${error.message}` }] };
  }
}

export function analyze(request: Source): Analysis {
  const { module, diagnostics } = compile(request);
  return {
    problems: diagnostics.map(problemOf),
    kernels: module && hostKernels(module).map((kernel) => describeKernel(kernel, request.source)),
  };
}

function problemOf({ severity, message, hint, span }: Diagnostic): Problem {
  return {
    severity,
    message: hint ? `${message}; ${hint}` : message,
    place: span?.source.name === FILE_NAME ? { from: span.start, to: span.end } : undefined,
  };
}

function describeKernel(kernel: Kernel, source: string): KernelInfo {
  const { name, requiredLocalSize } = kernel.signature;
  const { observesGroups, usesPrintf } = kernelFacts(kernel);
  const required = requiredLocalSize?.findLastIndex((size) => size > 1) ?? 0;
  return {
    name,
    parameters: parametersOf(kernel.signature),
    dimensions: Math.max(required, highestDimension(kernel)) + 1,
    observesGroups,
    usesPrintf,
    requiredLocalSize,
    pixelType: pixelTypeOf(source),
  };
}

/** `get_global_id` and its kin are still calls here, each to a function that holds one query. */
function highestDimension(kernel: Kernel): number {
  const insts = [...reachableInsts(kernel.entry)];
  const queries = new Set(
    insts
      .filter(([inst]) => inst.op === "workitem" && inst.args[0].op !== "const")
      .map(([, fn]) => fn),
  );
  let highest = 0;
  for (const [inst] of insts) {
    const isQuery = inst.op === "workitem" || (inst.op === "call" && queries.has(inst.callee));
    const dimension = isQuery ? inst.args[0] : undefined;
    if (dimension?.op === "const") highest = Math.max(highest, Number(dimension.bits));
  }
  return Math.min(highest, 2);
}

function pixelTypeOf(source: string): PixelType {
  if (/_imageui\b/.test(source)) return "uint8";
  return /_imagei\b/.test(source) ? "int32" : "unorm8";
}

/** The WebAssembly for a launch of a kernel that is known to build. */
export function inspect(request: InspectRequest): Inspection {
  const { module } = compile(request);
  const kernel = module?.kernels.find(({ signature }) => signature.name === request.kernel);
  if (!module || !kernel) throw new Error(`there is no kernel '${request.kernel}'`);
  const range = toNdRange({ global: request.global, local: request.local ?? null, offset: null });
  const threads = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  const { text, remarks } = generateWasmText(module, kernel, variantFor(kernel, range, threads));
  const cut = text.length > MAX_CODE_LENGTH ? "\n;; The rest is not shown." : "";
  return { code: text.slice(0, MAX_CODE_LENGTH) + cut, remarks: oncePerLine(remarks) };
}

/** An unrolled loop repeats its remarks. */
function oncePerLine(remarks: Remark[]): Remark[] {
  const lineOf = ({ position }: Remark): number => position?.line ?? 0;
  const distinct = new Map(
    remarks.map((remark) => [`${lineOf(remark)} ${remark.message}`, remark]),
  );
  return [...distinct.values()].sort((first, second) => lineOf(first) - lineOf(second));
}
