/** Finds the named address spaces that each generic pointer may point into. */
import { fromGeneric, genericSpaces } from "../ir/generic.js";
import type { Func, Inst, Value } from "../ir/ir.js";
import type { PointerType, Type } from "../ir/types.js";

/** A set of spaces, with a bit for each of `genericSpaces`. Null is in none. */
export type Spaces = number;

export const ALL_SPACES: Spaces = 2 ** genericSpaces.length - 1;

export function spaceSet(type: Type): Spaces {
  return 1 << genericSpaces.indexOf(type as PointerType);
}

export function membersOf(spaces: Spaces): PointerType[] {
  return genericSpaces.filter((type) => spaces & spaceSet(type));
}

export function isGeneric(value: Value): boolean {
  return value.type === "ptr.generic";
}

export function hasGenericPointers(fn: Func): boolean {
  return fn.blocks.some(({ insts }) => insts.some((inst) => inst.args.some(isGeneric)));
}

/** Whether a pointer is one of its operands, or an offset from one. */
export function isDerived({ op }: Value): boolean {
  return op === "ptradd" || op === "select" || op === "phi";
}

export class PointerSpaces {
  private readonly derived = new Map<Value, Spaces>();
  private readonly users = new Map<Value, Inst[]>();

  /** `unknown` is taken for a pointer that comes from memory, an integer or a caller. */
  constructor(
    fn: Func,
    private readonly unknown: Spaces,
  ) {
    const pointers = fn.blocks.flatMap(({ insts }) =>
      insts.filter((inst) => isGeneric(inst) && isDerived(inst)),
    );
    for (const pointer of pointers) {
      this.derived.set(pointer, 0);
      this.users.set(pointer, []);
    }
    for (const pointer of pointers) {
      for (const arg of pointer.args) this.users.get(arg)?.push(pointer);
    }
    for (const pointer of pointers) {
      for (const arg of pointer.args.filter(isGeneric)) this.widen(pointer, this.of(arg));
    }
    // An address that is counted from null could lie anywhere.
    const rootless = pointers.filter((pointer) => this.of(pointer) === 0);
    for (const pointer of rootless) this.widen(pointer, unknown);
  }

  of(pointer: Value): Spaces {
    switch (pointer.op) {
      case "undef":
        return 0;
      case "const":
        return pointer.bits === 0n ? 0 : spaceSet(fromGeneric(pointer.bits).type);
      case "spacecast":
        return spaceSet(pointer.args[0].type);
      default:
        return this.derived.get(pointer) ?? this.unknown;
    }
  }

  /** A set grows at most three times, so all calls together take linear time. */
  private widen(start: Inst, spaces: Spaces): void {
    const open = [start];
    for (let pointer = open.pop(); pointer; pointer = open.pop()) {
      const before = this.of(pointer);
      if ((before | spaces) === before) continue;
      this.derived.set(pointer, before | spaces);
      for (const user of this.users.get(pointer) as Inst[]) open.push(user);
    }
  }
}
