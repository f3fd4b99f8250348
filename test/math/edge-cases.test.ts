import { describe, expect, test } from "vitest";
import { formats } from "./errors.js";
import { evaluateOn, floatNames, interpreters, runners } from "./runners.js";

/**
 * Results that C99's annex F and the OpenCL C specification prescribe, and some whole numbers that
 * programs count on. A case is `arguments: result`; with `±` it stands for both signs.
 */
const cases: Record<string, string> = {
  "acos(x)": "1: 0; ±2: nan; -1: pi",
  "acosh(x)": "1: 0; 0.5: nan; -9: nan; -inf: nan; inf: inf",
  "acospi(x)": "1: 0; ±2: nan; -1: 1; 0: 0.5",
  "asin(x)": "±0: ±0; ±2: nan; ±tiny: ±tiny",
  "asinh(x)": "±0: ±0; ±inf: ±inf",
  "asinpi(x)": "±0: ±0; ±2: nan; ±1: ±0.5",
  "atan(x)": "±0: ±0; ±tiny: ±tiny",
  "atanh(x)": "±0: ±0; ±1: ±inf; ±2: nan; ±inf: nan",
  "atanpi(x)": "±0: ±0; ±inf: ±0.5; ±1: ±0.25",
  "atan2(x, y)": "±0 -0: ±pi; ±0 0: ±0; ±0 -1: ±pi; ±1 -inf: ±pi; ±1 inf: ±0; 1 nan: nan",
  "atan2pi(x, y)": `±0 -0: ±1; ±0 0: ±0; ±0 1: ±0; ±1 0: ±0.5; ±1 -0: ±0.5; ±inf 1: ±0.5;
    ±inf -inf: ±0.75; ±inf inf: ±0.25`,
  "cbrt(x)": "±0: ±0; ±inf: ±inf; ±27: ±3; 0.125: 0.5",
  "ceil(x)": "-0.5: -0; 1.25: 2; ±inf: ±inf",
  "copysign(x, y)": "2 ±0: ±2; -inf ±1: ±inf",
  "cos(x)": "±0: 1; ±inf: nan",
  "cosh(x)": "±0: 1; ±inf: inf; ±800: inf",
  "cospi(x)": "±0: 1; ±0.5: 0; ±1.5: 0; ±3: -1; ±max: 1; ±inf: nan",
  "erf(x)": "±0: ±0; ±inf: ±1",
  "erfc(x)": "±0: 1; inf: 0; -inf: 2",
  "exp(x)": "±0: 1; -inf: 0; inf: inf; max: inf; -max: 0",
  "exp2(x)": "±0: 1; -inf: 0; inf: inf; 10: 1024; -2: 0.25",
  "exp10(x)": "±0: 1; -inf: 0; inf: inf; max: inf; 2: 100; 3: 1000",
  "expm1(x)": "±0: ±0; ±tiny: ±tiny; -inf: -1; inf: inf",
  "fabs(x)": "±0: 0; ±inf: inf",
  "fdim(x, y)": "3 1: 2; 1 3: 0; inf inf: 0; 1 nan: nan",
  "floor(x)": "±0: ±0; -0.25: -1",
  "fma(x, x, y)": "4097 -16785408: 1; inf -inf: nan",
  "fmax(x, y)": "1 2: 2; 2 1: 2; nan 1: 1; 1 nan: 1",
  "fmin(x, y)": "1 2: 1; 2 1: 1; nan 1: 1; 1 nan: 1",
  "fmod(x, y)": "±0 1: ±0; ±6 3: ±0; 1 0: nan; inf 1: nan; ±5 inf: ±5; 0 nan: nan",
  "fract(x, &second)": "±0: ±0; ±inf: ±0; -1.25: 0.75; -3: 0; -tiny: almost1",
  "fract(x, &second), second": "±0: ±0; ±inf: ±inf; -1.25: -2",
  "frexp(x, &count)": "±0: ±0; ±inf: ±inf; ±12: ±0.75; tiny: 0.5",
  "frexp(x, &count), count": "0: 0; inf: 0; nan: 0; 12: 4",
  "hypot(x, y)": "±3 4: 5; ±inf nan: inf; nan ±inf: inf; ±max 0: max; 0 tiny: tiny; 1 nan: nan",
  "ilogb(x) - n": "±12 0: 3; 0 -2147483648: 0; inf 2147483648: 0; nan 2147483648: 0",
  "ldexp(x, n)": "±0 9: ±0; ±inf -max: ±inf; ±tiny max: ±inf; ±max -max: ±0; 3 2: 12; tiny -1: 0",
  "lgamma(x)": "1: 0; 2: 0; ±0: inf; -3: inf; ±inf: inf",
  "lgamma_r(x, &count), count": "±0: 0; -2: 0; 3: 1; -0.5: -1; -1.5: 1; nan: 1",
  "log(x)": "±0: -inf; 1: 0; -1: nan; -tiny: nan; -inf: nan; inf: inf",
  "log2(x)": "±0: -inf; 1: 0; -1: nan; inf: inf; 1024: 10",
  "log10(x)": "±0: -inf; 1: 0; -1: nan; inf: inf; 10: 1; 100: 2; 1000: 3",
  "log1p(x)": "±0: ±0; ±tiny: ±tiny; -1: -inf; -2: nan; inf: inf",
  "logb(x)": "±0: -inf; ±inf: inf; ±0.75: -1",
  "mad(x, x, y)": "3 1: 10",
  "maxmag(x, y)": "-3 2: -3; 2 -3: -3; -2 2: 2; nan 1: 1; 1 nan: 1",
  "minmag(x, y)": "-3 2: 2; 2 -3: 2; 2 -2: -2; nan 1: 1; 1 nan: 1",
  "modf(x, &second)": "±inf: ±0; ±3: ±0; ±1.25: ±0.25",
  "modf(x, &second), second": "±inf: ±inf; ±0.5: ±0",
  "nextafter(x, y)": `-0 1: tiny; 0 -1: -tiny; ±tiny 0: ±0; ±1 0: ±almost1; ±max ±inf: ±inf;
    ±inf 0: ±max; 0 -0: -0; 1 nan: nan`,
  "pow(x, y)": `±0 -3: ±inf; ±0 -2: inf; ±0 -almost1: inf; ±0 -inf: inf; ±0 3: ±0; ±0 0.5: 0;
    ±1 inf: 1; ±1 -inf: 1; 1 nan: 1; -1 nan: nan; nan ±0: 1; -2 0.5: nan; -1 0.5: nan; ±0.5 inf: 0;
    ±0.5 -inf: inf; ±2 inf: inf; ±2 -inf: 0; ±inf -3: ±0; ±inf 3: ±inf; ±inf 0.5: inf; -1 max: 1;
    ±2 3: ±8; ±3 2: 9; 10 2: 100; 10 3: 1000`,
  "pown(x, n)":
    "nan 0: 1; ±0 0: 1; ±inf 0: 1; ±0 -3: ±inf; ±0 -2: inf; ±0 2: 0; ±0 3: ±0; -1 max: -1",
  "powr(x, y)": `2 ±0: 1; ±0 -1: inf; ±0 -inf: inf; ±0 1: 0; 1 7: 1; -1 2: nan; ±0 0: nan;
    inf ±0: nan; 1 ±inf: nan; 1 nan: nan; nan 0: nan`,
  "remainder(x, y)":
    "±6 3: ±0; 5 2: 1; 7 2: -1; 1 2: 1; 1.5 2: -0.5; 1 0: nan; inf 1: nan; 5 inf: 5",
  "remquo(x, y, &count), count":
    "±7 2: ±4; 7 ±2: ±4; 1 0: 0; inf 1: 0; nan 1: 0; 1 nan: 0; 9 inf: 0",
  "rint(x)": "±0.5: ±0; ±1.5: ±2; ±2.5: ±2",
  "rootn(x, n)": "±0 -3: ±inf; ±0 -2: inf; ±0 2: 0; ±0 3: ±0; -1 2: nan; 1 0: nan; ±8 3: ±2",
  "round(x)": "±0.25: ±0; ±0.5: ±1; ±2.5: ±3; ±8388609: ±8388609; ±max: ±max",
  "round(x / 2)": "±almost1: ±0",
  "rsqrt(x)": "±0: ±inf; inf: 0; -1: nan",
  "sin(x)": "±0: ±0; ±tiny: ±tiny; ±inf: nan",
  "sinh(x)": "±0: ±0; ±inf: ±inf",
  "sinpi(x)": "±0: ±0; ±1: ±0; ±2: ±0; ±max: ±0; ±0.5: ±1; ±inf: nan",
  "sqrt(x)": "±0: ±0; -1: nan; 9: 3",
  "tan(x)": "±0: ±0; ±inf: nan",
  "tanh(x)": "±0: ±0; ±inf: ±1",
  "tanpi(x)": "±0: ±0; ±2: ±0; 1: -0; -1: 0; ±0.5: ±inf; 1.5: -inf; -1.5: inf; ±inf: nan",
  "tgamma(x)": "±0: ±inf; -1: nan; -99: nan; -inf: nan; inf: inf; max: inf; 1: 1; 11: 3628800",
  "trunc(x)": "±0.5: ±0; ±1.75: ±1",
};

describe.each(floatNames)("%s", (type) => {
  const { precision, leastExponent, greatestExponent, round } = formats[type];
  const named: Record<string, number> = {
    inf: Infinity,
    pi: round(Math.PI),
    tiny: 2 ** leastExponent,
    almost1: 1 - 2 ** -precision,
    max: (2 - 2 ** (1 - precision)) * 2 ** (greatestExponent - 1),
  };
  const value = (text: string): number =>
    text[0] === "-" ? -value(text.slice(1)) : (named[text] ?? Number(text));

  test.each(Object.entries(cases))("%s", (expression, text) => {
    const lines = text
      .split(/;\s+/)
      .flatMap((line) => ["", "-"].map((sign) => line.replaceAll("±", sign)));
    // Unless the cases say otherwise, a NaN goes through.
    if (!lines.some((line) => line.startsWith("nan")) && !expression.startsWith("copysign")) {
      lines.push("nan 1: nan");
    }
    const inputs = lines.map((line) => line.split(":")[0].split(" ").map(value));
    const expected = lines.map((line, i) => [inputs[i], value(line.split(": ")[1])]);
    for (const runner of runners) {
      const results = evaluateOn(runner, { type, expression, inputs });
      expect(
        results.map((result, i) => [inputs[i], result]),
        runner.name,
      ).toEqual(expected);
    }
  });

  test("nan gives a NaN", () => {
    const expression = `nan((${type === "float" ? "uint" : "ulong"})n)`;
    const inputs = [0, 1, -1].map((code) => [0, code]);
    expect(evaluateOn(interpreters[0], { type, expression, inputs })).toEqual([NaN, NaN, NaN]);
  });

  test("with subnormals flushed, small normal results survive", () => {
    const least = 2 ** (leastExponent + precision - 1);
    for (const runner of runners) {
      const run = (expression: string, ...input: number[]) =>
        evaluateOn(runner, {
          type,
          expression,
          inputs: [input],
          options: "-cl-denorms-are-zero",
        })[0];
      expect(run("erf(x)", least) / least).toBeCloseTo(2 / Math.sqrt(Math.PI), 5);
      expect(run("hypot(x, y)", 3 * least, 4 * least)).toBe(5 * least);
      expect(run("remquo(x, y, &count), count", 1.75 * least, least)).toBe(2);
      const isKept = runner.unflushedTypes?.includes(type);
      expect(run("cbrt(x)", least / 8) / Math.cbrt(least)).toBeCloseTo(
        isKept ? 0.5 : 0,
        type === "float" ? 6 : 14,
      );
    }
  });
});
