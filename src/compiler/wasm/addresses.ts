/**
 * Narrows 64-bit pointers to the 32-bit addresses of WebAssembly's memory.
 *
 * A global or constant address that does not fit must not wrap around into the memory. A store's is
 * replaced by one that traps. A load's is only noted, which takes one instruction, and the code
 * traps before it returns. Private and local addresses wrap, as the vectorizer lets them.
 */

import { isExclusive } from "../spmd/address-form.js";
import { isLiteral, type LaneAddress, type Operand } from "../spmd/lane-ir.js";
import { type Expr, expr, get, variable, type WasmFunction } from "./code.js";
import { EVEN_WORDS, I32, I32X4, I64, joinPairs, ODD_WORDS } from "./formats.js";
import { LOW_MARGIN } from "./memory-map.js";
import type { Operands } from "./operands.js";

/** An address, and a constant that the instruction adds without wrapping. */
export interface Place {
  address: Expr;
  offset: number;
}

/** The rest of the margin is for inactive lanes. */
const MAX_FOLDED_OFFSET = LOW_MARGIN / 2;
const MAX_FOLDED_ADDITIONS = 4;
/** A clamped index lands within `2 ** MAX_SCALE_SHIFT` bytes of the end, where nothing lies. */
const MAX_SCALE_SHIFT = 8;

export function displace({ address, offset }: Place, bytes: number): Place {
  const total = offset + bytes;
  if (total >= 0 && total < 2 ** 31) return { address, offset: total };
  return { address: I32.op("add", address, I32.of(total)), offset: 0 };
}

/** An instruction that accesses memory; `lane` is for those that move one lane of a vector. */
export function access(name: string, place: Place, values: Expr[] = [], lane?: number): Expr {
  const indices = lane === undefined ? undefined : [lane];
  return expr(name, [place.address, ...values], { offset: place.offset, indices });
}

export function placesOf(addresses: Expr[]): Place[] {
  return I32X4.takeApart(addresses).map((address) => ({ address, offset: 0 }));
}

function fits(pointer: Expr): Expr {
  return I64.op("eqz", I64.shift("shr_u", pointer, 32));
}

function lowWord(value: Expr): Expr {
  return I32.op("wrap_i64", value);
}

export class Addresses {
  /** The bits of every pointer that a load has used. */
  private readonly loaded = variable("i64");
  private readonly noted = new Set<Operand>();

  constructor(
    private readonly fn: WasmFunction,
    private readonly operands: Operands,
  ) {
    fn.set(this.loaded, I64.of(0));
  }

  /** What was noted before this point may not have been on every path to it. */
  forgetNotes(): void {
    this.noted.clear();
  }

  trapIfLoadsStrayed(): void {
    const beyond = { address: I32.of(-1), offset: 1 };
    this.fn.when(I32.op("eqz", fits(get(this.loaded))), () =>
      this.fn.emit(access("i32.store", beyond, [I32.of(0)])),
    );
  }

  /** A pointer as another one plus a small constant. */
  split(pointer: Operand): { root: Operand; offset: number } {
    let [root, offset] = [pointer, 0];
    for (let step = 0; step < MAX_FOLDED_ADDITIONS; step++) {
      const inst = this.operands.definition(root);
      if (inst?.op !== "ptradd") break;
      const [base, bytes] = inst.args;
      if (bytes.kind !== "literal" || offset + Number(bytes.bits) > MAX_FOLDED_OFFSET) break;
      [root, offset] = [base, offset + Number(bytes.bits)];
    }
    return { root, offset };
  }

  place(pointer: Operand, use: "load" | "store"): Place {
    const { root, offset } = this.split(pointer);
    const value = this.operands.scalar(root);
    const address = lowWord(value);
    if (isExclusive(pointer.type)) return { address, offset };
    if (use === "store") return { address: I32.select(fits(value), address, I32.of(-1)), offset };
    if (!this.noted.has(root)) this.fn.set(this.loaded, I64.bitwise("or", get(this.loaded), value));
    if (!this.operands.isVariable(root)) this.noted.add(root);
    return { address, offset };
  }

  /** The addresses of all lanes, four to a part. */
  ofLanes({ base, index }: LaneAddress, scale: number, exclusive: boolean): Expr[] {
    const { operands } = this;
    const [bases, indices] = [operands.read(base), operands.read(index)];
    if (!base.wide) {
      return exclusive
        ? offsetFrom(lowWord(bases[0]), indices, scale)
        : clampFrom(bases[0], indices, scale);
    }
    const lows = joinPairs(bases, EVEN_WORDS);
    if (!isLiteral(index, 0)) {
      return lows.map((low, part) => I32X4.op("add", low, multiply(indices[part], scale)));
    }
    if (exclusive) return lows;
    return joinPairs(bases, ODD_WORDS).map((high, part) =>
      I32X4.bitwise("or", lows[part], I32X4.op("ne", high, I32X4.of(0))),
    );
  }
}

function multiply(vector: Expr, factor: number): Expr {
  const shift = Math.log2(factor);
  if (Number.isInteger(shift)) return I32X4.shift("shl", vector, shift);
  return I32X4.op("mul", vector, I32X4.of(factor));
}

function offsetFrom(base: Expr, indices: Expr[], scale: number): Expr[] {
  const bases = I32X4.op("splat", base);
  return indices.map((index) => I32X4.op("add", bases, multiply(index, scale)));
}

/** Counts in elements from address 0, and clamps the count before it is scaled past 32 bits. */
function clampFrom(base: Expr, indices: Expr[], scale: number): Expr[] {
  const shift = scale === 0 ? 0 : Math.min(31 - Math.clz32(scale & -scale), MAX_SCALE_SHIFT);
  const counts = offsetFrom(lowWord(I64.shift("shr_u", base, shift)), indices, scale / 2 ** shift);
  if (shift === 0) return counts;
  const rest = I32X4.op("splat", I32.bitwise("and", lowWord(base), I32.of(2 ** shift - 1)));
  return counts.map((count) => {
    const clamped = I32X4.op("min_u", count, I32X4.of(2 ** (32 - shift) - 1));
    return I32X4.bitwise("or", I32X4.shift("shl", clamped, shift), rest);
  });
}
