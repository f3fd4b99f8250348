/** Turns JavaScript values into the bytes of OpenCL C values, refusing any that would change. */
import { halfBits, halfValue } from "../compiler/ir/half.js";
import type { DataType, Field, ScalarName } from "../compiler/signature.js";
import { CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, ClError } from "../driver/index.js";
import {
  allocateArray,
  arrayTypeOf,
  bytesOf,
  holdSameElements,
  SCALAR_ARRAYS,
  scalarsWithin,
} from "./arrays.js";
import { describe, isRecord, withArticle } from "./checks.js";
import { type Composite, isComposite, namedFields } from "./layouts.js";
import { SCALAR_ACCESS } from "./scalars.js";

type Sequence = Extract<DataType, { kind: "vector" | "array" }>;
type Fields = Record<string, unknown>;

/** `what` names the value in messages. */
export function encodeValue(type: DataType, value: unknown, what: string): Uint8Array {
  if (type.kind === "scalar") return encodeScalar(type, value, what);
  // Another vendor's driver may know a type by name only. It checks the size itself.
  const known = type.size > 0 ? type : { ...type, size: rawBytes(value)?.length ?? 0 };
  const bytes = allocateArray(Uint8Array, known.size);
  new Encoder(bytes).value(0, known, value, what);
  return bytes;
}

const scalarBytes = new Uint8Array(8);
let scalarEncoder: Encoder | undefined;

/** A view moves a new array out of the engine's heap, which took a fifth of a small launch. */
function encodeScalar(type: DataType, value: unknown, what: string): Uint8Array {
  scalarEncoder ??= new Encoder(scalarBytes);
  scalarBytes.fill(0);
  scalarEncoder.value(0, type, value, what);
  return scalarBytes.slice(0, type.size);
}

/** In memory a `half` is its bits. An argument of that type, or a vector of it, takes numbers. */
export function encodeArgument(type: DataType, value: unknown, what: string): Uint8Array {
  if (!("scalar" in type) || type.scalar !== "half") return encodeValue(type, value, what);
  if (type.kind === "scalar") return encodeValue(type, toHalfBits(value, what), what);
  if (!Array.isArray(value)) return encodeValue(type, value, what);
  const bits = value.map((item, index) => toHalfBits(item, `element ${index} of ${what}`));
  return encodeValue(type, bits, what);
}

function toHalfBits(value: unknown, what: string): number {
  if (typeof value !== "number") throw wrongArgument(what, "a number", value);
  const bits = halfBits(value);
  if (Number.isFinite(value) && !Number.isFinite(halfValue(bits))) {
    throw wrongArgument(what, "within the range of a half", value);
  }
  return bits;
}

export function encodeList(element: DataType, items: unknown[], what: string): Uint8Array {
  const { length } = items;
  return encodeValue({ kind: "array", element, length, size: length * element.size }, items, what);
}

export function wrongArgument(what: string, expected: string, value: unknown): ClError {
  return new ClError(CL_INVALID_ARG_VALUE, `${what} must be ${expected}, not ${describe(value)}`);
}

export function rawBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return bytesOf(value);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

export function scalarType(scalar: ScalarName): DataType {
  return { kind: "scalar", scalar, size: SCALAR_ARRAYS[scalar].BYTES_PER_ELEMENT };
}

export function elementOf(type: Sequence): DataType {
  if (type.kind === "array") return type.element;
  const { scalar, isSignless } = type;
  const component = scalarType(scalar);
  return isSignless ? { kind: "scalar", scalar, size: component.size, isSignless } : component;
}

/** No other opaque type has one byte. */
export function isBool(type: DataType): boolean {
  return type.kind === "opaque" && type.size === 1;
}

/** A signless integer takes whatever either sign can hold. */
function scalarFor(type: DataType, value: unknown): ScalarName {
  const choices = scalarsWithin(type);
  const isNegative = (typeof value === "number" || typeof value === "bigint") && value < 0;
  return choices[isNegative ? 0 : choices.length - 1];
}

class Encoder {
  private readonly view: DataView;

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer);
  }

  value(at: number, type: DataType, value: unknown, what: string): void {
    switch (type.kind) {
      case "scalar":
        if (type.scalar === "float" || type.scalar === "double") {
          this.float(at, type.scalar, value, what);
        } else {
          this.integer(at, scalarFor(type, value), value, what);
        }
        break;
      case "vector":
      case "array":
        this.sequence(at, type, value, what);
        break;
      case "struct":
      case "union":
        if (isRecord(value)) this.record(at, type, value, what);
        else this.raw(at, type, value, what, "an object with its fields, or its bytes");
        break;
      case "opaque":
        if (!isBool(type)) {
          this.raw(at, type, value, what, "its bytes, in a typed array or an ArrayBuffer");
        } else if (typeof value === "boolean") {
          this.bytes[at] = Number(value);
        } else {
          this.raw(at, type, value, what, "a boolean, or its byte");
        }
        break;
    }
  }

  private raw(at: number, type: DataType, value: unknown, what: string, expected: string): void {
    const bytes = rawBytes(value);
    if (!bytes) throw wrongArgument(what, expected, value);
    if (bytes.length !== type.size) {
      const reason = `${what} takes ${type.size} bytes, not ${bytes.length}`;
      throw new ClError(CL_INVALID_ARG_SIZE, reason);
    }
    this.bytes.set(bytes, at);
  }

  private float(at: number, scalar: ScalarName, value: unknown, what: string): void {
    if (typeof value !== "number") throw wrongArgument(what, "a number", value);
    const { get, set } = SCALAR_ACCESS[scalar];
    // Another field of a union may have written this NaN, with bits that a number does not keep.
    if (Number.isNaN(value) && Number.isNaN(get(this.view, at))) return;
    set(this.view, at, value);
    if (Number.isFinite(value) && !Number.isFinite(get(this.view, at))) {
      throw wrongArgument(what, "within the range of a float", value);
    }
  }

  private integer(at: number, scalar: ScalarName, value: unknown, what: string): void {
    if (typeof value === "bigint" || (typeof value === "number" && Number.isSafeInteger(value))) {
      const { get, set } = SCALAR_ACCESS[scalar];
      set(this.view, at, value);
      const stored = get(this.view, at);
      if (stored === value || BigInt(stored) === BigInt(value)) return;
    }
    throw wrongArgument(what, describeIntegers(scalar), value);
  }

  private sequence(at: number, type: Sequence, value: unknown, what: string): void {
    const element = elementOf(type);
    const arrayType = element.kind === "scalar" ? SCALAR_ARRAYS[element.scalar] : undefined;
    const isList =
      Array.isArray(value) || (arrayType && holdSameElements(arrayTypeOf(value), arrayType));
    if (!isList) {
      const list = arrayType ? `an array or ${withArticle(arrayType.name)}` : "an array";
      throw wrongArgument(what, `${list} of ${type.length}`, value);
    }
    const items = value as ArrayLike<unknown>;
    if (items.length !== type.length) {
      const reason = `${what} must have ${type.length} elements, not ${items.length}`;
      throw new ClError(CL_INVALID_ARG_SIZE, reason);
    }
    for (let index = 0; index < items.length; index++) {
      this.value(at + index * element.size, element, items[index], `element ${index} of ${what}`);
    }
  }

  private record(at: number, type: Composite, value: Fields, what: string): void {
    const names = fieldNames(type);
    const unknown = Object.keys(value).find((name) => !names.has(name));
    if (unknown !== undefined) throw wrongFields(type, `${what} has no field '${unknown}'`);
    this.members(at, type, value, what);
  }

  /** `value` may have more: an anonymous member's fields stand among those of its owner. */
  private members(at: number, type: Composite, value: Fields, what: string): void {
    if (type.kind === "union") {
      this.union(at, type, value, what);
      return;
    }
    for (const field of type.fields) {
      if (field.name !== "" && field.type.size > 0 && !Object.hasOwn(value, field.name)) {
        throw wrongFields(type, `${what} lacks its field '${field.name}'`);
      }
      this.member(at, field, value, what);
    }
  }

  private member(at: number, { name, offset, type }: Field, value: Fields, what: string): void {
    if (type.size === 0) return;
    if (name === "" && isComposite(type)) this.members(at + offset, type, value, what);
    else this.value(at + offset, type, value[name], `field '${name}' of ${what}`);
  }

  /** Several fields must mean the same bytes, as those of a union that was read do. */
  private union(at: number, type: Composite, value: Fields, what: string): void {
    const refusal = (): ClError =>
      wrongFields(type, `${what} is a union, and takes one field, or several that agree`);
    const given = type.fields.filter((field) => isGiven(field, value));
    if (given.length === 0) throw refusal();
    for (const field of given) this.member(at, field, value, what);
    if (given.length === 1) return;

    const written = this.bytes.slice(at, at + type.size);
    for (const field of given) {
      this.member(at, field, value, what);
      if (written.some((byte, index) => byte !== this.bytes[at + index])) throw refusal();
    }
  }
}

function isGiven({ name, type }: Field, value: Fields): boolean {
  const names = name === "" && isComposite(type) ? [...fieldNames(type)] : [name];
  return names.some((member) => Object.hasOwn(value, member));
}

const namesByType = new WeakMap<Composite, Set<string>>();

function fieldNames(type: Composite): Set<string> {
  let names = namesByType.get(type);
  if (!names) {
    names = new Set(namedFields(type).map((field) => field.name));
    namesByType.set(type, names);
  }
  return names;
}

function wrongFields(type: Composite, fault: string): ClError {
  const names = [...fieldNames(type)].join(", ");
  return new ClError(CL_INVALID_ARG_VALUE, `${fault}; its fields are ${names}`);
}

function describeIntegers(scalar: ScalarName): string {
  const bits = BigInt(8 * SCALAR_ARRAYS[scalar].BYTES_PER_ELEMENT);
  const min = SCALAR_ARRAYS[scalar].name.includes("Uint") ? 0n : -(1n << (bits - 1n));
  const range = `an integer from ${min} to ${min + (1n << bits) - 1n}`;
  if (scalar === "half") return `the bits of a half, ${range}`;
  return bits === 64n ? `${range} (a bigint beyond 2^53)` : range;
}
