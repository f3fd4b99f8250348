/** Gives lane code's registers and literals their WebAssembly values. */
import { bitWidth } from "../ir/types.js";
import { findAssignments } from "../spmd/lane-cleanup.js";
import type { Exit, LaneFunction, LaneInst, Literal, Operand, Register } from "../spmd/lane-ir.js";
import { type Expr, get, type Local, variable, type WasmFunction } from "./code.js";
import { type Format, formatOf, range } from "./formats.js";

export function formatFor({ type, wide }: Operand): Format {
  return formatOf(type, wide);
}

export class Operands {
  readonly lanes: number;
  /** For a scalar that was loaded into every lane of a part, that part. */
  readonly repeated = new Map<Operand, Expr>();
  private readonly uses = new Map<Operand, (LaneInst | Exit)[]>();
  private readonly assignments: Map<Operand, LaneInst[]>;
  private readonly values = new Map<Operand, Expr[]>();
  private readonly variables = new Map<Operand, Local[]>();

  constructor(
    private readonly fn: WasmFunction,
    code: LaneFunction,
  ) {
    this.lanes = code.lanes;
    this.assignments = findAssignments(code.blocks);
    for (const { insts, exit } of code.blocks) {
      for (const user of [...insts, exit]) {
        for (const arg of user.args) {
          if (arg.kind === "literal") continue;
          const known = this.uses.get(arg);
          if (known) known.push(user);
          else this.uses.set(arg, [user]);
        }
      }
    }
  }

  /** One expression for a scalar, or one for each part. */
  read(operand: Operand): Expr[] {
    if (operand.kind === "literal") return this.literal(operand);
    if (this.isVariable(operand)) return this.localsOf(operand).map(get);
    const parts = this.values.get(operand);
    if (!parts) throw new Error("lane code reads a register before it is assigned");
    return parts;
  }

  scalar(operand: Operand): Expr {
    return this.read(operand)[0];
  }

  write(register: Register, parts: Expr[]): void {
    const { fn } = this;
    if (this.isVariable(register)) {
      for (const [index, local] of this.localsOf(register).entries()) fn.set(local, parts[index]);
    } else {
      const kept = parts.map((part) => fn.keep(part));
      this.values.set(register, kept);
    }
  }

  /** The instruction that gave an operand its value, if its own operands still have theirs. */
  definition(operand: Operand): LaneInst | undefined {
    const assignments = this.assignments.get(operand);
    if (assignments?.length !== 1) return undefined;
    const [inst] = assignments;
    return inst.args.some((arg) => this.isVariable(arg)) ? undefined : inst;
  }

  /** The scalar that all lanes of a vector are known to hold. */
  uniform(operand: Operand): Expr | undefined {
    if (operand.kind === "literal") {
      return operand.step === 0n ? this.scalar({ ...operand, wide: false }) : undefined;
    }
    const inst = this.definition(operand);
    return inst?.op === "splat" ? this.scalar(inst.args[0]) : undefined;
  }

  usesOf(register: Register): (LaneInst | Exit)[] {
    return this.uses.get(register) ?? [];
  }

  isOnlyRepeated(register: Register): boolean {
    return !this.isVariable(register) && this.usesOf(register).every(({ op }) => op === "splat");
  }

  isVariable(operand: Operand): boolean {
    return (this.assignments.get(operand)?.length ?? 0) > 1;
  }

  /** Something for each part of an operand. */
  forParts<T>(operand: Operand, make: (part: number) => T): T[] {
    return range(this.partCount(operand)).map(make);
  }

  partCount(operand: Operand): number {
    return operand.wide ? this.lanes / formatFor(operand).lanes : 1;
  }

  private localsOf(register: Register): Local[] {
    let locals = this.variables.get(register);
    if (!locals) {
      locals = this.forParts(register, () => variable(formatFor(register).type));
      this.variables.set(register, locals);
    }
    return locals;
  }

  private literal(literal: Literal): Expr[] {
    const { type, wide, bits, step } = literal;
    const format = formatFor(literal);
    const laneBits = (lane: number): bigint => {
      const value = BigInt.asUintN(bitWidth(type), bits + BigInt(lane) * step);
      return type === "i1" && wide ? -value : value;
    };
    const partAt = (part: number): Expr =>
      format.constants((lane) => laneBits(part * format.lanes + lane));
    if (step !== 0n) return this.forParts(literal, partAt);
    const repeated = partAt(0);
    return this.forParts(literal, () => repeated);
  }
}
