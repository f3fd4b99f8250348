import { describe, expect, test } from "vitest";
import { abs, type Real, real, toNumber } from "../../scripts/math/real.js";
import { findBuiltin, findLibraryDefinition } from "../../src/compiler/builtins/index.js";
import { mathBuiltins } from "../../src/compiler/builtins/math/table.js";
import { interpret } from "../support/interpret.js";
import { Sampler } from "./errors.js";
import { evaluateOn, floatNames, runners } from "./runners.js";

function nearestQuotient(x: Real, y: Real) {
  const below = abs(x) / abs(y);
  const twiceRest = 2n * (abs(x) % abs(y));
  const roundsUp = twiceRest > abs(y) || (twiceRest === abs(y) && below % 2n === 1n);
  return (below + (roundsUp ? 1n : 0n)) * (x < 0n === y < 0n ? 1n : -1n);
}

const identities: [expression: string, exact: (x: Real, y: Real) => Real][] = [
  ["fmod(x, y)", (x, y) => x % y],
  ["remainder(x, y)", (x, y) => x - nearestQuotient(x, y) * y],
  ["remquo(x, y, &count), count", (x, y) => (nearestQuotient(x, y) % 128n) * real(1)],
  ["second = frexp(x, &count), ldexp(second, count)", (x) => x],
  [
    "ldexp(x, ilogb(y))",
    (x, y) => x << BigInt(abs(y).toString(2).length - real(1).toString(2).length),
  ],
];

describe.each(floatNames)("%s", (type) => {
  test.each(identities)("%s is exact", (expression, exact) => {
    const sampler = new Sampler(type);
    const inputs = Array.from({ length: 150 }, () => {
      const y = sampler.any();
      const nearMultiple = Math.abs(y) < 1e30 ? (y * sampler.integer(1, 999)) / 2 : y;
      return [sampler.pick(sampler.any(), nearMultiple) || y, y];
    });
    const format = type === "float" ? "f32" : "f64";
    // Adding 0 hides the sign of a zero, which the edge cases check.
    const expected = inputs.map(([x, y]) => toNumber(exact(real(x), real(y)), format) + 0);
    for (const runner of runners) {
      const results = evaluateOn(runner, { type, expression, inputs }).map((result) => result + 0);
      expect(results, runner.name).toEqual(expected);
    }
  });
});

test("every overload has a definition", () => {
  const missing = [false, true]
    .flatMap((fastRelaxedMath) =>
      Object.keys(mathBuiltins).flatMap((name) => findBuiltin(name, { fastRelaxedMath }) ?? []),
    )
    .filter(({ symbol }) => findLibraryDefinition(symbol) === undefined);
  expect(missing).toEqual([]);
  expect(Object.keys(mathBuiltins)).toHaveLength(95);
});

test("vector forms take scalars, and store in every address space", () => {
  const values = Float32Array.of(-1.25, 0.5, 12, 3, 0, 0, 0, 0, 0, 0, 0, 0);
  const exponents = new Int32Array(4);
  const source = `kernel void k(global float4 *values, global int4 *exponents) {
    local float4 whole;
    values[1] = fmax(ldexp(frexp(values[0], exponents), 2), 0.0f);
    values[2] = modf(values[0], &whole);
    values[0] = whole;
  }`;
  interpret(source, "k", 1, [values, exponents]);
  expect([...values]).toEqual([-1, 0, 12, 3, 0, 2, 3, 3, -0.25, 0.5, 0, 0]);
  expect([...exponents]).toEqual([1, 0, 4, 2]);
});
