/** For each inexact function: the specification's bound, where to sample, and its true value. */
import {
  abs,
  asin,
  atan,
  cos,
  cospi,
  div,
  erf,
  erfc,
  exp,
  LN2,
  log,
  logGamma,
  mul,
  ONE,
  PI,
  type Real,
  sin,
  sinpi,
  sqrt,
} from "../../scripts/math/real.js";
import type { Sampler } from "./errors.js";

type Sample = (sampler: Sampler) => number[];

export type Reference = [
  expression: string,
  ulps: number,
  sample: Sample,
  precise: (x: Real, y: Real) => Real,
  /** JavaScript's own function, which shares nothing with the fitting script. It judges `float`. */
  plain?: (x: number, y: number) => number,
];

const LN10 = log(10n * ONE);
const sign = (x: Real) => (x < 0n ? -1n : 1n);
const isOdd = (n: Real) => (n / ONE) % 2n !== 0n;
const overPi = (angle: Real) => div(angle, PI);
const acos = (x: Real) => PI / 2n - asin(x);
const hypot = (x: Real, y: Real) => {
  // Scaled up, since the square of a tiny number is lost in fixed point.
  const [a, b] = [x << 640n, y << 640n];
  return sqrt(mul(a, a) + mul(b, b)) >> 640n;
};
const atan2 = (y: Real, x: Real) => atan(div(y, x)) + (x < 0n ? sign(y) * PI : 0n);
const power = (x: Real, y: Real) => exp(mul(y, log(abs(x))));
const logAbsGamma = (x: Real) =>
  x > 0n ? logGamma(x) : log(div(PI, abs(sinpi(x)))) - logGamma(ONE - x);

const any: Sample = (s) => [s.any()];
const anyTwo: Sample = (s) => [s.any(), s.any()];
const positive: Sample = (s) => [s.positive()];
const angle: Sample = (s) => [s.angle()];
const unit: Sample = (s) => [s.pick(s.within(1), s.signed(1 - s.magnitude(-22, -1)))];
const halfTurns: Sample = (s) => [s.pick(s.within(3), s.signed(s.magnitude(0, 8) + 2 ** -9))];
/** Past where `base` to that power leaves the type's range. */
const powersOf =
  (base: number): Sample =>
  (s) => [s.pick(s.within(3), s.exponentFor(base))];
const baseAndExponent: Sample = (s) => {
  const base = s.positive();
  return [base, s.exponentFor(base)];
};
const baseAndInteger: Sample = (s) => {
  const [base, exponent] = baseAndExponent(s);
  return [s.signed(base), Math.trunc(exponent) % 2 ** 30];
};
const signedPower = (x: Real, n: Real) => (isOdd(n) ? sign(x) : 1n) * power(x, n);

export const references: Reference[] = [
  ["rsqrt(x)", 2, positive, (x) => div(ONE, sqrt(x)), (x) => x ** -0.5],
  ["cbrt(x)", 2, any, (x) => sign(x) * power(x, ONE / 3n), Math.cbrt],
  ["hypot(x, y)", 4, anyTwo, hypot, Math.hypot],

  ["exp(x)", 3, powersOf(Math.E), exp, Math.exp],
  ["exp2(x)", 3, powersOf(2), (x) => exp(mul(x, LN2)), (x) => 2 ** x],
  ["exp10(x)", 3, powersOf(10), (x) => exp(mul(x, LN10)), (x) => 10 ** x],
  ["expm1(x)", 3, powersOf(Math.E), (x) => exp(x) - ONE, Math.expm1],
  ["log(x)", 3, positive, log, Math.log],
  ["log2(x)", 3, positive, (x) => div(log(x), LN2), Math.log2],
  ["log10(x)", 3, positive, (x) => div(log(x), LN10), Math.log10],
  ["log1p(x)", 2, (s) => [s.pick(s.within(1), s.positive())], (x) => log(ONE + x), Math.log1p],
  ["powr(x, y)", 16, baseAndExponent, power, Math.pow],
  [
    "pow(x, y)",
    16,
    (s) => (s.integer(0, 1) ? baseAndExponent : baseAndInteger)(s),
    signedPower,
    Math.pow,
  ],
  ["pown(x, n)", 16, baseAndInteger, signedPower, Math.pow],
  [
    "rootn(x, n)",
    16,
    (s) => [s.any(), s.signed(2 * Math.floor(s.magnitude(0, 12)) + 1)],
    (x, n) => sign(x) * power(x, div(ONE, n)),
  ],

  ["sin(x)", 4, angle, sin, Math.sin],
  ["cos(x)", 4, angle, cos, Math.cos],
  ["tan(x)", 5, angle, (x) => div(sin(x), cos(x)), Math.tan],
  ["sincos(x, &second)", 4, angle, sin, Math.sin],
  ["sincos(x, &second), second", 4, angle, cos, Math.cos],
  ["sinpi(x)", 4, halfTurns, sinpi],
  ["cospi(x)", 4, halfTurns, cospi],
  ["tanpi(x)", 6, halfTurns, (x) => div(sinpi(x), cospi(x))],

  ["asin(x)", 4, unit, asin, Math.asin],
  ["acos(x)", 4, unit, acos, Math.acos],
  ["atan(x)", 5, any, atan, Math.atan],
  ["atan2(x, y)", 6, anyTwo, atan2, Math.atan2],
  ["asinpi(x)", 5, unit, (x) => overPi(asin(x))],
  ["acospi(x)", 5, unit, (x) => overPi(acos(x))],
  ["atanpi(x)", 5, any, (x) => overPi(atan(x))],
  ["atan2pi(x, y)", 6, anyTwo, (y, x) => overPi(atan2(y, x))],

  ["sinh(x)", 4, powersOf(Math.E), (x) => (exp(x) - exp(-x)) / 2n, Math.sinh],
  ["cosh(x)", 4, powersOf(Math.E), (x) => (exp(x) + exp(-x)) / 2n, Math.cosh],
  ["tanh(x)", 5, (s) => [s.within(25)], (x) => ONE - div(2n * ONE, exp(2n * x) + ONE), Math.tanh],
  ["asinh(x)", 4, any, (x) => sign(x) * log(abs(x) + hypot(x, ONE)), Math.asinh],
  [
    "acosh(x)",
    4,
    (s) => [s.pick(1 + s.magnitude(-22, 4), s.magnitude(0))],
    (x) => log(x + sqrt(mul(x, x) - ONE)),
    Math.acosh,
  ],
  ["atanh(x)", 5, unit, (x) => log(div(ONE + x, ONE - x)) / 2n, Math.atanh],

  ["erf(x)", 16, (s) => [s.within(7)], erf],
  ["erfc(x)", 16, (s) => [s.pick(s.within(11), s.between(0, 28))], erfc],
  [
    "tgamma(x)",
    16,
    (s) => [s.pick(s.within(40), s.between(-190, 175))],
    (x) => (x < 0n ? sign(sinpi(x)) : 1n) * exp(logAbsGamma(x)),
  ],
  // The specification sets no bound. This is ours, away from the zeros below -2.
  ["lgamma(x)", 32, (s) => [s.pick(s.positive(), s.within(2), s.between(-99, -20))], logAbsGamma],
];
