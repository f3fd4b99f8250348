/** The IR's integer arithmetic, on a scalar or on one part of a vector. */
import type { PureOp } from "../ir/ops.js";
import { bitWidth, type Type } from "../ir/types.js";
import { constant, type Expr, expr } from "./code.js";
import {
  EVEN_WORDS,
  F64X2,
  type Format,
  formatOf,
  I32,
  I32X4,
  I64,
  I64X2,
  joinPairs,
  ODD_WORDS,
  shuffle,
  toDoubles,
} from "./formats.js";

type ShiftOp = "shl" | "lshr" | "ashr" | "rotl";
type Sign = "s" | "u";

/** Added to a whole number in a double, it leaves the number in the low bits. */
const LOW_BITS_BIAS = 1.5 * 2 ** 52;

export class Integers {
  readonly format: Format;
  private readonly bits: number;
  /** The bits of a lane that the type leaves unused. */
  private readonly spare: number;

  constructor(
    private readonly type: Type,
    wide: boolean,
  ) {
    this.format = formatOf(type, wide);
    this.bits = wide && type === "i1" ? 32 : bitWidth(type);
    this.spare = this.format.bits - this.bits;
  }

  /** Clears the unused bits. */
  wrap(value: Expr): Expr {
    const { format } = this;
    return this.spare === 0 ? value : format.bitwise("and", value, format.of(2 ** this.bits - 1));
  }

  /** Fills the unused bits as the sign says. */
  extend(sign: Sign, value: Expr): Expr {
    const { format, spare } = this;
    return sign === "u" ? value : format.shift("shr_s", format.shift("shl", value, spare), spare);
  }

  compare(name: "lt" | "le", sign: Sign, a: Expr, b: Expr): Expr {
    return this.format.compare(`${name}_${sign}`, this.extend(sign, a), this.extend(sign, b));
  }

  compute(op: PureOp, [a, b]: Expr[]): Expr {
    const { format } = this;
    const sign = op[0] as Sign;
    switch (op) {
      case "ptradd":
        return format.op("add", a, b);
      case "add":
      case "sub":
      case "mul":
        return this.wrap(format.op(op, a, b));
      case "and":
      case "or":
      case "xor":
        return format.bitwise(op, a, b);
      case "smulhi":
      case "umulhi":
        return this.multiplyHigh(sign, a, b);
      case "sdiv":
      case "udiv":
      case "srem":
      case "urem":
        return this.divide(op, a, b);
      case "smin":
      case "smax":
      case "umin":
      case "umax":
        return this.extreme(op.slice(1), sign, a, b);
      case "eq":
      case "ne":
        return format.op(op, a, b);
      case "slt":
      case "sle":
      case "ult":
      case "ule":
        return this.compare(op.slice(1) as "lt" | "le", sign, a, b);
      case "clz":
      case "ctz":
      case "popcount":
        return this.countBits(op, a);
      default:
        return format.isVector
          ? this.shiftEach(op as ShiftOp, a, b)
          : this.shift(op as ShiftOp, a, b);
    }
  }

  /** By one scalar count for all lanes. */
  shift(op: ShiftOp, value: Expr, count: Expr): Expr {
    const { format, bits } = this;
    const { scalar } = format;
    const reduce = (any: Expr): Expr =>
      this.spare === 0 ? any : scalar.bitwise("and", any, scalar.of(bits - 1));
    if (op === "lshr") return format.shift("shr_u", value, reduce(count));
    if (op === "shl") return this.wrap(format.shift("shl", value, reduce(count)));
    if (op === "ashr") {
      return this.wrap(format.shift("shr_s", this.extend("s", value), reduce(count)));
    }
    if (!format.isVector && this.spare === 0) return format.op("rotl", value, count);
    const known = count.immediates.bits;
    const back = known === undefined ? scalar.op("sub", scalar.of(0), count) : scalar.of(-known);
    return format.bitwise("or", this.shift("shl", value, count), this.shift("lshr", value, back));
  }

  /** No instruction shifts each lane by a count of its own, but a multiplication can. */
  private shiftEach(op: ShiftOp, value: Expr, counts: Expr): Expr {
    const { format, bits } = this;
    if (format === I64X2 || (op === "rotl" && bits < 32)) return this.eachLane(op, [value, counts]);
    const reduced = format.bitwise("and", counts, format.of(bits - 1));
    if (op === "shl") return this.wrap(format.op("mul", value, powersOfTwo(reduced)));
    if (op === "lshr") return shiftRight(value, reduced);
    if (op === "rotl") {
      const [low, high] = fullProducts("u", value, powersOfTwo(reduced));
      return format.bitwise("or", shuffle(low, high, EVEN_WORDS), shuffle(low, high, ODD_WORDS));
    }
    const signed = this.extend("s", value);
    const sign = format.shift("shr_s", signed, 31);
    const shifted = shiftRight(format.bitwise("xor", signed, sign), reduced);
    return this.wrap(format.bitwise("xor", shifted, sign));
  }

  private eachLane(op: PureOp, args: Expr[]): Expr {
    const scalars = new Integers(this.type, false);
    return this.format.eachLane(args, (lane) => scalars.compute(op, lane));
  }

  private extreme(name: string, sign: Sign, a: Expr, b: Expr): Expr {
    const { format } = this;
    if (format === I32X4) {
      const result = format.op(`${name}_${sign}`, this.extend(sign, a), this.extend(sign, b));
      return sign === "s" ? this.wrap(result) : result;
    }
    const isLess = this.compare("lt", sign, a, b);
    return name === "min" ? format.select(isLess, a, b) : format.select(isLess, b, a);
  }

  private countBits(op: "clz" | "ctz" | "popcount", value: Expr): Expr {
    const { format, spare } = this;
    if (op === "popcount" && format === I32X4) {
      const pairs = expr("i16x8.extadd_pairwise_i8x16_u", [expr("i8x16.popcnt", [value])]);
      return format.op("extadd_pairwise_i16x8_u", pairs);
    }
    if (format.isVector) return this.eachLane(op, [value]);
    if (op === "popcount") return format.op("popcnt", value);
    if (spare === 0) return format.op(op, value);
    if (op === "clz") return format.op("sub", format.op("clz", value), format.of(spare));
    return format.op("ctz", format.bitwise("or", value, format.of(2 ** this.bits)));
  }

  private multiplyHigh(sign: Sign, a: Expr, b: Expr): Expr {
    const { format, bits } = this;
    if (bits < 32) {
      const product = format.op("mul", this.extend(sign, a), this.extend(sign, b));
      return this.wrap(format.shift("shr_u", product, bits));
    }
    if (format === I32X4) return joinPairs(fullProducts(sign, a, b), ODD_WORDS)[0];
    if (format === I32) {
      const [x, y] = [a, b].map((factor) => I64.op(`extend_i32_${sign}`, factor));
      return I32.op("wrap_i64", I64.shift("shr_u", I64.op("mul", x, y), 32));
    }
    return format.isVector ? this.eachLane(`${sign}mulhi`, [a, b]) : multiplyHigh64(sign, a, b);
  }

  private divide(op: "sdiv" | "udiv" | "srem" | "urem", a: Expr, b: Expr): Expr {
    const { format } = this;
    if (format === I64X2) return this.eachLane(op, [a, b]);
    const sign = op[0] as Sign;
    const name = op.slice(1);
    const [dividend, divisor] = [
      this.extend(sign, a),
      this.extend(sign, this.safeDivisor(op, a, b)),
    ];
    if (!format.isVector) return this.wrap(format.op(`${name}_${sign}`, dividend, divisor));

    // A double has the bits to give the exact quotient.
    const [xs, ys] = [dividend, divisor].map((x) => toDoubles(`convert_low_i32x4_${sign}`, [x]));
    const wholes = xs.map((x, half) => F64X2.op("trunc", F64X2.op("div", x, ys[half])));
    const biased = wholes.map((whole) => F64X2.op("add", whole, F64X2.of(LOW_BITS_BIAS)));
    const [quotient] = joinPairs(biased, EVEN_WORDS);
    if (name === "div") return this.wrap(quotient);
    return this.wrap(format.op("sub", dividend, format.op("mul", quotient, divisor)));
  }

  /** 1 in place of a divisor that would trap. */
  private safeDivisor(op: PureOp, a: Expr, b: Expr): Expr {
    const { format } = this;
    const mayOverflow = op === "sdiv" && !format.isVector && this.spare === 0;
    const isSafe = ({ immediates: { bits } }: Expr): boolean =>
      bits !== undefined && bits !== 0n && BigInt.asIntN(format.bits, bits) !== -1n;
    if (format.takeApart([b]).every(isSafe)) return b;
    let traps = format.op("eq", b, format.of(0));
    if (mayOverflow) {
      const isLeast = format.op("eq", a, format.of(1n << BigInt(this.bits - 1)));
      const overflows = I32.bitwise("and", isLeast, format.op("eq", b, format.of(-1)));
      traps = I32.bitwise("or", traps, overflows);
    }
    return format.select(traps, format.of(1), b);
  }
}

/** Of 32-bit lanes, as two parts. */
function fullProducts(sign: Sign, a: Expr, b: Expr): Expr[] {
  return ["low", "high"].map((half) => I64X2.op(`extmul_${half}_i32x4_${sign}`, a, b));
}

/** For exponents below 32. Each byte looks its bit up in a table, where any other index gives 0. */
function powersOfTwo(exponents: Expr): Expr {
  const inEachByte = I32X4.op("mul", exponents, I32X4.of(0x01010101));
  const bitInByte = I32X4.bitwise("xor", inEachByte, I32X4.of(0x18100800));
  return expr("i8x16.swizzle", [constant("v128", 0x8040201008040201n), bitInByte]);
}

function shiftRight(value: Expr, counts: Expr): Expr {
  const products = fullProducts(
    "u",
    value,
    powersOfTwo(I32X4.bitwise("xor", counts, I32X4.of(31))),
  );
  const shifted = products.map((product) => I64X2.shift("shr_u", product, 31));
  return joinPairs(shifted, EVEN_WORDS)[0];
}

/** From the products of the halves (Warren, "Hacker's Delight", section 8-2). */
function multiplyHigh64(sign: Sign, a: Expr, b: Expr): Expr {
  const low = (value: Expr): Expr => I64.bitwise("and", value, I64.of(2 ** 32 - 1));
  const high = (value: Expr): Expr => I64.shift(`shr_${sign}`, value, 32);
  const multiplyAdd = (x: Expr, y: Expr, z: Expr): Expr => I64.op("add", I64.op("mul", x, y), z);
  const [aLow, aHigh, bLow, bHigh] = [low(a), high(a), low(b), high(b)];
  const first = multiplyAdd(aHigh, bLow, I64.shift("shr_u", I64.op("mul", aLow, bLow), 32));
  const second = multiplyAdd(aLow, bHigh, low(first));
  return I64.op("add", multiplyAdd(aHigh, bHigh, high(first)), high(second));
}
