/** Reads and writes scalars and vectors, wherever they are kept. */
import { intConst, signedValue, undef } from "../../ir/constants.js";
import type { Const, Value } from "../../ir/ir.js";
import { byteSize, type Type } from "../../ir/types.js";
import { alignmentAt } from "../types/layout.js";
import { type CType, componentCount, componentType, scalars } from "../types/types.js";
import type { Emitter } from "./emitter.js";
import { irType, memoryType, zero } from "./scalars.js";

/** Constant offsets add up here, so that each access needs at most one `ptradd` for them. */
export interface Address {
  readonly base: Value;
  readonly offset: number;
  /** Of `base` plus `offset`. */
  readonly align: number;
  readonly volatile: boolean;
}

export type Location =
  | { kind: "memory"; address: Address }
  /** An address for each component. The fourth of a vector of three has none. */
  | { kind: "scattered"; cells: (Address | undefined)[] }
  /** A variable that never changes is just its value. */
  | { kind: "values"; values: Value[] };

/** A constant subscript up to this size becomes part of an offset, and keeps the offset exact. */
const MAX_FOLDED_BYTES = 2n ** 40n;

export function offsetBy(address: Address, bytes: number): Address {
  if (bytes === 0) return address;
  const { base, offset, align, volatile } = address;
  return { base, offset: offset + bytes, align: alignmentAt(align, bytes), volatile };
}

export function pointerValue(e: Emitter, { base, offset }: Address): Value {
  return offset === 0 ? base : e.pure("ptradd", base.type, [base, intConst("i64", offset)]);
}

export function indexBy(e: Emitter, address: Address, index: Value, stride: number): Address {
  if (index.op === "const") {
    const bytes = signedValue(index) * BigInt(stride);
    if (bytes < MAX_FOLDED_BYTES && bytes > -MAX_FOLDED_BYTES) {
      return offsetBy(address, Number(bytes));
    }
  }
  const bytes = stride === 1 ? index : e.pure("mul", "i64", [index, intConst("i64", stride)], true);
  const base = e.pure("ptradd", address.base.type, [address.base, bytes]);
  return { ...address, base, align: alignmentAt(address.align, stride) };
}

/** What a load gives, if it reads a known place in a `__constant` variable. */
function knownContents(type: Type, { base, offset, volatile }: Address): Const | undefined {
  if (base.op !== "global" || base.type !== "ptr.constant") return undefined;
  if (!base.data || base.relocations.length > 0) return undefined;
  const end = offset + byteSize(type);
  if (volatile || offset < 0 || end > base.data.length) return undefined;
  const bytes = base.data.subarray(offset, end);
  const bits = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return { op: "const", type, bits };
}

export function load(e: Emitter, type: Type, address: Address): Value {
  return (
    knownContents(type, address) ??
    e.builder.load(type, pointerValue(e, address), address.align, address.volatile)
  );
}

export function store(e: Emitter, address: Address, value: Value): void {
  e.builder.store(pointerValue(e, address), value, address.align, address.volatile);
}

function cellsOf(
  location: Exclude<Location, { kind: "values" }>,
  type: CType,
): (Address | undefined)[] {
  if (location.kind === "scattered") return location.cells;
  if (type.kind !== "vector") return [location.address];
  const { address } = location;
  return Array.from({ length: type.length }, (_, i) => offsetBy(address, i * type.element.size));
}

export function inMemory(address: Address): Location {
  return { kind: "memory", address };
}

/** One alloca for each component, which spares the optimizer the splitting. */
export function scatteredLocal(e: Emitter, type: CType, volatile: boolean): Location {
  const { size } = componentType(type);
  const cells = Array.from({ length: componentCount(type) }, () =>
    e.allocate(size, size, volatile),
  );
  return { kind: "scattered", cells };
}

export function shuffled(values: Value[], indices: number[]): Value[] {
  return indices.map((index) => values[index] ?? undef(values[0].type));
}

export function selectComponents(location: Location, vector: CType, indices: number[]): Location {
  if (location.kind === "values") {
    return { kind: "values", values: shuffled(location.values, indices) };
  }
  const cells = cellsOf(location, vector);
  return { kind: "scattered", cells: indices.map((index) => cells[index]) };
}

export function read(e: Emitter, location: Location, type: CType): Value[] {
  if (location.kind === "values") return location.values;
  return cellsOf(location, type).map((cell) => {
    if (!cell) return undef(irType(type));
    const value = load(e, memoryType(type), cell);
    return type === scalars.bool ? e.pure("ne", "i1", [value, zero("i8")]) : value;
  });
}

export function write(e: Emitter, location: Location, type: CType, values: Value[]): void {
  if (location.kind === "values") throw new Error("a variable kept as a value is written");
  cellsOf(location, type).forEach((cell, i) => {
    if (cell) store(e, cell, type === scalars.bool ? e.pure("zext", "i8", [values[i]]) : values[i]);
  });
}
