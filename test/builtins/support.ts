import { expect } from "vitest";
import { Random } from "../generated/random.js";
import { runKernel } from "../support/run-kernel.js";

/** Integers are bigints, and floating-point values are numbers. */
export type Scalar = bigint | number;

const arrayTypes = {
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
};

export type TypeName = keyof typeof arrayTypes;

export const allTypes = Object.keys(arrayTypes) as TypeName[];
export const floatTypes: TypeName[] = ["float", "double"];
export const integerTypes = allTypes.filter((type) => !floatTypes.includes(type));

export const isFloat = (type: TypeName) => floatTypes.includes(type);
export const bitsOf = (type: TypeName) => arrayTypes[type].BYTES_PER_ELEMENT * 8;
export const vectorOf = (type: TypeName, length: number) => (length === 1 ? type : type + length);

export function integerOf(bits: number, unsigned: boolean) {
  return integerTypes.filter((type) => bitsOf(type) === bits)[Number(unsigned)];
}

export function rangeOf(type: TypeName) {
  const size = 1n << BigInt(bitsOf(type));
  return type.startsWith("u") ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
}

export function wrap(type: TypeName, value: bigint) {
  return (type.startsWith("u") ? BigInt.asUintN : BigInt.asIntN)(bitsOf(type), value);
}

export function saturate(type: TypeName, value: bigint) {
  const [least, most] = rangeOf(type);
  return value < least ? least : value > most ? most : value;
}

export function toArray(type: TypeName, values: Scalar[]) {
  return arrayTypes[type].from(values, type.endsWith("long") ? BigInt : Number);
}

export function fromArray(type: TypeName, array: Iterable<Scalar>): Scalar[] {
  return Array.from(array, isFloat(type) ? Number : BigInt);
}

/** The values of a type at which code tends to go wrong. */
export function edgesOf(type: TypeName): Scalar[] {
  if (!isFloat(type)) {
    const [least, most] = rangeOf(type);
    return [0n, 1n, 2n, -1n, least, least + 1n, most, most / 2n + 1n].map((x) => wrap(type, x));
  }
  const extremes =
    type === "float"
      ? [2 ** -149, 2 ** -126, 2 ** 128 - 2 ** 104]
      : [Number.MIN_VALUE, 2 ** -1022, Number.MAX_VALUE];
  return [...[0, 1, 2.5, Infinity, ...extremes].flatMap((x) => [x, -x]), Number.NaN];
}

/** Values of all magnitudes. */
export function randomValues(type: TypeName, count: number, seed = 1): Scalar[] {
  const random = new Random(seed);
  const integer = (bits: number) =>
    random.bits(random.between(1, bits)) * random.pick([1n, -1n] as const);
  const values = Array.from({ length: count }, () =>
    isFloat(type)
      ? Number(integer(53)) * 2 ** random.between(-60, 10)
      : wrap(type, integer(bitsOf(type))),
  );
  return fromArray(type, toArray(type, values));
}

/** Every combination of the types' edges, and then random tuples. */
export function casesFor(types: TypeName[]): Scalar[][] {
  const edges = types.reduce(
    (tuples: Scalar[][], type) =>
      tuples.flatMap((tuple) => edgesOf(type).map((x) => [...tuple, x])),
    [[]],
  );
  const columns = types.map((type, index) => randomValues(type, 64, index + 1));
  return [...edges, ...columns[0].map((_, row) => columns.map((column) => column[row]))];
}

export interface Operand {
  type: TypeName;
  length: number;
  values: Scalar[];
}

/** Calls a builtin once for each `length` values of its operands, and gives all the components. */
export async function apply(name: string, result: Omit<Operand, "values">, operands: Operand[]) {
  const count = operands[0].values.length / operands[0].length;
  const elements = (array: string, length: number) =>
    Array.from({ length }, (_, k) => `${array}[i * ${length} + ${k}]`);
  const params = operands.map(({ type }, index) => `global ${type} *in${index}`);
  const args = operands.map(
    ({ type, length }, index) => `(${vectorOf(type, length)})(${elements(`in${index}`, length)})`,
  );
  const stores = elements("out", result.length).map(
    (element, k) => `${element} = r${result.length === 1 ? "" : `.s${k.toString(16)}`};`,
  );
  const source = `kernel void test(global ${result.type} *out, ${params}) {
    size_t i = get_global_id(0);
    ${vectorOf(result.type, result.length)} r = ${name}(${args});
    ${stores.join(" ")}
  }`;
  const out = new arrayTypes[result.type](count * result.length);
  await runKernel(source, count, [
    out,
    ...operands.map(({ type, values }) => toArray(type, values)),
  ]);
  return fromArray(result.type, out);
}

export interface Check {
  result: TypeName;
  params: TypeName[];
  /** Gives `undefined` where the specification leaves the result open. */
  reference: (...args: never[]) => Scalar | undefined;
  cases?: Scalar[][];
  length?: number;
}

/** Compares a builtin that works on each component with its reference, bit for bit. */
export async function check(name: string, { result, params, reference, ...rest }: Check) {
  const { length = 1, cases = casesFor(params) } = rest;
  const defined = cases.filter((args) => reference(...args) !== undefined);
  const used = defined.slice(0, defined.length - (defined.length % length));
  expect(used.length).toBeGreaterThan(0);
  const operands = params.map((type, at) => ({ type, length, values: used.map((row) => row[at]) }));
  const got = await apply(name, { type: result, length }, operands);
  const wrong = used
    .map((args, row) => ({ args, got: got[row], expected: reference(...args) }))
    .filter((row) => !Object.is(row.got, row.expected));
  expect(wrong.slice(0, 3), `${name}(${params})`).toEqual([]);
}
