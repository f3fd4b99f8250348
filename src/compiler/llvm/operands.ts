/** Gives lane code's registers and literals their LLVM names. */
import { floatValue } from "../ir/constants.js";
import { bitWidth, isFloat, isPointer, type Type } from "../ir/types.js";
import type { LaneFunction, Literal, Operand, Register } from "../spmd/lane-ir.js";
import type { Masks } from "./masks.js";
import { type FunctionText, range, Val, vectorOf, zero } from "./text.js";
import type { Variables } from "./variables.js";

export function elementText(type: Type): string {
  if (isPointer(type)) return "ptr";
  if (isFloat(type)) return type === "f32" ? "float" : "double";
  return type;
}

const floatBits = new DataView(new ArrayBuffer(8));

function scalarText(type: Type, bits: bigint): string {
  if (isPointer(type)) return bits === 0n ? "null" : `inttoptr (i64 ${bits} to ptr)`;
  if (!isFloat(type)) return `${BigInt.asIntN(bitWidth(type), bits)}`;
  const value = floatValue({ op: "const", type, bits });
  // A JavaScript number need not keep a NaN's bits.
  if (Number.isNaN(value)) return `bitcast (i${bitWidth(type)} ${bits} to ${elementText(type)})`;
  floatBits.setFloat64(0, value);
  return `0x${floatBits.getBigUint64(0).toString(16).padStart(16, "0")}`;
}

export class Operands {
  private readonly values = new Map<Operand, Val>();
  private readonly literals = new Map<string, Val>();
  readonly lanes: number;

  constructor(
    text: FunctionText,
    private readonly variables: Variables,
    private readonly masks: Masks,
    code: LaneFunction,
  ) {
    this.lanes = code.lanes;
    for (const param of code.params) this.values.set(param, this.typed(param, text.newName()));
  }

  elementOf({ type, wide }: Operand): string {
    return type === "i1" && wide ? this.masks.element : elementText(type);
  }

  lengthOf({ wide }: Operand): number {
    return wide ? this.lanes : 0;
  }

  read(operand: Operand): Val {
    if (operand.kind === "literal") return this.literal(operand);
    const value = this.variables.current.get(operand) ?? this.values.get(operand);
    if (!value) throw new Error("lane code reads a register before it is assigned");
    return value;
  }

  write(register: Register, value: Val): void {
    (this.variables.has(register) ? this.variables.current : this.values).set(register, value);
  }

  private typed(operand: Operand, name: string): Val {
    return new Val(this.elementOf(operand), this.lengthOf(operand), name);
  }

  private literal(literal: Literal): Val {
    const { type, wide, bits, step } = literal;
    if (!wide) return this.typed(literal, scalarText(type, bits));
    const element = this.elementOf(literal);
    if (bits === 0n && step === 0n) return zero(element, this.lanes);
    const key = `${type} ${bits} ${step}`;
    const laneText = (lane: number): string => scalarText(type, bits + BigInt(lane) * step);
    const value = this.literals.get(key) ?? vectorOf(element, range(this.lanes).map(laneText));
    this.literals.set(key, value);
    return value;
  }
}
