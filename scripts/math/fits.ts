/** What each polynomial of the maths library approximates. `fit.ts` finds the coefficients. */
import {
  asin,
  atan,
  cos,
  cospi,
  div,
  erf,
  erfc,
  exp,
  log,
  logGamma,
  mul,
  ONE,
  type Real,
  sin,
  sinpi,
  sqrt,
  stirling,
} from "./real.js";
import type { Problem } from "./remez.js";

export interface Fit extends Omit<Problem, "degree"> {
  name: string;
  /** How the polynomial, `P`, is used. */
  use: string;
  /** The types to fit it for. */
  degrees: { float?: number; double?: number };
}

/** For an odd function `f`, the target of `f(x) = x + x^3 P(x^2)`. */
function oddTail(f: (x: Real) => Real): Pick<Fit, "target" | "weight"> {
  return {
    target: (z) => div(div(f(sqrt(z)), sqrt(z)) - ONE, z),
    weight: (z, p) => z / (1 + z * p),
  };
}

function atanh(s: Real): Real {
  return log(div(ONE + s, ONE - s)) / 2n;
}

const relative: Fit["weight"] = (_, p) => 1 / Math.abs(p);

// Reduction rounds, so its results can lie a little outside ln(2) / 2 and pi / 4.
const expRange: Fit["range"] = [-0.3467, 0.3467];
const squaredAngleRange: Fit["range"] = [0, 0.8 ** 2];
const squaredRatioRange: Fit["range"] = [0, 0.1716 ** 2];

function erfcFit(degrees: Fit["degrees"], limit: number): Fit {
  return {
    name: "erfc",
    use: `erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3), up to x = ${limit}`,
    degrees,
    range: [(0.5 - 3) / (0.5 + 3), (limit - 3) / (limit + 3)],
    target: (t) => {
      const x = 3n * div(ONE + t, ONE - t);
      return mul(mul(erfc(x), exp(mul(x, x))), x + 3n * ONE);
    },
    weight: relative,
  };
}

export const fits: Fit[] = [
  {
    name: "exp",
    use: "e^x = 1 + x + x^2 P(x)",
    degrees: { float: 4, double: 9 },
    range: expRange,
    target: (x) => div(exp(x) - ONE - x, mul(x, x)),
    weight: (x) => (x * x) / Math.abs(Math.expm1(x)),
  },
  {
    name: "native_exp",
    use: "e^x = 1 + x P(x)",
    degrees: { float: 4 },
    range: expRange,
    target: (x) => div(exp(x) - ONE, x),
    weight: (x) => Math.abs(x) / Math.exp(x),
  },
  {
    name: "log",
    use: "log(1 + x) = x + x^2 P(x)",
    degrees: { float: 7 },
    range: [Math.SQRT1_2 - 1, Math.SQRT2 - 1],
    target: (x) => div(log(ONE + x) - x, mul(x, x)),
    weight: (x) => (x * x) / Math.abs(Math.log1p(x)),
  },
  {
    name: "atanh",
    use: "atanh(x) = x + x^3 P(x^2)",
    degrees: { float: 2, double: 6 },
    range: squaredRatioRange,
    ...oddTail(atanh),
  },
  {
    name: "atanh_fine",
    use: "atanh(x) = x + x^3 / 3 + x^5 P(x^2)",
    degrees: { double: 6 },
    range: squaredRatioRange,
    target: (z) => div(oddTail(atanh).target(z) - ONE / 3n, z),
    weight: (z) => z * z,
  },
  {
    name: "sin",
    use: "sin(x) = x + x^3 P(x^2)",
    degrees: { float: 2, double: 5 },
    range: squaredAngleRange,
    ...oddTail(sin),
  },
  {
    name: "cos",
    use: "cos(x) = 1 + x^2 P(x^2)",
    degrees: { float: 3, double: 6 },
    range: squaredAngleRange,
    target: (z) => div(cos(sqrt(z)) - ONE, z),
    weight: (z, p) => z / (1 + z * p),
  },
  {
    name: "native_sin",
    use: "sin(2 pi x) = x P(x^2)",
    degrees: { float: 5 },
    range: [0, 0.25],
    target: (z) => div(sinpi(2n * sqrt(z)), sqrt(z)),
    weight: Math.sqrt,
  },
  {
    name: "native_cos",
    use: "cos(2 pi x) = 1 + x^2 P(x^2)",
    degrees: { float: 4 },
    range: [0, 0.25],
    target: (z) => div(cospi(2n * sqrt(z)) - ONE, z),
    weight: (z) => z,
  },
  {
    name: "asin",
    use: "asin(x) = x + x^3 P(x^2)",
    degrees: { float: 4, double: 11 },
    range: [0, 0.25],
    ...oddTail(asin),
  },
  {
    name: "atan",
    use: "atan(x) = x + x^3 P(x^2)",
    degrees: { float: 7, double: 18 },
    range: [0, 1],
    ...oddTail(atan),
  },
  {
    name: "sinh",
    use: "sinh(x) = x + x^3 P(x^2)",
    degrees: { float: 2, double: 6 },
    range: [0, 1],
    ...oddTail((x) => (exp(x) - exp(-x)) / 2n),
  },
  {
    name: "erf",
    use: "erf(x) = x P(x^2)",
    degrees: { float: 5, double: 11 },
    range: [0, 1],
    target: (z) => div(erf(sqrt(z)), sqrt(z)),
    weight: relative,
  },
  erfcFit({ float: 8 }, 10.5),
  erfcFit({ double: 20 }, 27.5),
  {
    name: "gamma",
    use: "1 / gamma(1 + x) = 1 + x P(x)",
    degrees: { double: 14 },
    range: [-0.5, 0.5],
    target: (x) => div(exp(-logGamma(ONE + x)) - ONE, x),
    weight: Math.abs,
  },
  {
    name: "stirling",
    use: "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
    degrees: { double: 4 },
    range: [0, 1 / 12 ** 2],
    target: (z) => {
      const x = div(ONE, sqrt(z));
      return mul(logGamma(x) - stirling(x), x);
    },
    weight: Math.sqrt,
  },
];
