/** JavaScript's typed arrays, and the OpenCL C types that they hold. */
import type { DataType, ScalarName } from "../compiler/signature.js";
import { CL_OUT_OF_HOST_MEMORY, ClError } from "../driver/index.js";

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** A typed array's constructor, such as `Float32Array`. */
export interface ArrayType<Data extends TypedArray = TypedArray> {
  new (length: number): TypedArray;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): TypedArray;
  readonly prototype: Data;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

/** A `half` travels as its bits. */
export const SCALAR_ARRAYS: Record<ScalarName, ArrayType> = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  long: BigInt64Array,
  ulong: BigUint64Array,
  float: Float32Array,
  double: Float64Array,
  half: Uint16Array,
};

const ARRAY_TYPES = new Map(
  [...Object.values(SCALAR_ARRAYS), Uint8ClampedArray].map((type) => [type.name, type]),
);

/** Goes by name, so that it serves subclasses, such as Node's `Buffer`, and other realms. */
export function arrayTypeOf(value: unknown): ArrayType | undefined {
  if (!ArrayBuffer.isView(value)) return undefined;
  return ARRAY_TYPES.get((value as TypedArray)[Symbol.toStringTag]);
}

export function isArrayType(value: unknown): value is ArrayType {
  return typeof value === "function" && ARRAY_TYPES.has(value.name);
}

export function scalarOf(type: ArrayType): ScalarName {
  const scalars = Object.keys(SCALAR_ARRAYS) as ScalarName[];
  return scalars.find((scalar) => SCALAR_ARRAYS[scalar].name === type.name) ?? "uchar";
}

export function holdSameElements(first: ArrayType | undefined, second: ArrayType): boolean {
  return first === second || (first !== undefined && scalarOf(first) === scalarOf(second));
}

/** The one scalar type that makes up a type. A struct has none. */
export function scalarWithin(type: DataType): ScalarName | undefined {
  if (type.kind === "array") return scalarWithin(type.element);
  return type.kind === "scalar" || type.kind === "vector" ? type.scalar : undefined;
}

/** The same, and then the unsigned type that a signless one also stands for. */
export function scalarsWithin(type: DataType): ScalarName[] {
  if (type.kind === "array") return scalarsWithin(type.element);
  if (type.kind !== "scalar" && type.kind !== "vector") return [];
  return type.isSignless ? [type.scalar, `u${type.scalar}` as ScalarName] : [type.scalar];
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function viewAs<Data extends TypedArray>(type: ArrayType<Data>, bytes: Uint8Array): Data {
  const length = bytes.length / type.BYTES_PER_ELEMENT;
  return new type(bytes.buffer as ArrayBuffer, bytes.byteOffset, length) as Data;
}

export function allocateArray<Data extends TypedArray>(
  type: ArrayType<Data>,
  length: number,
): Data {
  try {
    return new type(length) as Data;
  } catch {
    throw new ClError(CL_OUT_OF_HOST_MEMORY, `cannot allocate a ${type.name} of ${length}`);
  }
}
