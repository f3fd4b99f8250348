/**
 * Fused multiply-add from ordinary operations on pairs of doubles, after Boldo and Melquiond,
 * "Emulation of a FMA and correctly-rounded sums: proved algorithms using rounding to odd" (2008).
 *
 * A sum that is rounded to odd remembers in its last bit whether it was exact, so rounding it again
 * to at least two bits fewer gives what one rounding would.
 */
import { type Expr, expr, get, type WasmFunction } from "./code.js";
import { F64X2, I32, I32X4, I64X2 } from "./formats.js";

/** The exact value `high + low`. */
interface Pair {
  high: Expr;
  low: Expr;
}

const add = (a: Expr, b: Expr): Expr => F64X2.op("add", a, b);
const subtract = (a: Expr, b: Expr): Expr => F64X2.op("sub", a, b);
const multiply = (a: Expr, b: Expr): Expr => F64X2.op("mul", a, b);
const and = (a: Expr, b: Expr): Expr => I64X2.bitwise("and", a, b);
const or = (a: Expr, b: Expr): Expr => I64X2.bitwise("or", a, b);
const isBelow = (a: Expr, limit: number): Expr =>
  F64X2.op("lt", F64X2.op("abs", a), F64X2.of(limit));
const isAbove = (a: Expr, limit: number): Expr =>
  F64X2.op("gt", F64X2.op("abs", a), F64X2.of(limit));

function exactSum(a: Expr, b: Expr): Pair {
  const high = add(a, b);
  const fromB = subtract(high, a);
  return { high, low: add(subtract(a, subtract(high, fromB)), subtract(b, fromB)) };
}

/** Into halves of 26 bits, whose products are exact. */
function split(value: Expr): Pair {
  const scaled = multiply(value, F64X2.of(2 ** 27 + 1));
  const high = subtract(scaled, subtract(scaled, value));
  return { high, low: subtract(value, high) };
}

function exactProduct(a: Expr, b: Expr): Pair {
  const [x, y] = [split(a), split(b)];
  const high = multiply(a, b);
  const terms = [multiply(x.high, y.low), multiply(x.low, y.high), multiply(x.low, y.low)];
  return { high, low: terms.reduce(add, subtract(multiply(x.high, y.high), high)) };
}

/** An infinite sum has a NaN for its error, and stays as it is. */
function sumToOdd(a: Expr, b: Expr): Expr {
  const { high, low } = exactSum(a, b);
  const inexact = I64X2.shift("shr_u", isAbove(low, 0), 63);
  const roundedAway = I64X2.shift("shr_u", I64X2.bitwise("xor", high, low), 63);
  return or(I64X2.op("sub", high, and(roundedAway, inexact)), inexact);
}

/** Two terms whose sum rounds as `pair + addend` does. */
function addToPair(pair: Pair, addend: Expr): Pair {
  const { high, low } = exactSum(addend, pair.high);
  return { high, low: sumToOdd(low, pair.low) };
}

function rounded({ high, low }: Pair): Expr {
  return add(high, low);
}

/** Of floats that were made doubles, whose product is then exact. The result is to be made a float. */
export function fuseFloats(a: Expr, b: Expr, c: Expr): Expr {
  return sumToOdd(multiply(a, b), c);
}

const EXPONENT_FIELD = 0x7ffn << 52n;
const BIAS = 1023;

function powerOfTwo(exponent: Expr): Expr {
  return I64X2.shift("shl", I64X2.op("add", exponent, I64X2.of(BIAS)), 52);
}

function atLeast(exponent: Expr, least: number): Expr {
  return I64X2.select(I64X2.op("lt_s", exponent, I64X2.of(least)), I64X2.of(least), exponent);
}

/** A finite value that is not zero, as a mantissa from 1 up to 2 with its sign, and an exponent. */
function normalize(value: Expr): { mantissa: Expr; exponent: Expr } {
  const isSubnormal = isBelow(value, 2 ** -1022);
  const normal = F64X2.select(isSubnormal, multiply(value, F64X2.of(2 ** 64)), value);
  const field = I64X2.shift("shr_u", and(normal, I64X2.of(EXPONENT_FIELD)), 52);
  return {
    mantissa: or(and(normal, I64X2.of(~EXPONENT_FIELD)), F64X2.of(1)),
    exponent: I64X2.op(
      "sub",
      field,
      I64X2.select(isSubnormal, I64X2.of(BIAS + 64), I64X2.of(BIAS)),
    ),
  };
}

/** Rounds a sum to the bits that it keeps when it is multiplied by `2 ** exponent`. */
function roundForScale(sum: Pair, exponent: Expr): Expr {
  const exact = exactSum(sum.high, sum.low);
  const leastNormal = powerOfTwo(atLeast(I64X2.op("sub", I64X2.of(1 - BIAS), exponent), -1000));
  const sign = and(exact.high, I64X2.of(1n << 63n));
  // Beside the least normal number, a sum has just the bits of a subnormal one.
  const bias = or(leastNormal, sign);
  const subnormal = or(subtract(rounded(addToPair(exact, bias)), bias), sign);
  const isSubnormal = F64X2.op("lt", F64X2.op("abs", exact.high), leastNormal);
  return F64X2.select(isSubnormal, subnormal, exact.high);
}

/** For any operands: the work is done on mantissas, where nothing overflows or underflows. */
function fuseScaled(a: Expr, b: Expr, c: Expr): Expr {
  const [x, y, z] = [a, b, c].map(normalize);
  const exponent = I64X2.op("add", x.exponent, y.exponent);
  const lead = I64X2.op("sub", z.exponent, exponent);
  // Far below the product's last bit, only the addend's sign matters.
  const addend = multiply(z.mantissa, powerOfTwo(atLeast(lead, -200)));
  const sum = roundForScale(addToPair(exactProduct(x.mantissa, y.mantissa), addend), exponent);
  const half = I64X2.shift("shr_s", exponent, 1);
  const scales = [half, I64X2.op("sub", exponent, half)].map(powerOfTwo);

  const isOrdinary = (value: Expr): Expr => and(isAbove(value, 0), isBelow(value, Infinity));
  const addendCounts = and(isBelow(c, Infinity), I64X2.op("le_s", lead, I64X2.of(110)));
  const withAddend = F64X2.select(addendCounts, scales.reduce(multiply, sum), c);
  const product = multiply(a, b);
  const ordinary = F64X2.select(F64X2.op("eq", c, F64X2.of(0)), product, withAddend);
  return F64X2.select(and(isOrdinary(a), isOrdinary(b)), ordinary, add(product, c));
}

/** A function of three pairs of doubles. It is too long to repeat at each use. */
export function defineFuseDoubles(fn: WasmFunction): void {
  const [a, b, c] = fn.params.map(get);
  const product = exactProduct(a, b);
  const isModerate = [a, b, c, product.high]
    .map((value) => isBelow(value, 2 ** 990))
    .reduce(and, isAbove(product.high, 2 ** -900));
  fn.when(I32.op("eq", I32X4.op("bitmask", isModerate), I32.of(0b1111)), () =>
    fn.emit(expr("return", [rounded(addToPair(product, c))])),
  );
  fn.emit(fuseScaled(a, b, c));
}
