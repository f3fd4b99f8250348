import { describe, expect, test } from "vitest";
import { real } from "../../scripts/math/real.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { buildModule } from "../support/interpret.js";
import { Sampler, ulpError } from "./errors.js";
import { evaluateOn, interpreters, runners } from "./runners.js";

const RELAXED = "-cl-fast-relaxed-math";

type Bound = (x: number, result: number, exact: number) => boolean;

const ulps =
  (limit: (x: number) => number): Bound =>
  (x, result, exact) =>
    ulpError("float", result, real(exact)) <= limit(x);
const ofExp = ulps((x) => 3 + Math.floor(Math.abs(2 * x)));
const ofHalf = ulps(() => 8192);
const ofSine: Bound = (_, result, exact) => Math.abs(result - exact) <= 2 ** -11;
const ofLog: Bound = (x, result, exact) =>
  x >= 0.5 && x <= 2 ? Math.abs(result - exact) <= 2 ** -21 : ulps(() => 3)(x, result, exact);

const normal = (s: Sampler) => [s.pick(s.magnitude(-126), s.between(0.25, 4))];
const turn = (s: Sampler) => [s.within(Math.PI)];

const cases: [string, (s: Sampler) => number[], (x: number, y: number) => number, Bound][] = [
  ["exp(x)", (s) => [s.within(87)], Math.exp, ofExp],
  ["exp2(x)", (s) => [s.within(126)], (x) => 2 ** x, ofExp],
  ["exp10(x)", (s) => [s.within(37)], (x) => 10 ** x, ofHalf],
  ["log(x)", normal, Math.log, ofLog],
  ["log2(x)", normal, Math.log2, ofLog],
  ["log10(x)", normal, Math.log10, ofLog],
  ["sin(x)", turn, Math.sin, ofSine],
  ["cos(x)", turn, Math.cos, ofSine],
  ["tan(x)", turn, Math.tan, ofHalf],
  ["powr(x, y)", (s) => [s.between(0.1, 9), s.within(35)], Math.pow, ofHalf],
  ["pow(x, y)", (s) => [s.signed(s.between(0.1, 9)), s.integer(-35, 35)], Math.pow, ofHalf],
  ["pown(x, n)", (s) => [s.signed(s.between(0.1, 9)), s.integer(-35, 35)], Math.pow, ofHalf],
  ["sincos(x, &second) + second", turn, (x) => Math.sin(x) + Math.cos(x), ofSine],
];

function instructionCount(expression: string, options: string) {
  const module = buildModule(
    `kernel void k(global float *p, float x, float y, int n) { float second; *p = ${expression}; }`,
    { options },
  );
  const fn = optimizeKernel(module.kernels[0], { hasFma: true, flushSubnormals: false });
  return fn.blocks.flatMap((block) => block.insts).length;
}

describe(RELAXED, () => {
  test.each(cases)("%s keeps to its bound", (expression, sample, exact, isWithinBound) => {
    const sampler = new Sampler("float");
    const inputs = Array.from({ length: 200 }, () => sample(sampler));
    for (const runner of runners) {
      const results = evaluateOn(runner, { type: "float", expression, inputs, options: RELAXED });
      const failures = inputs.filter(([x, y], i) => !isWithinBound(x, results[i], exact(x, y)));
      expect(failures, runner.name).toEqual([]);
    }
  });

  test.each(cases)("%s takes fewer instructions", (expression) => {
    expect(instructionCount(expression, RELAXED)).toBeLessThan(instructionCount(expression, ""));
  });

  test.each([
    ["exp(x)", [200], Infinity],
    ["exp(x)", [-200], 0],
    ["exp(x)", [0], 1],
    ["exp2(x)", [1e30], Infinity],
    ["exp2(x)", [-126], 2 ** -126],
    ["log(x)", [0], -Infinity],
    ["log(x)", [1], 0],
    ["pow(x, y)", [0, 2], 0],
    ["pow(x, y)", [0, 0], 1],
    ["sin(x)", [1e30], 0],
    ["cos(x)", [0], 1],
  ])("%s at %j is %d", (expression, input, expected) => {
    for (const runner of interpreters) {
      const job = { type: "float", expression, inputs: [input], options: RELAXED } as const;
      expect(evaluateOn(runner, job)).toEqual([expected]);
    }
  });
});

test.each(["half", "native"])("the %s_ forms compute their functions", (prefix) => {
  const [x, y] = [1.5, 2.5];
  const exact = {
    "cos(x)": Math.cos(x),
    "divide(x, y)": x / y,
    "exp(x)": Math.exp(x),
    "exp2(x)": 2 ** x,
    "exp10(x)": 10 ** x,
    "log(x)": Math.log(x),
    "log2(x)": Math.log2(x),
    "log10(x)": Math.log10(x),
    "powr(x, y)": x ** y,
    "recip(x)": 1 / x,
    "rsqrt(x)": x ** -0.5,
    "sin(x)": Math.sin(x),
    "sqrt(x)": x ** 0.5,
    "tan(x)": Math.tan(x),
  };
  for (const [call, value] of Object.entries(exact)) {
    const job = { type: "float", expression: `${prefix}_${call}`, inputs: [[x, y]] } as const;
    expect(evaluateOn(interpreters[0], job)[0], call).toBeCloseTo(value, 4);
  }
});
