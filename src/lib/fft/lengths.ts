/** Which lengths are transformed directly, and how they are cut into factors. */

/** A butterfly of a prime size p takes about p * p operations, so larger ones are left to Bluestein. */
const MAX_PRIME = 13;
/** Times a power of two, these give lengths at most a fifth apart. */
const FAST_ODD_PARTS = [1, 3, 5, 7];

export function product(values: readonly number[]): number {
  return values.reduce((a, b) => a * b, 1);
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function ceilPowerOfTwo(value: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(value)));
}

export function floorPowerOfTwo(value: number): number {
  return 2 ** Math.floor(Math.log2(value));
}

/** The prime factors that have a butterfly, largest first. */
export function smallPrimes(length: number): number[] {
  const primes: number[] = [];
  let rest = length;
  for (let prime = 2; prime <= MAX_PRIME; prime++) {
    for (; rest % prime === 0; rest /= prime) primes.unshift(prime);
  }
  return primes;
}

export function isSmooth(length: number): boolean {
  return product(smallPrimes(length)) === length;
}

/** A length of at least `least` that is quick to transform. It is even, unless it is 1. */
export function fastLength(least: number): number {
  if (least === 1) return 1;
  return Math.min(...FAST_ODD_PARTS.map((odd) => 2 * odd * ceilPowerOfTwo(least / (2 * odd))));
}

/**
 * Cuts a smooth length into few factors of like size, largest first: `fewest` of them or more, if
 * it has that many primes. Only a prime can exceed `limit`.
 */
export function balancedFactors(length: number, limit: number, fewest = 1): number[] {
  const primes = smallPrimes(length);
  for (let count = fewest; count < primes.length; count++) {
    const factors = range(count).map(() => 1);
    for (const prime of primes) factors[factors.indexOf(Math.min(...factors))] *= prime;
    const fits = factors.every((factor) => factor <= limit || primes.includes(factor));
    if (fits) return factors.sort((a, b) => b - a);
  }
  return primes;
}
