import { describe, expect, test } from "vitest";
import { apply, bitsOf, check, floatTypes, integerOf, randomValues } from "./support.js";

describe.each(floatTypes)("%s", (type) => {
  const isSingle = type === "float";
  const epsilon = isSingle ? 2 ** -23 : 2 ** -52;
  const leastNormal = isSingle ? 2 ** -126 : 2 ** -1022;
  const round = isSingle ? Math.fround : Number;

  async function call(name: string, resultLength: number, ...args: number[][]) {
    const operands = args.map((values) => ({ type, length: values.length, values }));
    return (await apply(name, { type, length: resultLength }, operands)) as number[];
  }

  function expectNear(got: number[], expected: number[], ulps: number) {
    expect(got).toHaveLength(expected.length);
    for (const [index, value] of expected.entries()) {
      const tolerance = ulps * epsilon * Math.max(Math.abs(value), leastNormal);
      expect(Math.abs(got[index] - value)).toBeLessThanOrEqual(tolerance);
    }
  }

  const predicates: Record<string, (...args: number[]) => boolean> = {
    isequal: (a, b) => a === b,
    isnotequal: (a, b) => a !== b,
    isgreater: (a, b) => a > b,
    isgreaterequal: (a, b) => a >= b,
    isless: (a, b) => a < b,
    islessequal: (a, b) => a <= b,
    islessgreater: (a, b) => a < b || a > b,
    isordered: (a, b) => ![a, b].some(Number.isNaN),
    isunordered: (a, b) => [a, b].some(Number.isNaN),
    isfinite: (x) => Number.isFinite(x),
    isinf: (x) => Math.abs(x) === Infinity,
    isnan: (x) => Number.isNaN(x),
    isnormal: (x) => Number.isFinite(x) && Math.abs(x) >= leastNormal,
    signbit: (x) => x < 0 || Object.is(x, -0),
  };

  test.each(Object.entries(predicates))("%s is 1 alone and -1 in a vector", async (name, holds) => {
    const params = Array(holds.length).fill(type);
    await check(name, { result: "int", params, reference: (...args) => BigInt(holds(...args)) });
    const result = integerOf(bitsOf(type), false);
    await check(name, {
      result,
      params,
      reference: (...args) => -BigInt(holds(...args)),
      length: 2,
    });
  });

  const exact: Record<string, (...args: number[]) => number | undefined> = {
    min: (x, y) => (x < y || x > y ? Math.min(x, y) : undefined),
    max: (x, y) => (x < y || x > y ? Math.max(x, y) : undefined),
    step: (edge, x) => (x < edge ? 0 : 1),
    sign: (x) => (Number.isNaN(x) ? 0 : Math.sign(x)),
    clamp: (x, low, high) => {
      const numbers = (...all: number[]) => all.filter((value) => !Number.isNaN(value));
      if (low > high || [x, low, high].includes(0) || numbers(x, low).length === 0)
        return undefined;
      return Math.min(...numbers(Math.max(...numbers(x, low)), high));
    },
  };

  test.each(Object.entries(exact))("%s", async (name, reference) => {
    await check(name, { result: type, params: Array(reference.length).fill(type), reference });
  });

  test("angles and blends", async () => {
    expectNear(await call("degrees", 2, [1, -4]), [180 / Math.PI, -720 / Math.PI], 2);
    expectNear(await call("radians", 2, [180, -1]), [Math.PI, -Math.PI / 180], 2);
    expect(await call("mix", 2, [2, 8], [6, 0], [0.25])).toEqual([3, 6]);
    expect(await call("smoothstep", 4, [2], [6], [1, 3, 4, 7])).toEqual([0, 0.15625, 0.5, 1]);
  });

  test("dot and cross", async () => {
    expect(await call("dot", 1, [3], [-4])).toEqual([-12]);
    expect(await call("dot", 1, [1, 2, 3, 4], [5, 6, 7, 8])).toEqual([70]);
    expect(await call("cross", 4, [1, 2, 3, 9], [5, 7, 13, 9])).toEqual([5, 2, -3, 0]);
    expect(await call("distance", 1, [1, 2, 3], [3, 5, 9])).toEqual([7]);
  });

  test.each([2, 3, 4])("length and normalize of %i components at every scale", async (length) => {
    const exponents = isSingle ? [-148, -130, -70, 0, 70, 125] : [-1073, -1030, -600, 0, 600, 1021];
    const directions = [[3, -2, 1, 0], [0, 1, 1, -1], randomValues(type, 4) as number[]];
    const vectors = exponents.flatMap((exponent) =>
      directions.map((all) => {
        const direction = all.slice(0, length);
        const largest = Math.max(...direction.map(Math.abs));
        const values = direction.map((x) => round((x / largest) * 2 ** exponent));
        return { values, scale: 2 ** exponent, unit: values.map((x) => x / 2 ** exponent) };
      }),
    );
    const operands = [{ type, length, values: vectors.flatMap(({ values }) => values) }];
    const lengths = vectors.map(({ unit, scale }) => Math.hypot(...unit) * scale);
    expectNear(await apply("length", { type, length: 1 }, operands), lengths, 2);
    const normals = vectors.flatMap(({ unit }) => unit.map((x) => x / Math.hypot(...unit)));
    expectNear(await apply("normalize", { type, length }, operands), normals, 3);
  });

  test("length and normalize of zeros, infinities and NaN", async () => {
    expect(await call("length", 1, [-Infinity, 1])).toEqual([Infinity]);
    expect(await call("length", 1, [0, -0])).toEqual([0]);
    expect(await call("normalize", 2, [0, -0])).toEqual([0, -0]);
    expect(await call("normalize", 3, [-5, -Infinity, 5])).toEqual([-0, -1, 0]);
    expect(await call("normalize", 2, [Infinity, Number.NaN])).toEqual([Number.NaN, Number.NaN]);
    expect(await call("normalize", 1, [-7])).toEqual([-1]);
  });
});
