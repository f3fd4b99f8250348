/**
 * Writes a small discrete Fourier transform as straight-line OpenCL C, on `real2` variables. Each
 * input is fetched as late as it can be and each result stored as early, so that fewer values spill.
 */
import { range, smallPrimes } from "./lengths.js";
import { rootOfUnity } from "./roots.js";

export type Direction = "forward" | "inverse";

/** The function of the prelude that multiplies by a tabulated root, or by its conjugate. */
export const TWIDDLE: Record<Direction, string> = { forward: "times", inverse: "times_conjugate" };

/** An expression for an input. */
type Fetch = (n: number) => string;
/** Takes an expression for a result. */
type Deliver = (k: number, value: string) => void;

export function literal(value: number): string {
  return `REAL(${value.toExponential()})`;
}

/** `store` gives a statement. All inputs are read before the first of those. */
export function butterfly(
  direction: Direction,
  size: number,
  fetch: Fetch,
  store: (k: number, value: string) => string,
): string[] {
  const writer = new ButterflyWriter(direction);
  writer.transform(size, fetch, (k, value) => writer.lines.push(store(k, value)));
  return writer.lines;
}

class ButterflyWriter {
  readonly lines: string[] = [];

  constructor(private readonly direction: Direction) {}

  transform(size: number, fetch: Fetch, deliver: Deliver): void {
    const primes = smallPrimes(size);
    if (primes.length > 1) {
      this.composite(size, size > 4 && size % 4 === 0 ? 4 : primes[0], fetch, deliver);
      return;
    }
    const values = range(size).map((n) => this.define(fetch(n)));
    const results =
      size === 2 ? this.sumAndDifference(values[0], values[1]) : this.oddPrime(values);
    for (const [k, result] of results.entries()) deliver(k, result);
  }

  /** Gives the name of a new variable. */
  private define(expression: string): string {
    const name = `v${this.lines.length}`;
    this.lines.push(`real2 ${name} = ${expression};`);
    return name;
  }

  private sumAndDifference(a: string, b: string): string[] {
    return [this.define(`${a} + ${b}`), this.define(`${a} - ${b}`)];
  }

  /** Cooley and Tukey's split, into transforms of size `radix` and then of the rest. */
  private composite(size: number, radix: number, fetch: Fetch, deliver: Deliver): void {
    const rest = size / radix;
    const columns = range(rest).map((n) => {
      const column: string[] = [];
      this.transform(
        radix,
        (t) => fetch(n + t * rest),
        (k, value) => {
          column[k] = value;
        },
      );
      return column;
    });
    for (const k of range(radix)) {
      this.transform(
        rest,
        (n) => this.rotate(columns[n][k], n * k, size),
        (t, value) => deliver(k + t * radix, value),
      );
    }
  }

  /** Inputs n and p - n share a cosine and a sine, and so do outputs k and p - k. */
  private oddPrime(values: string[]): string[] {
    const size = values.length;
    const half = range((size - 1) / 2).map((index) => index + 1);
    const pairs = half.map((n) => this.sumAndDifference(values[n], values[size - n]));
    const results = [this.define([values[0], ...pairs.map(([sum]) => sum)].join(" + "))];
    for (const k of half) {
      const roots = half.map((n) => rootOfUnity(n * k, size));
      const cosines = pairs.map(([sum], at) => `${sum} * ${literal(roots[at][0])}`);
      const sines = pairs.map(([, difference], at) => `${difference} * ${literal(-roots[at][1])}`);
      const even = this.define([values[0], ...cosines].join(" + "));
      const odd = this.define(this.rotate(`(${sines.join(" + ")})`, 1, 4));
      [results[k], results[size - k]] = this.sumAndDifference(even, odd);
    }
    return results;
  }

  /** Multiplies by the k-th power of the direction's n-th root of unity. */
  private rotate(value: string, k: number, n: number): string {
    if (k === 0) return value;
    const [real, imaginary] = rootOfUnity(this.direction === "forward" ? k : n - k, n);
    if (real === 0) return `times_i(${imaginary < 0 ? "-" : ""}${value})`;
    return `times(${value}, (real2)(${literal(real)}, ${literal(imaginary)}))`;
  }
}
