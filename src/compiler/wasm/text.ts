/** Writes a kernel's module in WebAssembly's text format, for people to read. */
import type { Variant } from "../cpu/plan.js";
import { floatValue } from "../ir/constants.js";
import type { Kernel, Module } from "../ir/ir.js";
import type { Remark } from "../remark.js";
import type { Immediates, WasmFunction } from "./code.js";
import type { WasmModule } from "./encode.js";
import { range } from "./formats.js";
import { generateModule } from "./generate.js";
import { allocateLocals } from "./locals.js";
import { MAX_PAGES } from "./memory-map.js";
import type { ValueType } from "./opcodes.js";

/** Deeper code is not indented further, which keeps the text linear in the code. */
const MAX_INDENT = 40;

function floatText(type: "f32" | "f64", bits: bigint): string {
  const value = floatValue({ op: "const", type, bits });
  const [width, fractionBits] = type === "f32" ? [32, 23] : [64, 52];
  const sign = BigInt.asIntN(width, bits) < 0n ? "-" : "";
  if (Number.isNaN(value)) return `${sign}nan:0x${BigInt.asUintN(fractionBits, bits).toString(16)}`;
  return `${sign}${Number.isFinite(value) ? Math.abs(value) : "inf"}`;
}

function constantText(type: ValueType, bits: bigint): string {
  if (type === "f32" || type === "f64") return floatText(type, bits);
  if (type !== "v128") return `${BigInt.asIntN(type === "i32" ? 32 : 64, bits)}`;
  const words = range(4).map((word) => BigInt.asUintN(32, bits >> BigInt(32 * word)));
  return `i32x4 ${words.map((word) => `0x${word.toString(16)}`).join(" ")}`;
}

function immediatesText(type: ValueType, immediates: Immediates): string[] {
  const { local, bits, offset, indices = [], callee } = immediates;
  if (local) return [`${local.index}`];
  if (bits !== undefined) return [constantText(type, bits)];
  if (callee) return [`$${callee.name}`];
  return [...(offset ? [`offset=${offset}`] : []), ...indices.map(String)];
}

function functionLines(fn: WasmFunction): string[] {
  const params = fn.params.map(({ type }) => type).join(" ");
  const lines = [
    `  (func $${fn.name} (param ${params})${fn.result ? ` (result ${fn.result})` : ""}`,
  ];
  const locals = allocateLocals(fn);
  for (let first = 0; first < locals.length; first += 16) {
    lines.push(`    (local ${locals.slice(first, first + 16).join(" ")})`);
  }
  // A statement takes one line: its operands, and then what uses them.
  let words: string[] = [];
  let depth = 0;
  for (const { op, immediates, tee } of fn.instructions) {
    if (op.name === "end" || op.name === "else") depth--;
    words.push([op.name, ...immediatesText(op.type, immediates)].join(" "));
    if (tee) words.push(`local.tee ${tee.index}`);
    if (/^(block|loop|if|else|end|br.*|return|drop|local.set)$|store|fence/.test(op.name)) {
      lines.push(`${"  ".repeat(2 + Math.min(depth, MAX_INDENT))}${words.join("  ")}`);
      words = [];
    }
    if (/^(block|loop|if|else)$/.test(op.name)) depth++;
  }
  return [...lines, `    ${words.join("  ")})`];
}

function printModule({ functions, sharedMemory }: WasmModule): string {
  const { name } = functions[0];
  return [
    "(module",
    `  (import "env" "memory" (memory 0 ${MAX_PAGES}${sharedMemory ? " shared" : ""}))`,
    `  (export "${name}" (func $${name}))`,
    ...functions.flatMap(functionLines),
    ")",
    "",
  ].join("\n");
}

/** The code that `generateWasm` gives for shared memory. */
export function generateWasmText(
  module: Module,
  kernel: Kernel,
  variant: Variant,
): { text: string; remarks: Remark[] } {
  const { wasm, remarks } = generateModule(module, kernel, variant, { sharedMemory: true });
  return { text: printModule(wasm), remarks };
}
