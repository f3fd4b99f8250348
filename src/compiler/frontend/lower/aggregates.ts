/**
 * Copies and clears structs, unions and arrays, one scalar at a time.
 *
 * Each access has the size of the field or element it moves: the optimizer can then keep fields in
 * registers, and the vectorizer can interleave a private array, which needs one size throughout.
 */
import { intConst } from "../../ir/constants.js";
import type { Type } from "../../ir/types.js";
import { fieldsOf } from "../types/layout.js";
import {
  type ArrayType,
  arrayOf,
  type CType,
  componentCount,
  componentType,
  integerOfSize,
  type RecordType,
} from "../types/types.js";
import type { Emitter } from "./emitter.js";
import { type Address, indexBy, load, offsetBy, store } from "./memory.js";
import { memoryType, zero } from "./scalars.js";

/** An array that takes more accesses than this is walked by a loop. */
const MAX_UNROLLED_ACCESSES = 64;

/** A struct that takes more accesses than this is moved as an array of words. */
const MAX_FIELD_ACCESSES = 1024;

type Visitor = (type: Type, addresses: Address[]) => void;

interface Plan {
  /** Present if the record is moved as this array and not by its fields. */
  words?: ArrayType;
  accesses: number;
}

const plans = new WeakMap<RecordType, Plan>();

/** The size of the scalars that most of the type is made of. */
function wordSize(type: CType): number {
  if (type.kind === "array") return wordSize(type.element);
  if (type.kind !== "record") return componentType(type).size;
  const parts = fieldsOf(type).map((field) => field.declared.type);
  return wordSize(parts.reduce((largest, part) => (part.size > largest.size ? part : largest)));
}

function planOf(record: RecordType): Plan {
  let plan = plans.get(record);
  if (plan) return plan;
  const accesses = fieldsOf(record).reduce((sum, f) => sum + accessCount(f.declared.type), 0);
  plan = { accesses };
  if (accesses > MAX_FIELD_ACCESSES || (record.keyword === "union" && accesses > 0)) {
    let size = wordSize(record);
    while (record.size % size !== 0) size /= 2;
    const words = arrayOf(integerOfSize(size, false), record.size / size);
    plan = { words, accesses: accessCount(words) };
  }
  plans.set(record, plan);
  return plan;
}

/** How many accesses are emitted for the type, where a loop's body counts once. */
function accessCount(type: CType): number {
  if (type.size === 0) return 0;
  if (type.kind === "record") return planOf(type).accesses;
  if (type.kind !== "array") return componentCount(type);
  const each = accessCount(type.element);
  const all = each * (type.length ?? 0);
  return all > MAX_UNROLLED_ACCESSES ? each : all;
}

export function needsLoop(element: CType, count: number): boolean {
  return accessCount(element) * count > MAX_UNROLLED_ACCESSES;
}

function visitInLoop(e: Emitter, array: ArrayType, addresses: Address[], visit: Visitor): void {
  const before = e.builder.block;
  const body = e.newBlock();
  e.fallInto(body);
  const index = e.builder.phi("i64", [zero("i64")], [before]);
  const elements = addresses.map((address) => indexBy(e, address, index, array.element.size));
  visitScalars(e, array.element, elements, visit);
  const next = e.pure("add", "i64", [index, intConst("i64", 1)], true);
  index.args.push(next);
  index.from.push(e.builder.block);
  const after = e.newBlock();
  e.branch(e.pure("slt", "i1", [next, intConst("i64", array.length ?? 0)]), body, after);
  e.enter(after);
}

function visitScalars(e: Emitter, type: CType, addresses: Address[], visit: Visitor): void {
  if (accessCount(type) === 0) return;
  const visitPart = (part: CType, offset: number): void => {
    const moved = addresses.map((address) => offsetBy(address, offset));
    visitScalars(e, part, moved, visit);
  };
  if (type.kind === "record") {
    const { words } = planOf(type);
    if (words) visitPart(words, 0);
    else for (const field of fieldsOf(type)) visitPart(field.declared.type, field.offset);
  } else if (type.kind === "array" && needsLoop(type.element, type.length ?? 0)) {
    visitInLoop(e, type, addresses, visit);
  } else if (type.kind === "array" || type.kind === "vector") {
    for (let i = 0; i < (type.length ?? 0); i++) visitPart(type.element, i * type.element.size);
  } else {
    visit(memoryType(type), addresses);
  }
}

export function copyObject(e: Emitter, type: CType, target: Address, source: Address): void {
  visitScalars(e, type, [target, source], (scalar, [to, from]) => {
    store(e, to, load(e, scalar, from));
  });
}

export function clearObject(e: Emitter, type: CType, target: Address): void {
  visitScalars(e, type, [target], (scalar, [to]) => store(e, to, zero(scalar)));
}

/** Copies an object into fresh private memory. */
export function privateCopy(e: Emitter, type: CType, source: Address): Address {
  const copy = e.allocate(type.size, type.align);
  copyObject(e, type, copy, source);
  return copy;
}
