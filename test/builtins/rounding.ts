/** Exact rounding to binary formats, as a reference for the conversions. */

export const modes = ["rte", "rtz", "rtp", "rtn"] as const;
export type Mode = (typeof modes)[number];

const formats = {
  half: { digits: 11, leastExponent: -24, largest: 65504 },
  float: { digits: 24, leastExponent: -149, largest: 2 ** 128 - 2 ** 104 },
  double: { digits: 53, leastExponent: -1074, largest: Number.MAX_VALUE },
};

/** The magnitude of a finite value, as `whole * 2 ** exponent`. */
function exactly(value: number | bigint) {
  let magnitude = value < 0 ? -value : value;
  let exponent = 0;
  for (; typeof magnitude === "number" && !Number.isInteger(magnitude); exponent--) magnitude *= 2;
  return { whole: BigInt(magnitude), exponent };
}

const truncates = (mode: Mode, negative: boolean) =>
  mode === "rtz" || mode === (negative ? "rtp" : "rtn");

/** How many times `2 ** unit` the rounded magnitude of `value` is. */
function roundedUnits(value: number | bigint, unit: number, mode: Mode) {
  const { whole, exponent } = exactly(value);
  if (exponent >= unit) return whole << BigInt(exponent - unit);
  const divisor = 1n << BigInt(unit - exponent);
  const [below, rest] = [whole / divisor, whole % divisor];
  if (rest === 0n || truncates(mode, value < 0)) return below;
  if (mode !== "rte" || 2n * rest > divisor) return below + 1n;
  return 2n * rest === divisor ? below + (below % 2n) : below;
}

export function roundToInteger(value: number, mode: Mode) {
  return roundedUnits(value, 0, mode) * (value < 0 ? -1n : 1n);
}

export function roundToFormat(value: number | bigint, format: keyof typeof formats, mode: Mode) {
  if (Number(value) === 0 || !Number.isFinite(Number(value))) return Number(value);
  const { digits, leastExponent, largest } = formats[format];
  const { whole, exponent } = exactly(value);
  const unit = Math.max(whole.toString(2).length + exponent - digits, leastExponent);
  const magnitude = Number(roundedUnits(value, unit, mode)) * 2 ** unit;
  const overflow = truncates(mode, value < 0) ? largest : Infinity;
  return (magnitude > largest ? overflow : magnitude) * (value < 0 ? -1 : 1);
}

export function halfValue(bits: number) {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  const special = fraction === 0 ? Infinity : Number.NaN;
  return (exponent === 31 ? special : finite) * (bits >> 15 ? -1 : 1);
}
