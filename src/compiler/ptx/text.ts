/**
 * PTX instructions under construction, and the registers that hold the IR's values.
 *
 * An `i8` or `i16` lives in a 32-bit register whose upper bits may hold anything. The operations
 * that would see those bits ask for `extended`.
 */
import { signedValue } from "../ir/constants.js";
import type { Const, Value } from "../ir/ir.js";
import { bitWidth, type Type } from "../ir/types.js";

export type Operand = string | number | bigint;
export type Sign = "s" | "u";

const registerFiles = { pred: "%p", b16: "%h", b32: "%r", b64: "%d" } as const;
type RegisterFile = keyof typeof registerFiles;

export function registerBits(type: Type): 32 | 64 {
  return bitWidth(type) === 64 ? 64 : 32;
}

function fileOf(type: Type): RegisterFile {
  return type === "i1" ? "pred" : `b${registerBits(type)}`;
}

/** The suffix for instructions that only move a value. */
export function moveType(type: Type): string {
  return type === "f32" || type === "f64" ? type : fileOf(type);
}

function literal(constant: Const): string {
  const { type, bits } = constant;
  if (type === "f32") return `0f${bits.toString(16).padStart(8, "0")}`;
  if (type === "f64") return `0d${bits.toString(16).padStart(16, "0")}`;
  return String(type === "i1" ? bits : signedValue(constant));
}

export class PtxText {
  readonly lines: string[] = [];
  private readonly counts: Record<RegisterFile, number> = { pred: 0, b16: 0, b32: 0, b64: 0 };
  private readonly registers = new Map<Value, string>();

  constructor(readonly flushSubnormals: boolean) {}

  emit(instruction: string, ...operands: Operand[]): void {
    const list = operands.length > 0 ? ` ${operands.join(", ")}` : "";
    this.lines.push(`  ${instruction}${list};`);
  }

  newRegister(type: Type): string {
    return this.newRegisterIn(fileOf(type));
  }

  newRegisterIn(file: RegisterFile): string {
    return `${registerFiles[file]}${this.counts[file]++}`;
  }

  /** Emits an instruction whose result goes to a new register. */
  compute(type: Type, instruction: string, ...operands: Operand[]): string {
    const result = this.newRegister(type);
    this.emit(instruction, result, ...operands);
    return result;
  }

  define(value: Value, register: string): void {
    this.registers.set(value, register);
  }

  /** A register, or a literal. */
  operand(value: Value): string {
    const isLiteral = value.op === "const" && value.type !== "i1";
    return isLiteral ? literal(value) : this.register(value);
  }

  register(value: Value): string {
    if (value.op !== "const" && value.op !== "undef") return this.registers.get(value) as string;
    const { type } = value;
    const constant: Const = value.op === "const" ? value : { op: "const", type, bits: 0n };
    return this.compute(type, `mov.${moveType(type)}`, literal(constant));
  }

  /** An integer with its whole register filled. */
  extended(value: Value, sign: Sign): string {
    const width = bitWidth(value.type);
    if (width >= 32) return this.operand(value);
    if (value.op === "const") return String(sign === "s" ? signedValue(value) : value.bits);
    const source = this.register(value);
    if (width === 1) return this.compute("i32", "selp.b32", sign === "s" ? -1 : 1, 0, source);
    return this.compute("i32", `cvt.${sign}32.${sign}${width}`, source);
  }

  registerDeclarations(): string[] {
    return (Object.keys(registerFiles) as RegisterFile[])
      .filter((file) => this.counts[file] > 0)
      .map((file) => `  .reg .${file} ${registerFiles[file]}<${this.counts[file]}>;`);
  }
}
