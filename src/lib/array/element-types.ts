/** The types of elements, as JavaScript and OpenCL C know them. */
import type { ArrayType, Context, TypedArray } from "../../index.js";
import { checkBigInteger, invalid, refusal } from "../checks.js";

/** What JavaScript calls one element. */
export type Scalar<Data extends TypedArray> = Data extends BigInt64Array | BigUint64Array
  ? bigint
  : number;

export interface ElementType {
  array: ArrayType;
  /** In OpenCL C. */
  name: string;
  kind: "signed" | "unsigned" | "float";
  bits: number;
}

function row(array: ArrayType, name: string, kind: ElementType["kind"]): ElementType {
  return { array, name, kind, bits: 8 * array.BYTES_PER_ELEMENT };
}

export const TYPES = {
  char: row(Int8Array, "char", "signed"),
  uchar: row(Uint8Array, "uchar", "unsigned"),
  short: row(Int16Array, "short", "signed"),
  ushort: row(Uint16Array, "ushort", "unsigned"),
  int: row(Int32Array, "int", "signed"),
  uint: row(Uint32Array, "uint", "unsigned"),
  long: row(BigInt64Array, "long", "signed"),
  ulong: row(BigUint64Array, "ulong", "unsigned"),
  float: row(Float32Array, "float", "float"),
  double: row(Float64Array, "double", "float"),
};

/** By the name of a typed array, such as "Float32Array". */
export function findType(context: Context, arrayName: unknown): ElementType | undefined {
  if (arrayName === "Uint8ClampedArray") return TYPES.uchar;
  const type = Object.values(TYPES).find(({ array }) => array.name === arrayName);
  if (type === TYPES.double && !context.device.extensions.includes("cl_khr_fp64")) {
    throw refusal(`${context.device.name} has no doubles, so it cannot hold a Float64Array`);
  }
  return type;
}

export function checkType(context: Context, array: ArrayType): ElementType {
  const type = typeof array === "function" ? findType(context, array.name) : undefined;
  // Its conversions round and clamp, which those of this library do not.
  if (type?.array.name !== array?.name || !type) {
    throw invalid("'type'", "a typed array's constructor other than Uint8ClampedArray", array);
  }
  return type;
}

export function integerOfSize(bits: number, kind: "signed" | "unsigned"): ElementType {
  const found = Object.values(TYPES).find((type) => type.bits === bits && type.kind === kind);
  return found as ElementType;
}

export function integerRange({ bits, kind }: ElementType): [min: bigint, max: bigint] {
  const count = 1n << BigInt(bits);
  return kind === "signed" ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

/** Refuses a value that the type would change, apart from a float's rounding. */
export function checkScalar(what: string, type: ElementType, value: unknown): number | bigint {
  if (type.kind !== "float") return checkBigInteger(what, value, ...integerRange(type));
  if (typeof value !== "number") throw invalid(what, "a number", value);
  if (type === TYPES.float && Number.isFinite(value) && !Number.isFinite(Math.fround(value))) {
    throw invalid(what, "within the range of a float", value);
  }
  return value;
}
