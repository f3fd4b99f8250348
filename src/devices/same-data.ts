/** Comparisons that every launch makes, to find what an earlier one has worked out. */
import type { NdRange, Triple } from "../compiler/cpu/launch.js";

function isSameTriple(a: Triple | undefined, b: Triple | undefined): boolean {
  return a && b ? a[0] === b[0] && a[1] === b[1] && a[2] === b[2] : a === b;
}

export function isSameRange(a: NdRange, b: NdRange): boolean {
  return (
    a.workDim === b.workDim &&
    isSameTriple(a.globalSize, b.globalSize) &&
    isSameTriple(a.globalOffset, b.globalOffset) &&
    isSameTriple(a.localSize, b.localSize)
  );
}

/** Each word is an offset in the argument block, and the 4 bytes there. */
export function hasWords(args: Uint8Array, words: readonly [number, number][]): boolean {
  if (words.length === 0) return true;
  const view = new DataView(args.buffer, args.byteOffset);
  return words.every(([offset, value]) => view.getUint32(offset, true) === value);
}

/** For plain data. Making a variant's text to look it up took a third of a small launch's time. */
export function isSameData(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => isSameData(item, b[index]));
  }
  const [left, right] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in left) if (!isSameData(left[key], right[key])) return false;
  return Object.keys(left).length === Object.keys(right).length;
}
