/**
 * The IR as text, which `parse.ts` reads back. Values and blocks are numbered afresh, so that a
 * diff shows only real change. Source positions are left out.
 *
 * ```
 * global @table: ptr.constant internal size 8 align 8 data "0000000000000000" [0: @other + 4]
 *
 * func @twice(%0: ptr.global): f32 export {
 * b0:
 *   %1: f32 = load %0 align 4
 *   %2: i1 = flt %1, f32 0.5
 *   branch %2, b1, b2
 * b1:
 *   %3: f32 = call @half %1
 *   jump b2
 * b2:
 *   %4: f32 = phi [b0: %1], [b1: %3]
 *   return %4
 * }
 *
 * kernel @entry {"name":"k","args":[],"argumentBytes":0,"attributes":""}
 * ```
 */
import { floatValue, signedValue } from "./constants.js";
import type { Block, Const, Func, Global, Inst, Module, Value } from "./ir.js";
import { isFloat } from "./types.js";

/** Gives each symbol a name of its own, since internal symbols may share one. */
class SymbolNames {
  private readonly names = new Map<Func | Global, string>();
  private readonly taken = new Set<string>();

  of(symbol: Func | Global): string {
    let name = this.names.get(symbol);
    if (name === undefined) {
      name = symbol.name;
      for (let n = this.taken.size; this.taken.has(name); n++) name = `${symbol.name}.${n}`;
      this.taken.add(name);
      this.names.set(symbol, name);
    }
    return /^[\w.$]+$/.test(name) ? `@${name}` : `@${JSON.stringify(name)}`;
  }
}

/** The shortest decimal that reads back as the same value; a NaN is given by its bits. */
function floatText(constant: Const): string {
  const value = floatValue(constant);
  if (Number.isNaN(value)) return `0x${constant.bits.toString(16)}`;
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; constant.type === "f32" && digits <= 9; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return String(shorter);
  }
  return String(value);
}

function constantText(constant: Const): string {
  if (isFloat(constant.type)) return floatText(constant);
  return String(constant.type === "i1" ? constant.bits : signedValue(constant));
}

/** What stands between an instruction's name and its operands. */
function qualifierText(inst: Inst, symbols: SymbolNames): string | undefined {
  if (inst.op === "atomic" || inst.op === "subgroup") return inst.operation;
  if (inst.op === "workitem") return inst.query;
  if (inst.op === "launch") return inst.value;
  if (inst.op === "fence") return inst.kind;
  if (inst.op === "call") return symbols.of(inst.callee);
  return "nsw" in inst && inst.nsw ? "nsw" : undefined;
}

/** What follows an instruction's operands. */
function attributeText(inst: Inst): string | undefined {
  if (inst.op === "alloca") return `size ${inst.size} align ${inst.align}`;
  if ("volatile" in inst) return `align ${inst.align}${inst.volatile ? " volatile" : ""}`;
  return "targets" in inst && inst.unroll !== undefined ? `unroll ${inst.unroll}` : undefined;
}

/** Prints broken IR too, with `?` for what is not in the function, so that errors can quote it. */
export class FuncPrinter {
  private readonly values = new Map<Value, number>();
  private readonly blocks = new Map<Block, number>();

  constructor(
    private readonly fn: Func,
    private readonly symbols = new SymbolNames(),
  ) {
    for (const param of fn.params) this.values.set(param, this.values.size);
    for (const block of fn.blocks) {
      this.blocks.set(block, this.blocks.size);
      for (const inst of block.insts) {
        if (inst.type !== "void") this.values.set(inst, this.values.size);
      }
    }
  }

  func(): string {
    const { fn } = this;
    const params = fn.params.map((param) => `${this.value(param)}: ${param.type}`).join(", ");
    const head = `func ${this.symbols.of(fn)}(${params}): ${fn.result} ${fn.linkage}`;
    if (fn.blocks.length === 0) return `${head}\n`;
    const lines = fn.blocks.flatMap((block) => [
      `${this.label(block)}:`,
      ...block.insts.map((inst) => `  ${this.inst(inst)}`),
    ]);
    return `${head} {\n${lines.join("\n")}\n}\n`;
  }

  inst(inst: Inst): string {
    const parts = [
      inst.type === "void" ? undefined : `${this.value(inst)}: ${inst.type} =`,
      inst.op,
      qualifierText(inst, this.symbols),
      this.operands(inst).join(", "),
      attributeText(inst),
    ];
    return parts.filter(Boolean).join(" ");
  }

  label(block: Block): string {
    return `b${this.blocks.get(block) ?? "?"}`;
  }

  private operands(inst: Inst): string[] {
    const args = inst.args.map((arg) => this.value(arg));
    if (inst.op === "phi") return args.map((arg, i) => `[${this.label(inst.from[i])}: ${arg}]`);
    return "targets" in inst ? [...args, ...inst.targets.map((to) => this.label(to))] : args;
  }

  private value(value: Value): string {
    if (value.op === "const") return `${value.type} ${constantText(value)}`;
    if (value.op === "undef") return `${value.type} undef`;
    if (value.op === "global") return this.symbols.of(value);
    return `%${this.values.get(value) ?? "?"}`;
  }
}

function globalText(global: Global, symbols: SymbolNames): string {
  const { type, linkage, size, align, data } = global;
  const parts = [`global ${symbols.of(global)}: ${type} ${linkage} size ${size} align ${align}`];
  if (data) {
    parts.push(`data "${Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join("")}"`);
  }
  for (const { offset, target, addend } of global.relocations) {
    parts.push(`[${offset}: ${symbols.of(target)} + ${addend}]`);
  }
  return `${parts.join(" ")}\n`;
}

export function printFunc(fn: Func): string {
  return new FuncPrinter(fn).func();
}

export function printModule(module: Module): string {
  const symbols = new SymbolNames();
  // Symbols that other modules can see keep their names.
  for (const symbol of [...module.globals, ...module.funcs]) {
    if (symbol.linkage !== "internal") symbols.of(symbol);
  }
  const sections = [
    module.flushSubnormals ? "flush_subnormals\n" : "",
    module.globals.map((global) => globalText(global, symbols)).join(""),
    ...module.funcs.map((fn) => new FuncPrinter(fn, symbols).func()),
    module.kernels
      .map(({ entry, signature }) => `kernel ${symbols.of(entry)} ${JSON.stringify(signature)}\n`)
      .join(""),
  ];
  return sections.filter(Boolean).join("\n");
}
