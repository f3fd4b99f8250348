/**
 * The polynomials over GF(2) that make MT19937 jump. One step is a linear map T, which is a root of
 * its characteristic polynomial. So T^n is g(T), where g is the remainder of t^n by that polynomial.
 */
import { STATE_WORDS } from "./twister-seeding.js";

/** Bit k of the array is the coefficient of t^k. */
export type Polynomial = Uint32Array;

export const DEGREE = 19937;

const MIDDLE_WORD = 397n;
const TWIST = 0x9908b0dfn;

let lowerTerms: number[] | undefined;

/** The terms below t^DEGREE, from the closed form in the appendix of the generator's paper. */
function characteristicTerms(): number[] {
  if (lowerTerms) return lowerTerms;
  let polynomial = 1n;
  for (let bit = 0n; bit < 32n; bit++) {
    // The lower 31 bits of a word come from its neighbour, and so lag one step less.
    const lead = bit < 31n ? 1n : 0n;
    const product =
      (polynomial << (BigInt(STATE_WORDS) - lead)) ^ (polynomial << (MIDDLE_WORD - lead));
    polynomial = product ^ ((TWIST >> bit) & 1n);
  }
  const coefficients = [...polynomial.toString(2)].reverse().slice(0, DEGREE);
  lowerTerms = coefficients.flatMap((digit, power) => (digit === "1" ? [power] : []));
  return lowerTerms;
}

/** Folds a word at a time: the second term lies over 32 places below the first. */
function remainder(wide: Uint32Array): Polynomial {
  const terms = characteristicTerms();
  for (let index = wide.length - 1; index >= DEGREE >> 5; index--) {
    const keptBits = Math.max(0, DEGREE - 32 * index);
    const excess = wide[index] >>> keptBits;
    if (excess === 0) continue;
    wide[index] ^= excess << keptBits;
    const offset = 32 * index + keptBits - DEGREE;
    for (const term of terms) {
      const place = offset + term;
      wide[place >> 5] ^= excess << (place & 31);
      wide[(place >> 5) + 1] ^= (excess >>> 1) >>> (31 - (place & 31));
    }
  }
  return wide.slice(0, STATE_WORDS);
}

/** Moves bit k of 16 to bit 2k. */
function spreadBits(half: number): number {
  let bits = (half | (half << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

/** The jump of twice the distance, plus `extraStep`. Squaring only doubles each exponent. */
export function doubleJump(jump: Polynomial, extraStep = 0): Polynomial {
  const square = new Uint32Array(2 * STATE_WORDS);
  for (let index = 0; index < STATE_WORDS; index++) {
    square[2 * index] = spreadBits(jump[index] & 0xffff) << extraStep;
    square[2 * index + 1] = spreadBits(jump[index] >>> 16) << extraStep;
  }
  return remainder(square);
}

export function jumpBy(distance: bigint): Polynomial {
  let jump: Polynomial = new Uint32Array(STATE_WORDS);
  jump[0] = 1;
  for (const digit of distance.toString(2)) jump = doubleJump(jump, Number(digit));
  return jump;
}

/** The exponents whose coefficient is 1. */
export function termsOf(polynomial: Polynomial): Int32Array {
  const terms: number[] = [];
  for (let power = 0; power < DEGREE; power++) {
    if ((polynomial[power >> 5] >>> (power & 31)) & 1) terms.push(power);
  }
  return Int32Array.from(terms);
}
