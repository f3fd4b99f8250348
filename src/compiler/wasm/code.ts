/**
 * The body of a WebAssembly function as a list of instructions, and the expressions it is made from.
 *
 * An expression costs nothing until a statement uses it. One that is used again is computed once,
 * so it must not be used again after a change to a variable or to memory that it reads.
 */
import { type Opcode, opcode, type ValueType } from "./opcodes.js";

export interface Local {
  readonly type: ValueType;
  /** Assigned in several places. */
  readonly isVariable: boolean;
  /** Given by `allocateLocals`. */
  index: number;
}

/** What a branch names. */
export interface Label {
  /** How many constructs enclose it, once `WasmFunction.open` has placed it. */
  depth: number;
}

export interface Immediates {
  local?: Local;
  /** A constant's bits, unsigned. */
  bits?: bigint;
  /** Added to the address of an access. */
  offset?: number;
  /** Lane indices, or for a branch how many constructs it leaves. */
  indices?: number[];
  callee?: WasmFunction;
}

export interface Instruction {
  readonly op: Opcode;
  readonly immediates: Immediates;
  /** The result is also kept here, as by `local.tee`. */
  tee: Local | undefined;
}

/** A stretch of code, in which what is computed stays available until its end. */
interface Scope {
  isOpen: boolean;
}

interface Computed {
  instruction: Instruction;
  scope: Scope;
  local: Local | undefined;
}

export interface Expr {
  readonly op: Opcode;
  readonly type: ValueType;
  readonly args: Expr[];
  readonly immediates: Immediates;
  computed: Computed | undefined;
}

const NONE: Immediates = {};

export function expr(name: string, args: Expr[], immediates = NONE, type?: ValueType): Expr {
  const op = opcode(name);
  return { op, type: type ?? op.type, args, immediates, computed: undefined };
}

export function constant(type: ValueType, bits: bigint): Expr {
  return expr(`${type}.const`, [], { bits });
}

export function get(local: Local): Expr {
  return expr("local.get", [], { local }, local.type);
}

export function variable(type: ValueType): Local {
  return { type, isVariable: true, index: -1 };
}

function temporary(type: ValueType): Local {
  return { type, isVariable: false, index: -1 };
}

export function newLabel(): Label {
  return { depth: -1 };
}

export class WasmFunction {
  readonly params: Local[];
  readonly instructions: Instruction[] = [];
  /** The functions that it calls, by name. They call none themselves. */
  readonly callees = new Map<string, WasmFunction>();
  private readonly scopes: Scope[] = [{ isOpen: true }];

  constructor(
    readonly name: string,
    paramTypes: ValueType[],
    readonly result?: ValueType,
  ) {
    this.params = paramTypes.map(temporary);
  }

  /** Appends a statement, or leaves a value on the stack. */
  emit(value: Expr): void {
    if (value.computed?.scope.isOpen) {
      this.append("local.get", { local: this.localOf(value) });
      return;
    }
    for (const arg of value.args) this.emit(arg);
    const instruction = { op: value.op, immediates: value.immediates, tee: undefined };
    this.instructions.push(instruction);
    if (value.args.length > 0) {
      value.computed = {
        instruction,
        scope: this.scopes[this.scopes.length - 1],
        local: undefined,
      };
    }
  }

  set(local: Local, value: Expr): void {
    this.emit(value);
    this.append("local.set", { local });
  }

  /** Computes a value here, and gives an expression for it that holds in all later code. */
  keep(value: Expr): Expr {
    if (value.args.length === 0 && !value.immediates.local?.isVariable) return value;
    if (value.computed?.scope.isOpen) return get(this.localOf(value));
    const local = temporary(value.type);
    this.set(local, value);
    if (value.computed) value.computed.local = local;
    return get(local);
  }

  /** `define` writes the body of the function, at its first call. */
  call(
    name: string,
    args: Expr[],
    result: ValueType,
    define: (callee: WasmFunction) => void,
  ): Expr {
    let callee = this.callees.get(name);
    if (!callee) {
      callee = new WasmFunction(
        name,
        args.map(({ type }) => type),
        result,
      );
      this.callees.set(name, callee);
      define(callee);
    }
    return expr("call", args, { callee }, result);
  }

  open(construct: "block" | "loop" | "if", label = newLabel()): void {
    this.append(construct);
    label.depth = this.scopes.length;
    this.scopes.push({ isOpen: true });
  }

  end(): void {
    this.append("end");
    (this.scopes.pop() as Scope).isOpen = false;
  }

  when(condition: Expr, then: () => void, otherwise?: () => void): void {
    this.emit(condition);
    this.open("if");
    then();
    if (otherwise) {
      this.append("else");
      (this.scopes.pop() as Scope).isOpen = false;
      this.scopes.push({ isOpen: true });
      otherwise();
    }
    this.end();
  }

  /** The values of one arm or the other. */
  either(condition: Expr, then: () => Expr[], otherwise: () => Expr[]): Expr[] {
    const results: Local[] = [];
    const arm = (compute: () => Expr[]) => (): void => {
      for (const [index, value] of compute().entries()) {
        results[index] ??= temporary(value.type);
        this.set(results[index], value);
      }
    };
    this.when(condition, arm(then), arm(otherwise));
    return results.map(get);
  }

  branch(label: Label, condition?: Expr): void {
    if (condition) this.emit(condition);
    this.append(condition ? "br_if" : "br", { indices: [this.distanceTo(label)] });
  }

  /** The last label serves for any greater index. */
  branchByIndex(labels: Label[], index: Expr): void {
    this.emit(index);
    this.append("br_table", { indices: labels.map((label) => this.distanceTo(label)) });
  }

  private localOf(value: Expr): Local {
    const computed = value.computed as Computed;
    if (!computed.local) {
      computed.local = temporary(value.type);
      computed.instruction.tee = computed.local;
    }
    return computed.local;
  }

  private distanceTo(label: Label): number {
    return this.scopes.length - 1 - label.depth;
  }

  private append(name: string, immediates = NONE): void {
    this.instructions.push({ op: opcode(name), immediates, tee: undefined });
  }
}
