/** Ranges of numbers, and their text. */
import type { ScalarName } from "../../compiler/signature.js";

export interface Extent {
  low: number;
  high: number;
}

export const EMPTY_EXTENT: Extent = { low: Infinity, high: -Infinity };

/** Widens `start` to hold the finite values. */
export function extentOf(
  valueAt: (index: number) => number | bigint,
  length: number,
  start = EMPTY_EXTENT,
): Extent {
  let { low, high } = start;
  for (let index = 0; index < length; index++) {
    const value = Number(valueAt(index));
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return { low, high };
}

/** About `count` round numbers, of which the first and last enclose the extent. */
export function ticksAround(extent: Extent, count: number): number[] {
  const limit = Number.MAX_VALUE / 16;
  let [low, high] = [extent.low, extent.high].map((end) => Math.min(Math.max(end, -limit), limit));
  if (low > high) [low, high] = [0, 1];
  const least = Math.max(Math.abs(low) * 1e-5, 1e-300);
  if (high - low < least) [low, high] = [low - Math.abs(low / 2), high + (Math.abs(low / 2) || 1)];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= 0.8 * rough) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

export function formatTick(value: number): string {
  const rounded = Number(value.toPrecision(7));
  const size = Math.abs(rounded);
  return size >= 1e7 || (size > 0 && size < 1e-4) ? rounded.toExponential() : `${rounded}`;
}

/** A `float` gets the fewest digits that tell it from its neighbours. */
export function formatScalar(value: number | bigint, scalar: ScalarName): string {
  if (scalar !== "float" || typeof value === "bigint") return `${value}`;
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return `${short}`;
  }
  return `${value}`;
}
