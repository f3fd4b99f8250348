/** Random arguments, and the error of a result in units in the last place. */
import { abs, div, type Real, real, toNumber } from "../../scripts/math/real.js";
import { Random } from "../generated/random.js";
import type { FloatName } from "./runners.js";

export const formats = {
  float: { precision: 24, leastExponent: -149, greatestExponent: 128, round: Math.fround },
  double: { precision: 53, leastExponent: -1074, greatestExponent: 1024, round: Number },
};

export class Sampler {
  private readonly random = new Random(1);
  readonly format;

  constructor(type: FloatName) {
    this.format = formats[type];
  }

  between(low: number, high: number) {
    return this.format.round(low + ((high - low) * Number(this.random.bits(53))) / 2 ** 53);
  }

  integer(low: number, high: number) {
    return this.random.between(low, high);
  }

  /** From 2^low up to 2^high, evenly by exponent: by default, any positive finite number. */
  magnitude(low = this.format.leastExponent, high = this.format.greatestExponent) {
    return this.format.round(this.between(1, 1.999) * 2 ** this.integer(low, high - 1));
  }

  signed(value: number) {
    return this.random.pick([value, -value]);
  }

  pick(...values: number[]) {
    return this.format.round(this.random.pick(values));
  }

  /** Of either sign and below `limit`: as often of the limit's size as far smaller. */
  within(limit: number) {
    const small = this.pick(this.magnitude(-30, 0), this.magnitude(undefined, 0));
    return this.signed(this.pick(this.between(0, limit), this.between(0, 1), small));
  }

  nearOne() {
    return this.pick(1 + this.signed(this.magnitude(2 - this.format.precision, -1)));
  }

  positive() {
    return this.pick(this.magnitude(), this.between(0, 4), this.nearOne());
  }

  any() {
    return this.signed(this.positive());
  }

  /** Of any size, and often next to a multiple of pi / 2. */
  angle() {
    const nearAxis = (Math.floor(this.magnitude(0, 45)) * Math.PI) / 2;
    return this.signed(this.pick(this.between(0, 7), this.magnitude(), nearAxis));
  }

  /** An exponent that keeps `base` to that power from just below to just above the type's range. */
  exponentFor(base: number) {
    const { leastExponent, greatestExponent } = this.format;
    const doublings = this.between(leastExponent - 2, greatestExponent + 2);
    return this.pick(this.pick(doublings, this.between(-3, 3)) / Math.log2(base));
  }
}

/** As the Khronos test suite measures it: an infinite result counts as the next power of two. */
export function ulpError(type: FloatName, result: number, exact: Real): number {
  const { precision, leastExponent, greatestExponent } = formats[type];
  if (Number.isNaN(result)) return Infinity;
  const overflow = real(1) << BigInt(greatestExponent);
  const limited = abs(exact) < overflow ? exact : (exact / abs(exact)) * overflow;
  const value = Number.isFinite(result) ? real(result) : BigInt(Math.sign(result)) * overflow;
  const magnitudeBits = abs(limited).toString(2).length - real(1).toString(2).length + 1;
  const unit = real(2 ** Math.max(magnitudeBits - precision, leastExponent));
  return toNumber(div(abs(value - limited), unit));
}
