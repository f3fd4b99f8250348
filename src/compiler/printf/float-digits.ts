/**
 * The digits of `%f`, `%e`, `%g` and `%a` for a finite number that is not negative. They are exact,
 * with ties to even as in C, where JavaScript's `toFixed` rounds ties up and stops at 100 digits.
 */

export interface DigitOptions {
  precision: number | undefined;
  /** The `#` flag. */
  alternative: boolean;
}

const FRACTION_BITS = 52;

/** `value` is `significand * 2 ** (exponent - 52)`. */
function decompose(value: number): { significand: bigint; exponent: number } {
  const [bits] = new BigUint64Array(Float64Array.of(value).buffer);
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(FRACTION_BITS, bits);
  if (biased === 0) return { significand: fraction, exponent: value === 0 ? 0 : -1022 };
  return { significand: fraction | (1n << 52n), exponent: biased - 1023 };
}

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `value * 10 ** power` as a fraction. */
function scale(value: number, power: number): [numerator: bigint, denominator: bigint] {
  const { significand, exponent } = decompose(value);
  const twos = exponent - FRACTION_BITS;
  const factor = (two: number, ten: number): bigint =>
    (10n ** BigInt(Math.max(ten, 0))) << BigInt(Math.max(two, 0));
  return [significand * factor(twos, power), factor(-twos, -power)];
}

/** The first `count` significant digits, and the power of ten of the first. */
function significantDigits(value: number, count: number): { digits: string; exponent: number } {
  if (value === 0) return { digits: "0".repeat(count), exponent: 0 };
  // The logarithm is inexact near a power of ten, so the search starts below it.
  for (let exponent = Math.floor(Math.log10(value)) - 1; ; exponent++) {
    const digits = divideToEven(...scale(value, count - 1 - exponent)).toString();
    if (digits.length === count) return { digits, exponent };
  }
}

function withPoint(digits: string, fractionLength: number, alternative: boolean): string {
  const padded = digits.padStart(fractionLength + 1, "0");
  const point = padded.length - fractionLength;
  if (fractionLength === 0 && !alternative) return padded;
  return `${padded.slice(0, point)}.${padded.slice(point)}`;
}

function signedExponent(exponent: number, leastDigits: number): string {
  return (exponent < 0 ? "-" : "+") + String(Math.abs(exponent)).padStart(leastDigits, "0");
}

export function fixed(value: number, { precision = 6, alternative }: DigitOptions): string {
  return withPoint(divideToEven(...scale(value, precision)).toString(), precision, alternative);
}

export function scientific(value: number, { precision = 6, alternative }: DigitOptions): string {
  const { digits, exponent } = significantDigits(value, precision + 1);
  return `${withPoint(digits, precision, alternative)}e${signedExponent(exponent, 2)}`;
}

export function general(value: number, { precision = 6, alternative }: DigitOptions): string {
  const count = Math.max(precision, 1);
  const { exponent } = significantDigits(value, count);
  const text =
    exponent >= -4 && exponent < count
      ? fixed(value, { precision: count - 1 - exponent, alternative })
      : scientific(value, { precision: count - 1, alternative });
  return alternative ? text : text.replace(/\.0*(?=e|$)|(\.\d*[1-9])0*/, "$1");
}

/** Without the `0x`, since padding zeros come after it. */
export function hexadecimal(value: number, { precision, alternative }: DigitOptions): string {
  const { significand, exponent } = decompose(value);
  const exact = significand.toString(16).padStart(14, "0").slice(1).replace(/0+$/, "");
  const length = precision ?? exact.length;
  const rounded = divideToEven(significand << BigInt(4 * length), 1n << 52n);
  return `${withPoint(rounded.toString(16), length, alternative)}p${signedExponent(exponent, 1)}`;
}
