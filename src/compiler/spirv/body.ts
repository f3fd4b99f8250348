/** The state of reading one function: its values, and the instruction at hand. */
import { MAX_NESTING, MAX_VARIABLE_BYTES } from "../frontend/limits.js";
import { Emitter } from "../frontend/lower/emitter.js";
import { type Address, inMemory, offsetBy, read, write } from "../frontend/lower/memory.js";
import { irType, zero } from "../frontend/lower/scalars.js";
import { quoted } from "../frontend/types/names.js";
import { type CType, type PointerType, pointerTo } from "../frontend/types/types.js";
import { undef } from "../ir/constants.js";
import { type Block, type Func, isPure, type Value } from "../ir/ir.js";
import { readBuiltIn } from "./built-ins.js";
import { demand, refuse } from "./errors.js";
import {
  checkScalarCount,
  expectKind,
  expectType,
  type Kind,
  type Leaf,
  leavesOf,
  type Operand,
  scalarCount,
} from "./operand.js";
import type { Decorations } from "./outline.js";
import type { Constant, Definition, ModuleScope } from "./scope.js";
import { expectSized } from "./types.js";
import type { Instruction } from "./words.js";

export type Pointer = Operand & { readonly type: PointerType };

/** Reads the operands that follow the result's type and id, and gives the result. */
export type Producer = (b: Body, type: CType) => Value[] | Operand;

/** Reads an instruction that has no result. */
export type Effect = (b: Body) => void;

export class Body {
  readonly e: Emitter;
  /** The entry block. It stays open, for what the function needs from outside itself. */
  readonly prologue: Block;
  /** The id of the result that is being made. */
  resultId = 0;
  private readonly values = new Map<number, Operand>();
  private readonly copies = new Map<Value, Value>();

  constructor(
    readonly scope: ModuleScope,
    fn: Func,
    public inst: Instruction,
  ) {
    this.e = new Emitter(fn, scope.symbols, false);
    this.prologue = this.e.builder.block;
  }

  /** Those of the result. */
  get decorations(): Decorations {
    return this.scope.outline.decorations(this.resultId);
  }

  define(id: number, operand: Operand): void {
    if (this.values.has(id) || this.scope.definitions.has(id)) refuse(`%${id} is defined twice`);
    const { isVolatile } = this.scope.outline.decorations(id);
    this.values.set(id, isVolatile ? { ...operand, isVolatile } : operand);
  }

  valueOf(id: number): Operand {
    let operand = this.values.get(id);
    if (!operand) {
      const { builder } = this.e;
      const current = builder.block;
      builder.block = this.prologue;
      operand = this.bringIn(id, this.scope.definitions.get(id));
      builder.block = current;
      this.values.set(id, operand);
    }
    this.scope.outline.budget.spend(operand.values.length);
    return operand;
  }

  /** The next operand. */
  operand(): Operand {
    return this.valueOf(this.inst.next());
  }

  /** The next operand, which must have this type. */
  typed(type: CType): Value[] {
    const operand = this.operand();
    expectType(operand.type, type);
    return operand.values;
  }

  /** The next operand, which must be a scalar or a vector of this kind. */
  ofKind(kind: Kind): Operand {
    const operand = this.operand();
    expectKind(operand.type, kind);
    return operand;
  }

  scalar(kind: Kind): Operand {
    const operand = this.ofKind(kind);
    demand(operand.values.length === 1, "it needs a scalar, not a vector");
    return operand;
  }

  pointer(): Pointer {
    const operand = this.operand();
    if (operand.type.kind !== "pointer") refuse(`it needs a pointer, not ${quoted(operand.type)}`);
    return operand as Pointer;
  }

  leaves(type: CType): Leaf[] {
    const leaves = leavesOf(type);
    this.scope.outline.budget.spend(leaves.length * (1 + (type.depth >> 3)));
    return leaves;
  }

  load(type: CType, address: Address): Value[] {
    return this.leaves(type).flatMap((leaf) =>
      read(this.e, inMemory(offsetBy(address, leaf.offset)), leaf.type),
    );
  }

  store(address: Address, { type, values }: Operand): void {
    for (const [index, leaf] of this.leaves(type).entries()) {
      write(this.e, inMemory(offsetBy(address, leaf.offset)), leaf.type, [values[index]]);
    }
  }

  /** A private variable. */
  allocate(type: CType, align: number, initializer?: Operand): Pointer {
    expectSized(type);
    demand(type.size <= MAX_VARIABLE_BYTES, `it takes more than ${MAX_VARIABLE_BYTES} bytes`);
    const address = this.e.allocate(type.size, align);
    if (initializer) {
      expectType(initializer.type, type);
      this.store(address, initializer);
    }
    return { type: pointerTo({ type }), values: [address.base] };
  }

  private bringIn(id: number, definition: Definition | undefined): Operand {
    switch (definition?.kind) {
      case "constant":
        return this.expand(definition.constant);
      case "builtin": {
        const { type, builtIn } = definition;
        return this.allocate(type, type.align, { type, values: readBuiltIn(this, builtIn, type) });
      }
      case "private": {
        const { type, align, initializer } = definition;
        return this.allocate(type, align, initializer && this.expand(initializer));
      }
      default:
        return refuse(`%${id} is not a value that is defined before it`);
    }
  }

  private expand(constant: Constant): Operand {
    const { type } = constant;
    checkScalarCount(type);
    if ("values" in constant) {
      return { ...constant, values: constant.values.map((value) => this.copyOf(value, 0)) };
    }
    if ("fill" in constant) {
      const fill = constant.fill === "zero" ? zero : undef;
      return { type, values: this.leaves(type).map((leaf) => fill(irType(leaf.type))) };
    }
    this.scope.outline.budget.spend(constant.members.length);
    const members = scalarCount(type) === 0 ? [] : constant.members;
    return { type, values: members.flatMap((member) => this.expand(member).values) };
  }

  /** An expression on a variable's address is computed anew in each function. */
  private copyOf(value: Value, depth: number): Value {
    if (!isPure(value)) return value;
    demand(depth < MAX_NESTING, `a constant expression is nested more than ${MAX_NESTING} deep`);
    let copy = this.copies.get(value);
    if (!copy) {
      this.scope.outline.budget.spend(1);
      const args = value.args.map((arg) => this.copyOf(arg, depth + 1));
      copy = this.e.pure(value.op, value.type, args, value.nsw);
      this.copies.set(value, copy);
    }
    return copy;
  }
}
