import { describe, expect, test } from "vitest";
import { real } from "../../scripts/math/real.js";
import { formats, Sampler, ulpError } from "./errors.js";
import { type Reference, references } from "./references.js";
import { evaluateOn, type FloatName, floatNames, interpreters, runners } from "./runners.js";

const SAMPLES = 64;

function checkBound(type: FloatName, reference: Reference, inputs: number[][], on = runners) {
  const [expression, ulps, , precise, plain] = reference;
  const exact = inputs.map(([x, y = 0]) =>
    type === "float" && plain ? real(plain(x, y)) : precise(real(x), real(y)),
  );
  for (const runner of on) {
    const failures = evaluateOn(runner, { type, expression, inputs })
      .map((result, i) => ({ input: inputs[i], result, error: ulpError(type, result, exact[i]) }))
      .filter(({ error }) => error > ulps);
    expect(failures, runner.name).toEqual([]);
  }
}

function referenceFor(expression: string) {
  return references.find(([name]) => name === expression) as Reference;
}

describe.each(floatNames)("%s", (type) => {
  test.each(references)("%s is within %d ulp", (...reference) => {
    const sampler = new Sampler(type);
    const inputs = Array.from({ length: SAMPLES }, () => reference[2](sampler));
    checkBound(type, reference, inputs);
  });

  test("the measure counts units in the last place", () => {
    const { precision, leastExponent } = formats[type];
    expect(ulpError(type, 1.5 + 3 * 2 ** (1 - precision), real(1.5))).toBe(3);
    expect(ulpError(type, 0, real(2 ** (leastExponent + 1)))).toBe(2);
  });
});

describe("the hardest arguments", () => {
  // The numbers of each type that lie nearest to a multiple of pi / 2, and a sum that once rounded.
  const angles = {
    float: [16367173 * 2 ** 72, 252.89820861816406, 2 ** 17, 2 ** 17 + 2 ** -6],
    double: [6381956970095103 * 2 ** 797, 45.553093477052, 2 ** 40, 0x1e1f130587f419 * 2 ** 44],
  };
  test.each(floatNames)("of %s sin, cos and tan", (type) => {
    const inputs = angles[type].map((angle) => [angle]);
    for (const name of ["sin", "cos", "tan"]) {
      checkBound(type, referenceFor(`${name}(x)`), inputs, interpreters);
    }
  });

  test.each(floatNames)("of %s pow, where the logarithm's error counts most", (type) => {
    const sampler = new Sampler(type);
    const inputs = Array.from({ length: SAMPLES }, () => {
      const base = sampler.between(1.38, 1.45);
      return [base, sampler.pick((formats[type].greatestExponent - 1) / Math.log2(base))];
    });
    checkBound(type, referenceFor("pow(x, y)"), inputs, interpreters);
  });
});
