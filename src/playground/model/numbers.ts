/** Reads the numbers that users type into fields. A fault is an `Error` worded for them. */
import { parseNumber } from "../../api/parse-number.js";
import { encodeArgument, scalarType } from "../../api/values.js";
import type { ScalarName } from "../../compiler/signature.js";
import { ClError } from "../../driver/index.js";

/** The words that stand for sizes of the launch. Those that need a local size may have no value. */
export type SizeNames = ReadonlyMap<string, number | undefined>;

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

export function sizeNames(global: number[], local: number[] | undefined): SizeNames {
  const [width, height = 1, depth = 1] = global;
  const items = product(global);
  const groupSize = local && product(local);
  const groups = groupSize && items / groupSize;
  return new Map(Object.entries({ items, width, height, depth, groups, group_size: groupSize }));
}

/** A whole number above 0, or a product such as `2 * items` or `width / 4`. */
export function parseCount(text: string, names: SizeNames): number {
  let count = 1;
  for (const term of `*${text}`.split(/(?=[*/])/)) {
    const factor = parseFactor(term.slice(1).trim(), names);
    count = term.startsWith("*") ? count * factor : count / factor;
  }
  if (Number.isSafeInteger(count) && count > 0) return count;
  throw new Error(
    count > Number.MAX_SAFE_INTEGER ? "That is too large." : "Give a whole number above 0.",
  );
}

function parseFactor(word: string, names: SizeNames): number {
  if (/^-?[\d.]+$/.test(word)) return Number(word);
  const size = names.get(word);
  if (size !== undefined) return size;
  if (names.has(word)) throw new Error(`'${word}' needs a local size other than auto.`);
  const others = names.size > 0 ? `, or one of ${[...names.keys()].join(", ")}` : "";
  throw new Error(`Expected a number${others}, not '${word}'.`);
}

/** One to three counts: `640, 480` or `640 x 480`. */
export function parseSizes(text: string, names: SizeNames = new Map()): number[] {
  const parts = text.split(/[,x×]/);
  if (parts.length > 3) throw new Error("Give one, two or three sizes, such as 640, 480.");
  return parts.map((part) => parseCount(part, names));
}

/** A number that fits the type, or a product of the launch's sizes. */
export function parseScalar(scalar: ScalarName, text: string, names: SizeNames): number | bigint {
  const isSize = text.split(/[*/]/).some((word) => names.has(word.trim()));
  const value = isSize ? parseCount(text, names) : parseNumber(scalar, text.trim());
  try {
    encodeArgument(scalarType(scalar), value, "It");
    return value;
  } catch (error) {
    throw error instanceof ClError ? new Error(error.reason) : error;
  }
}
