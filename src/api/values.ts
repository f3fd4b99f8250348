/** Turns JavaScript values into the bytes of OpenCL C values, refusing any that would change. */
import type { DataType, ScalarName } from "../compiler/signature.js";
import { CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, ClError } from "../driver/index.js";
import { arrayTypeOf, bytesOf, holdSameElements, SCALAR_ARRAYS } from "./arrays.js";
import { describe, isRecord, withArticle } from "./checks.js";

type Composite = Extract<DataType, { kind: "struct" | "union" }>;
type Sequence = Extract<DataType, { kind: "vector" | "array" }>;

/** `what` names the value in messages. */
export function encodeValue(type: DataType, value: unknown, what: string): Uint8Array {
  // Another vendor's driver may know a type by name only. It checks the size itself.
  const size = type.size || (rawBytes(value)?.length ?? 0);
  const bytes = new Uint8Array(size);
  writeValue(bytes, type, value, what);
  return bytes;
}

export function wrongArgument(what: string, expected: string, value: unknown): ClError {
  return new ClError(CL_INVALID_ARG_VALUE, `${what} must be ${expected}, not ${describe(value)}`);
}

export function rawBytes(value: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(value)) return bytesOf(value);
  return value instanceof ArrayBuffer ? new Uint8Array(value) : undefined;
}

function writeValue(target: Uint8Array, type: DataType, value: unknown, what: string): void {
  switch (type.kind) {
    case "scalar":
      writeScalar(target, type.scalar, value, what);
      break;
    case "vector":
    case "array":
      writeSequence(target, type, value, what);
      break;
    case "struct":
    case "union":
      if (isRecord(value)) writeFields(target, type, value, what);
      else writeBytes(target, value, what, "an object with its fields, or its bytes");
      break;
    case "opaque":
      writeBytes(target, value, what, "its bytes, in a typed array or an ArrayBuffer");
      break;
  }
}

function writeBytes(target: Uint8Array, value: unknown, what: string, expected: string): void {
  const bytes = rawBytes(value);
  if (!bytes) throw wrongArgument(what, expected, value);
  if (bytes.length !== target.length) {
    const reason = `${what} takes ${target.length} bytes, not ${bytes.length}`;
    throw new ClError(CL_INVALID_ARG_SIZE, reason);
  }
  target.set(bytes);
}

function writeScalar(target: Uint8Array, scalar: ScalarName, value: unknown, what: string): void {
  const cell = new SCALAR_ARRAYS[scalar](target.buffer as ArrayBuffer, target.byteOffset, 1);
  if (scalar === "float" || scalar === "double") {
    if (typeof value !== "number") throw wrongArgument(what, "a number", value);
    cell[0] = value;
    if (Number.isFinite(value) && !Number.isFinite(cell[0])) {
      throw wrongArgument(what, "within the range of a float", value);
    }
    return;
  }

  if (typeof value === "bigint" || Number.isSafeInteger(value)) {
    const integer = BigInt(value as number | bigint);
    cell[0] = cell.BYTES_PER_ELEMENT === 8 ? integer : Number(integer);
    if (BigInt(cell[0]) === integer) return;
  }
  throw wrongArgument(what, describeIntegers(scalar), value);
}

function describeIntegers(scalar: ScalarName): string {
  const bits = BigInt(8 * SCALAR_ARRAYS[scalar].BYTES_PER_ELEMENT);
  const min = SCALAR_ARRAYS[scalar].name.includes("Uint") ? 0n : -(1n << (bits - 1n));
  const range = `an integer from ${min} to ${min + (1n << bits) - 1n}`;
  if (scalar === "half") return `the bits of a half, ${range}`;
  return bits === 64n ? `${range} (a bigint beyond 2^53)` : range;
}

function writeSequence(target: Uint8Array, type: Sequence, value: unknown, what: string): void {
  const element = type.kind === "array" ? type.element : scalarType(type.scalar);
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
    const place = target.subarray(index * element.size, (index + 1) * element.size);
    writeValue(place, element, items[index], `element ${index} of ${what}`);
  }
}

export function scalarType(scalar: ScalarName): DataType {
  return { kind: "scalar", scalar, size: SCALAR_ARRAYS[scalar].BYTES_PER_ELEMENT };
}

function writeFields(
  target: Uint8Array,
  type: Composite,
  value: Record<string, unknown>,
  what: string,
): void {
  const names = type.fields.map((field) => field.name);
  const given = Object.keys(value);
  const refuse = (fault: string): ClError =>
    new ClError(CL_INVALID_ARG_VALUE, `${what} ${fault}; its fields are ${names.join(", ")}`);

  const unknown = given.find((name) => !names.includes(name));
  if (unknown !== undefined) throw refuse(`has no field '${unknown}'`);
  if (type.kind === "union" && given.length !== 1) throw refuse("is a union, and takes one field");
  for (const field of type.fields) {
    if (!given.includes(field.name)) {
      if (type.kind === "union") continue;
      throw refuse(`lacks its field '${field.name}'`);
    }
    // A field of a packed struct may be misaligned, so it is encoded apart and copied in.
    const bytes = encodeValue(field.type, value[field.name], `field '${field.name}' of ${what}`);
    target.set(bytes, field.offset);
  }
}
