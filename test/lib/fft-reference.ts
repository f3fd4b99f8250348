/** Transforms and convolutions by their definitions, in double precision. */

export const size = (shape: readonly number[]) => shape.reduce((a, b) => a * b, 1);

/** Seeded values between -1 and 1, which a float holds exactly. */
export function noise(length: number, seed = 1) {
  let state = seed;
  return Float64Array.from({ length }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) / 2 ** 23 - 1;
  });
}

export function toComplex(values: ArrayLike<number>) {
  return Float64Array.from({ length: 2 * values.length }, (_, at) => (at % 2 ? 0 : values[at / 2]));
}

export const realParts = (values: Float64Array) => values.filter((_, at) => at % 2 === 0);

/** The root mean square of the error, as a share of that of the expected values. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  if (actual.length !== expected.length) return Infinity;
  let error = 0;
  let total = 0;
  for (let at = 0; at < expected.length; at++) {
    error += (actual[at] - expected[at]) ** 2;
    total += expected[at] ** 2;
  }
  return Math.sqrt(error / total);
}

/** Gives bin k of n complex numbers that are `stride` apart. The sums are compensated. */
export function binsOf(n: number, sign = -1) {
  const angles = Float64Array.from(
    { length: n },
    (_, j) => (2 * Math.PI * (2 * j > n ? j - n : j)) / n,
  );
  const cosines = angles.map(Math.cos);
  const sines = angles.map((angle) => sign * Math.sin(angle));
  return (values: Float64Array, k: number, start = 0, stride = 1) =>
    [0, 1].map((part) => {
      let sum = 0;
      let lost = 0;
      for (let j = 0, turn = 0; j < n; j++, turn = (turn + k) % n) {
        const at = 2 * (start + j * stride);
        const crossed = part ? values[at] : -values[at + 1];
        const term = values[at + part] * cosines[turn] + crossed * sines[turn] - lost;
        const next = sum + term;
        lost = next - sum - term;
        sum = next;
      }
      return sum;
    });
}

/** The unscaled transform of each array of that shape. */
export function dft(values: Float64Array, shape: readonly number[], sign = -1) {
  return shape.reduce((source, n, axis) => {
    const stride = size(shape.slice(axis + 1));
    const bin = binsOf(n, sign);
    const result = new Float64Array(source.length);
    for (let at = 0; at < source.length / 2; at++) {
      const k = Math.floor(at / stride) % n;
      result.set(bin(source, k, at - k * stride, stride), 2 * at);
    }
    return result;
  }, values);
}

/** What `rfftn` gives. */
export function realDft(values: Float64Array, shape: readonly number[]) {
  const n = shape[shape.length - 1];
  return dft(toComplex(values), shape).filter((_, at) => (at >> 1) % n <= n / 2);
}

const indexesOf = (at: number, shape: readonly number[]) =>
  shape.map((length, axis) => Math.floor(at / size(shape.slice(axis + 1))) % length);

/** The part of the full convolution of complex arrays that has `resultShape` and lies in its middle. */
export function convolve(
  [signal, shape]: [Float64Array, number[]],
  [filter, filterShape]: [Float64Array, number[]],
  resultShape: readonly number[],
) {
  const starts = shape.map((n, axis) => (n + filterShape[axis] - 1 - resultShape[axis]) >> 1);
  const batch = signal.length / 2 / size(shape);
  const result = new Float64Array(2 * batch * size(resultShape));
  for (let from = 0; from < signal.length / 2; from++) {
    const [block, ...place] = indexesOf(from, [batch, ...shape]);
    for (let tap = 0; tap < filter.length / 2; tap++) {
      const target = indexesOf(tap, filterShape).map((at, axis) => at + place[axis] - starts[axis]);
      if (target.some((at, axis) => at < 0 || at >= resultShape[axis])) continue;
      const to = target.reduce((sum, at, axis) => sum * resultShape[axis] + at, block);
      const [a, b, c, d] = [
        signal[2 * from],
        signal[2 * from + 1],
        filter[2 * tap],
        filter[2 * tap + 1],
      ];
      result[2 * to] += a * c - b * d;
      result[2 * to + 1] += a * d + b * c;
    }
  }
  return result;
}
