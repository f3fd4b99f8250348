/** Complex numbers on the host, and roots of unity that are right to the last bit or so. */

export type Complex = readonly [real: number, imaginary: number];

/**
 * exp(-2 pi i k / n), for integers k >= 0. The angle is brought within an eighth of a turn in
 * integers, so that its rounding does not grow with k, and the axes are exact.
 */
export function rootOfUnity(k: number, n: number): Complex {
  const quarters = 4 * (k % n);
  const quadrant = Math.round(quarters / n);
  const angle = ((quarters - quadrant * n) / n) * (Math.PI / 2);
  const cosine = Math.cos(angle);
  const sine = Math.sin(angle);
  switch (quadrant % 4) {
    case 0:
      return [cosine, -sine];
    case 1:
      return [-sine, -cosine];
    case 2:
      return [-cosine, sine];
    default:
      return [sine, cosine];
  }
}

/** Real and imaginary parts in turn. */
export function tabulate(count: number, entry: (index: number) => Complex): Float64Array {
  const values = new Float64Array(2 * count);
  for (let index = 0; index < count; index++) {
    const [real, imaginary] = entry(index);
    values[2 * index] = real;
    values[2 * index + 1] = imaginary;
  }
  return values;
}

/** exp(-pi i k^2 / n) for each k below n. The squares are kept modulo 2n, where they are exact. */
export function chirp(n: number): Float64Array {
  let square = 0;
  return tabulate(n, (k) => {
    const root = rootOfUnity(square, 2 * n);
    square = (square + 2 * k + 1) % (2 * n);
    return root;
  });
}
