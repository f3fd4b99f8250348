/**
 * Real numbers in fixed point, for fitting polynomials and for checking `double` functions.
 *
 * There are enough places to hold any `double` exactly. Arithmetic and the constants are good to
 * the last few places, and the other functions to about 150 significant bits.
 */
import { bitLength, roundDyadic, toDyadic } from "../../src/compiler/ir/rounding.js";
import type { FloatType } from "../../src/compiler/ir/types.js";

/** The number times `ONE`. Add, subtract and compare with the usual operators. */
export type Real = bigint;

const PLACES = 1280n;
const SIGNIFICANT_BITS = 160n;
export const ONE: Real = 1n << PLACES;

export function real(value: number): Real {
  const { mantissa, exponent } = toDyadic(value);
  return mantissa << (PLACES + BigInt(exponent));
}

export function toNumber(x: Real, type: FloatType = "f64"): number {
  return roundDyadic(type, { mantissa: x, exponent: -Number(PLACES) });
}

export function abs(x: Real): Real {
  return x < 0n ? -x : x;
}

export function mul(x: Real, y: Real): Real {
  return (x * y) >> PLACES;
}

export function div(x: Real, y: Real): Real {
  return (x << PLACES) / y;
}

/** The nearest integer, as an ordinary bigint. */
export function nearest(x: Real): bigint {
  return (x + ONE / 2n) >> PLACES;
}

export function sqrt(x: Real): Real {
  if (x === 0n) return 0n;
  const square = x << PLACES;
  let root = 1n << BigInt((bitLength(square) + 1) >> 1);
  for (;;) {
    const next = (root + square / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}

/** Sums `first` and the terms that `next` makes from each other, numbered from 1. */
function series(first: Real, next: (term: Real, n: bigint) => Real, bits = SIGNIFICANT_BITS): Real {
  const negligible = (abs(first) >> bits) + 1n;
  let sum = first;
  for (let term = first, n = 1n; abs(term) > negligible; n++) {
    term = next(term, n);
    sum += term;
  }
  return sum;
}

/** `atanh(x)` where `square` is x^2, and `atan(x)` where it is -x^2. */
function arcSeries(x: Real, square: Real, bits?: bigint): Real {
  return series(x, (term, n) => (mul(term, square) * (2n * n - 1n)) / (2n * n + 1n), bits);
}

export const LN2 = 2n * arcSeries(ONE / 3n, ONE / 9n, PLACES);
/** By Machin's formula. */
export const PI =
  16n * arcSeries(ONE / 5n, -ONE / 25n, PLACES) - 4n * arcSeries(ONE / 239n, -ONE / 57121n, PLACES);

export function exp(x: Real): Real {
  const doublings = nearest(div(x, LN2));
  const rest = x - doublings * LN2;
  return (ONE + series(rest, (term, n) => mul(term, rest) / (n + 1n))) << doublings;
}

export function log(x: Real): Real {
  const doublings = BigInt(bitLength((3n * x) / 2n)) - PLACES - 1n;
  const scaled = x >> doublings;
  const ratio = div(scaled - ONE, scaled + ONE);
  return doublings * LN2 + 2n * arcSeries(ratio, mul(ratio, ratio));
}

export function sinpi(x: Real): Real {
  const halfTurns = nearest(x);
  const angle = mul(x - halfTurns * ONE, PI);
  const square = mul(angle, angle);
  const sine = series(angle, (term, n) => -mul(term, square) / (2n * n * (2n * n + 1n)));
  return halfTurns % 2n === 0n ? sine : -sine;
}

export function cospi(x: Real): Real {
  return sinpi(x + ONE / 2n);
}

export function sin(x: Real): Real {
  return sinpi(div(x, PI));
}

export function cos(x: Real): Real {
  return cospi(div(x, PI));
}

export function atan(x: Real): Real {
  if (abs(x) < ONE / 3n) return arcSeries(x, -mul(x, x));
  return 2n * atan(div(x, ONE + sqrt(ONE + mul(x, x))));
}

export function asin(x: Real): Real {
  return 2n * atan(div(x, ONE + sqrt(ONE - mul(x, x))));
}

const SQRT_PI = sqrt(PI);
/** Where the series for `erf` hands over to the continued fraction for `erfc`. */
const ERF_SERIES_LIMIT = 4n * ONE;

export function erf(x: Real): Real {
  if (x < 0n) return -erf(-x);
  if (x >= ERF_SERIES_LIMIT) return ONE - erfc(x);
  const square = mul(x, x);
  const sum = series(x, (term, n) => (2n * mul(term, square)) / (2n * n + 1n));
  return div(2n * mul(sum, exp(-square)), SQRT_PI);
}

export function erfc(x: Real): Real {
  if (x < ERF_SERIES_LIMIT) return ONE - erf(x);
  let fraction = x;
  for (let n = 100n; n > 0n; n--) fraction = x + div((n * ONE) / 2n, fraction);
  return div(exp(-mul(x, x)), mul(fraction, SQRT_PI));
}

/** The Bernoulli numbers B(0) to B(count - 1), by the algorithm of Akiyama and Tanigawa. */
function bernoulliNumbers(count: number): Real[] {
  const row: Real[] = [];
  return Array.from({ length: count }, (_, m) => {
    row.push(ONE / BigInt(m + 1));
    for (let j = m; j > 0; j--) row[j - 1] = BigInt(j) * (row[j - 1] - row[j]);
    return row[0];
  });
}

const bernoulli = bernoulliNumbers(41);
const HALF_LOG_TWO_PI = log(2n * PI) / 2n;

/** The part of `logGamma` that Stirling's formula gives in closed form. */
export function stirling(x: Real): Real {
  return mul(x - ONE / 2n, log(x)) - x + HALF_LOG_TWO_PI;
}

/** For positive `x`, by Stirling's series after a shift to where that converges well. */
export function logGamma(x: Real): Real {
  let product = ONE;
  let shifted = x;
  for (; shifted < 40n * ONE; shifted += ONE) product = mul(product, shifted);
  const square = mul(shifted, shifted);
  let sum = 0n;
  for (let n = bernoulli.length - 1; n >= 2; n -= 2) {
    sum = div(sum, square) + bernoulli[n] / BigInt(n * (n - 1));
  }
  return stirling(shifted) + div(sum, shifted) - log(product);
}
