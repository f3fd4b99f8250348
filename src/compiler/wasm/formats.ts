/**
 * How values lie in WebAssembly's types, and the operations that scalars and vectors have in common.
 *
 * A wide value is a list of parts, each a `v128`. Integers of fewer than 32 bits take 32, with
 * zeros above them. A scalar condition is 0 or 1; a lane of a mask is all zeros or all ones.
 */
import { floatConst } from "../ir/constants.js";
import { bitWidth, isFloat, type Type } from "../ir/types.js";
import { constant, type Expr, expr } from "./code.js";
import type { ValueType } from "./opcodes.js";

type Element = Exclude<ValueType, "v128">;
type Shift = "shl" | "shr_s" | "shr_u";

export function range(count: number): number[] {
  const numbers: number[] = [];
  for (let number = 0; number < count; number++) numbers.push(number);
  return numbers;
}

export class Format {
  readonly name: string;
  readonly type: ValueType;
  readonly bits: number;
  readonly lanes: number;

  constructor(
    readonly element: Element,
    readonly isVector: boolean,
  ) {
    this.bits = bitWidth(element);
    this.lanes = isVector ? 128 / this.bits : 1;
    this.name = isVector ? `${element}x${this.lanes}` : element;
    this.type = isVector ? "v128" : element;
  }

  get scalar(): Format {
    return formatOf(this.element, false);
  }

  op(name: string, ...args: Expr[]): Expr {
    return expr(`${this.name}.${name}`, args);
  }

  /** Each lane gets the bits that `bitsOf` gives for it. */
  constants(bitsOf: (lane: number) => bigint): Expr {
    let all = 0n;
    for (let lane = this.lanes - 1; lane >= 0; lane--) {
      all = (all << BigInt(this.bits)) | BigInt.asUintN(this.bits, bitsOf(lane));
    }
    return constant(this.type, all);
  }

  /** The same number in every lane. A `bigint` gives the bits. */
  of(value: number | bigint): Expr {
    const isBits = typeof value === "bigint" || !isFloat(this.element);
    const bits = isBits ? BigInt(value) : floatConst(this.element, value).bits;
    return this.constants(() => bits);
  }

  bitwise(name: "and" | "or" | "xor", a: Expr, b: Expr): Expr {
    return expr(`${this.type}.${name}`, [a, b]);
  }

  /** A count that is not a number is a scalar of this format's element. */
  shift(name: Shift, value: Expr, count: number | Expr): Expr {
    if (typeof count === "number") {
      return count === 0 ? value : this.op(name, value, (this.isVector ? I32 : this).of(count));
    }
    return this.op(name, value, this === I64X2 ? I32.op("wrap_i64", count) : count);
  }

  /** For a vector, a mask with lanes as wide as this format's. */
  compare(name: string, a: Expr, b: Expr): Expr {
    if (this !== I64X2 || !name.endsWith("_u")) return this.op(name, a, b);
    const flip = (value: Expr): Expr => this.bitwise("xor", value, this.of(1n << 63n));
    return this.op(name.replace("_u", "_s"), flip(a), flip(b));
  }

  select(condition: Expr, ifTrue: Expr, ifFalse: Expr): Expr {
    if (!this.isVector) return expr("select", [ifTrue, ifFalse, condition], {}, this.type);
    if (ifFalse.immediates.bits === 0n) return this.bitwise("and", ifTrue, condition);
    if (ifTrue.immediates.bits === 0n) return expr("v128.andnot", [ifFalse, condition]);
    return expr("v128.bitselect", [ifTrue, ifFalse, condition]);
  }

  extract(vector: Expr, lane: number): Expr {
    const { bits } = vector.immediates;
    if (bits !== undefined) return this.scalar.of(bits >> BigInt(lane * this.bits));
    return expr(`${this.name}.extract_lane`, [vector], { indices: [lane] });
  }

  /** A scalar for each lane of all the parts. */
  takeApart(parts: Expr[]): Expr[] {
    if (!this.isVector) return parts;
    return parts.flatMap((part) => range(this.lanes).map((lane) => this.extract(part, lane)));
  }

  /** The parts that hold these scalars. */
  assemble(scalars: Expr[]): Expr[] {
    if (!this.isVector) return scalars;
    return chunks(scalars, this.lanes).map(([first, ...others]) =>
      others.reduce(
        (vector, scalar, index) =>
          expr(`${this.name}.replace_lane`, [vector, scalar], { indices: [index + 1] }),
        this.op("splat", first),
      ),
    );
  }

  /** For what has no vector instruction. */
  eachLane(vectors: Expr[], compute: (scalars: Expr[]) => Expr): Expr {
    const scalars = range(this.lanes).map((lane) =>
      compute(vectors.map((vector) => this.extract(vector, lane))),
    );
    return this.assemble(scalars)[0];
  }
}

export const I32 = new Format("i32", false);
export const I64 = new Format("i64", false);
export const F32 = new Format("f32", false);
export const F64 = new Format("f64", false);
export const I32X4 = new Format("i32", true);
export const I64X2 = new Format("i64", true);
export const F32X4 = new Format("f32", true);
export const F64X2 = new Format("f64", true);

export function formatOf(type: Type, wide: boolean): Format {
  if (type === "f32") return wide ? F32X4 : F32;
  if (type === "f64") return wide ? F64X2 : F64;
  if (bitWidth(type) === 64) return wide ? I64X2 : I64;
  return wide ? I32X4 : I32;
}

export function chunks<T>(items: T[], size: number): T[][] {
  return range(Math.ceil(items.length / size)).map((index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Four 32-bit words: 0 to 3 are those of `a`, and 4 to 7 those of `b`. */
export function shuffle(a: Expr, b: Expr, words: number[]): Expr {
  const indices = words.flatMap((word) => [4 * word, 4 * word + 1, 4 * word + 2, 4 * word + 3]);
  return expr("i8x16.shuffle", [a, b], { indices });
}

export const LOW_HALVES = [0, 1, 4, 5];
export const HIGH_HALVES = [2, 3, 6, 7];
export const EVEN_WORDS = [0, 2, 4, 6];
export const ODD_WORDS = [1, 3, 5, 7];
export const LOW_INTERLEAVED = [0, 4, 1, 5];
export const HIGH_INTERLEAVED = [2, 6, 3, 7];

/** One part from each two. */
export function joinPairs(parts: Expr[], words: number[]): Expr[] {
  return chunks(parts, 2).map(([a, b]) => shuffle(a, b, words));
}

/** Two parts from each one, by an instruction of `F64X2` that reads the low half of its operand. */
export function toDoubles(name: string, parts: Expr[]): Expr[] {
  const halves = parts.flatMap((part) => [part, shuffle(part, part, [2, 3, 2, 3])]);
  return halves.map((half) => F64X2.op(name, half));
}

/** A mask for parts with lanes of 64 bits. */
export function widenMask(mask: Expr[]): Expr[] {
  return mask.flatMap((part) => [
    shuffle(part, part, [0, 0, 1, 1]),
    shuffle(part, part, [2, 2, 3, 3]),
  ]);
}

/** Whether any lane of a mask is on, or all are. */
export function testMask(test: "any" | "all", mask: Expr[]): Expr {
  const joined = mask.reduce((a, b) => I32X4.bitwise(test === "any" ? "or" : "and", a, b));
  if (test === "any") return expr("v128.any_true", [joined]);
  return I32.op("eq", I32X4.op("bitmask", joined), I32.of(0b1111));
}
