/** NumPy's .npy format, versions 1 to 3, for arrays of numbers. */
import type { ScalarName } from "../compiler/signature.js";
import { UsageError } from "./errors.js";

export interface NpyArray {
  /** NumPy's name for the type of the elements, such as `float32`. */
  dtype: Dtype;
  shape: number[];
  /** Little-endian, in C order, at the start of a buffer of their own. */
  bytes: Uint8Array;
}

interface DtypeRow {
  code: string;
  /** An element is `count` of these: a complex number is its real and its imaginary part. */
  scalar: ScalarName;
  count: number;
}

export const DTYPES = {
  int8: { code: "i1", scalar: "char", count: 1 },
  uint8: { code: "u1", scalar: "uchar", count: 1 },
  int16: { code: "i2", scalar: "short", count: 1 },
  uint16: { code: "u2", scalar: "ushort", count: 1 },
  int32: { code: "i4", scalar: "int", count: 1 },
  uint32: { code: "u4", scalar: "uint", count: 1 },
  int64: { code: "i8", scalar: "long", count: 1 },
  uint64: { code: "u8", scalar: "ulong", count: 1 },
  float16: { code: "f2", scalar: "half", count: 1 },
  float32: { code: "f4", scalar: "float", count: 1 },
  float64: { code: "f8", scalar: "double", count: 1 },
  bool: { code: "b1", scalar: "uchar", count: 1 },
  complex64: { code: "c8", scalar: "float", count: 2 },
  complex128: { code: "c16", scalar: "double", count: 2 },
} as const satisfies Record<string, DtypeRow>;

export type Dtype = keyof typeof DTYPES;

const MAGIC = Buffer.from("\x93NUMPY", "latin1");
const HEADER_ALIGNMENT = 64;
const MAX_HEADER_BYTES = 1 << 16;

function findDtype(test: (row: DtypeRow) => boolean): Dtype | undefined {
  return (Object.keys(DTYPES) as Dtype[]).find((dtype) => test(DTYPES[dtype]));
}

export function dtypeOf(scalar: ScalarName): Dtype {
  return findDtype((row) => row.scalar === scalar) as Dtype;
}

export function itemBytes(dtype: Dtype): number {
  return Number(DTYPES[dtype].code.slice(1));
}

export function elementCount(shape: number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/** `name` is for messages. */
export function decodeNpy(file: Buffer, name: string): NpyArray {
  const { text, dataStart } = splitHeader(file, name);
  const { dtype, shape, isBigEndian, isFortranOrder } = parseHeader(text, name);
  const expected = elementCount(shape) * itemBytes(dtype);
  const found = file.length - dataStart;
  if (found !== expected) {
    const fault = found < expected ? "is cut short" : "has data after its array";
    const array = `${dtype} of shape (${shape.join(", ")})`;
    throw new UsageError(`${name} ${fault}: ${array} takes ${expected} bytes, not ${found}`);
  }

  const data = file.subarray(dataStart);
  const bytes = isFortranOrder ? toCOrder(data, shape, itemBytes(dtype)) : new Uint8Array(data);
  if (isBigEndian) swapBytes(Buffer.from(bytes.buffer), itemBytes(dtype) / DTYPES[dtype].count);
  return { dtype, shape, bytes };
}

function splitHeader(file: Buffer, name: string): { text: string; dataStart: number } {
  const start = file.subarray(0, MAGIC.length);
  if (!start.equals(MAGIC.subarray(0, start.length))) {
    throw new UsageError(`${name} is not a .npy file, such as numpy.save writes`);
  }
  const cutShort = new UsageError(`${name} is cut short: it ends inside its header`);
  const lengthStart = MAGIC.length + 2;
  if (file.length < lengthStart + 4) throw cutShort;

  const version = file[MAGIC.length];
  if (version < 1 || version > 3) {
    throw new UsageError(`${name} has .npy version ${version}, and only 1 to 3 can be read`);
  }
  const lengthBytes = version === 1 ? 2 : 4;
  const length = file.readUIntLE(lengthStart, lengthBytes);
  const textStart = lengthStart + lengthBytes;
  if (textStart + length > file.length) throw cutShort;
  if (length > MAX_HEADER_BYTES) {
    throw new UsageError(`${name} has a header of over ${MAX_HEADER_BYTES} bytes`);
  }
  const dataStart = textStart + length;
  return { text: file.toString("utf8", textStart, dataStart), dataStart };
}

interface Header {
  dtype: Dtype;
  shape: number[];
  isBigEndian: boolean;
  isFortranOrder: boolean;
}

/** The header is a Python dictionary: `{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }`. */
function parseHeader(text: string, name: string): Header {
  const entry = (key: string, pattern: string): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${pattern}`).exec(text)?.[1];

  if (entry("descr", "(\\[)")) {
    throw new UsageError(`${name} holds records; save their bytes with array.view(numpy.uint8)`);
  }
  const descr = entry("descr", "['\"]([!-&(-~]+?)['\"]");
  const order = entry("fortran_order", "(True|False)");
  const lengths = entry("shape", "\\(([\\d\\s,L]*)\\)");
  if (descr === undefined || order === undefined || lengths === undefined) {
    throw new UsageError(`${name} has a damaged header`);
  }
  const dtype = findDtype((row) => row.code === descr.replace(/^[<>|=]/, ""));
  if (!dtype) throw new UsageError(`${name} holds '${descr}', which is no type of OpenCL's`);
  const shape = (lengths.match(/\d+/g) ?? []).map(Number);
  return { dtype, shape, isBigEndian: descr.startsWith(">"), isFortranOrder: order === "True" };
}

/** In Fortran order the first index changes fastest; in C order the last does. */
function toCOrder(data: Uint8Array, shape: number[], itemSize: number): Uint8Array {
  const strides = shape.map((_, axis) => itemSize * elementCount(shape.slice(0, axis)));
  const index = shape.map(() => 0);
  const result = new Uint8Array(data.length);
  let source = 0;
  for (let target = 0; target < result.length; target += itemSize) {
    for (let byte = 0; byte < itemSize; byte++) result[target + byte] = data[source + byte];
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      source += strides[axis];
      if (++index[axis] < shape[axis]) break;
      source -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
  return result;
}

function swapBytes(bytes: Buffer, scalarBytes: number): void {
  if (scalarBytes === 2) bytes.swap16();
  if (scalarBytes === 4) bytes.swap32();
  if (scalarBytes === 8) bytes.swap64();
}

/** Gives the file in parts, so that a large array is not copied. */
export function encodeNpy({ dtype, shape, bytes }: NpyArray): Uint8Array[] {
  const descr = `${itemBytes(dtype) === 1 ? "|" : "<"}${DTYPES[dtype].code}`;
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;

  const prefix = Buffer.concat([MAGIC, Buffer.from([1, 0, 0, 0])]);
  const end = Math.ceil((prefix.length + text.length + 1) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT;
  const header = Buffer.from(`${text.padEnd(end - prefix.length - 1)}\n`);
  prefix.writeUInt16LE(header.length, MAGIC.length + 2);
  return [prefix, header, bytes];
}
