/** Exact binary numbers, for the results that JavaScript's own arithmetic would round twice. */
import type { FloatType } from "./types.js";

/** The number `mantissa * 2 ** exponent`. */
export interface Dyadic {
  mantissa: bigint;
  exponent: number;
}

const formats = {
  f16: { precision: 11, leastExponent: -24 },
  f32: { precision: 24, leastExponent: -149 },
  f64: { precision: 53, leastExponent: -1074 },
} as const;

export type Format = keyof typeof formats;

const MAX_HALF = 65504;

const scratch = new DataView(new ArrayBuffer(8));

export function bitLength(value: bigint): number {
  if (value === 0n) return 0;
  const digits = value.toString(16);
  return 4 * (digits.length - 1) + 32 - Math.clz32(Number.parseInt(digits[0], 16));
}

export function roundHalfToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** The value must be finite. */
export function toDyadic(value: number): Dyadic {
  scratch.setFloat64(0, value);
  const field = (scratch.getUint16(0) >> 4) & 0x7ff;
  const fraction = BigInt.asUintN(52, scratch.getBigUint64(0));
  const magnitude = field === 0 ? fraction : fraction | (1n << 52n);
  return { mantissa: value < 0 ? -magnitude : magnitude, exponent: Math.max(field, 1) - 1075 };
}

/** Rounds to the nearest value of the type, ties to even. */
export function roundDyadic(type: Format, { mantissa, exponent }: Dyadic): number {
  if (mantissa === 0n) return 0;
  if (mantissa < 0n) return -roundDyadic(type, { mantissa: -mantissa, exponent });
  const { precision, leastExponent } = formats[type];
  const unit = Math.max(exponent + bitLength(mantissa) - precision, leastExponent);
  const dropped = BigInt(unit - exponent);
  let kept = mantissa >> dropped;
  if (dropped > 0n) {
    const rest = mantissa - (kept << dropped);
    const half = 1n << (dropped - 1n);
    if (rest > half || (rest === half && (kept & 1n) === 1n)) kept++;
  }
  const value = Number(kept) * 2 ** unit;
  if (type === "f16" && value > MAX_HALF) return Number.POSITIVE_INFINITY;
  return type === "f32" ? Math.fround(value) : value;
}

/** `a * b + c`, rounded once. */
export function fusedMultiplyAdd(type: FloatType, a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const x = toDyadic(a);
  const y = toDyadic(b);
  const product = { mantissa: x.mantissa * y.mantissa, exponent: x.exponent + y.exponent };
  if (c === 0) return roundDyadic(type, product);
  const addend = toDyadic(c);
  const exponent = Math.min(product.exponent, addend.exponent);
  const aligned = (term: Dyadic): bigint => term.mantissa << BigInt(term.exponent - exponent);
  return roundDyadic(type, { mantissa: aligned(product) + aligned(addend), exponent });
}
