/** Finds the polynomial of least weighted error by Remez's exchange algorithm, on a dense grid. */
import { abs, div, mul, ONE, type Real, real, toNumber } from "./real.js";

export interface Problem {
  range: [number, number];
  degree: number;
  target: (x: Real) => Real;
  /** What an error of 1 in the polynomial does to the result. It is given the target's value too. */
  weight: (x: number, target: number) => number;
}

interface Sample {
  x: Real;
  target: Real;
  weight: Real;
}

const SAMPLES_PER_TERM = 40;
const EXCHANGES = 8;

/** Chebyshev's nodes: closer at the ends, as the error's extremes are, and never on an end. */
function sample({ range: [from, to], degree, target, weight }: Problem): Sample[] {
  const count = SAMPLES_PER_TERM * (degree + 2);
  return Array.from({ length: count }, (_, i) => {
    const x = from + (to - from) * Math.sin((Math.PI * (i + 0.5)) / (2 * count)) ** 2;
    const value = target(real(x));
    return { x: real(x), target: value, weight: real(weight(x, toNumber(value))) };
  });
}

/** Gauss-Jordan elimination. Each row ends with its right-hand side. */
function solve(rows: Real[][]): Real[] {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      if (row === pivot) continue;
      const factor = div(row[i], pivot[i]);
      for (let j = i; j < row.length; j++) row[j] -= mul(factor, pivot[j]);
    }
  }
  return rows.map((row, i) => div(row[rows.length], row[i]));
}

/** The polynomial whose errors at these samples are equal in size and alternate in sign. */
function levelErrors(reference: Sample[]): Real[] {
  const rows = reference.map(({ x, target, weight }, i) => {
    const powers = [ONE];
    while (powers.length < reference.length - 1) powers.push(mul(powers[powers.length - 1], x));
    return [...powers, div(i % 2 === 0 ? ONE : -ONE, weight), target];
  });
  return solve(rows).slice(0, -1);
}

function errorAt(coefficients: Real[], { x, target, weight }: Sample): Real {
  const value = coefficients.reduceRight((sum, coefficient) => mul(sum, x) + coefficient);
  return mul(value - target, weight);
}

/** The worst sample of each run of errors of one sign, less the milder ends if there are too many. */
function extremes(samples: Sample[], coefficients: Real[]): Sample[] {
  const peaks: { at: Sample; error: Real }[] = [];
  for (const at of samples) {
    const error = errorAt(coefficients, at);
    const last = peaks.at(-1);
    if (!last || last.error < 0n !== error < 0n) peaks.push({ at, error });
    else if (abs(error) > abs(last.error)) Object.assign(last, { at, error });
  }
  while (peaks.length > coefficients.length + 1) {
    if (abs(peaks[0].error) < abs(peaks[peaks.length - 1].error)) peaks.shift();
    else peaks.pop();
  }
  return peaks.map(({ at }) => at);
}

/** The coefficients, lowest power first, and the worst weighted error before they are rounded. */
export function remez(problem: Problem): { coefficients: Real[]; error: number } {
  const samples = sample(problem);
  let reference = samples.filter((_, i) => i % SAMPLES_PER_TERM === SAMPLES_PER_TERM / 2);
  let coefficients: Real[] = [];
  for (let round = 0; round < EXCHANGES; round++) {
    coefficients = levelErrors(reference);
    reference = extremes(samples, coefficients);
  }
  const errors = reference.map((at) => Math.abs(toNumber(errorAt(coefficients, at))));
  return { coefficients, error: Math.max(...errors) };
}
