/**
 * The bits of a `ptr.generic`, which are the same on every device: the pointer that it was made
 * from, with a tag for that pointer's space in the top byte. Null has no tag.
 */
import type { PointerType, Type } from "./types.js";

export const TAG_SHIFT = 56n;
export const ADDRESS_MASK = (1n << TAG_SHIFT) - 1n;

/** The spaces that have a tag. A generic pointer with any other top byte is a global one. */
export const genericTags: Partial<Record<Type, bigint>> = { "ptr.local": 1n, "ptr.private": 2n };

export const genericSpaces: readonly PointerType[] = ["ptr.global", "ptr.local", "ptr.private"];

export function toGeneric(address: bigint, from: Type): bigint {
  return address === 0n ? 0n : address ^ ((genericTags[from] ?? 0n) << TAG_SHIFT);
}

export function fromGeneric(bits: bigint): { type: PointerType; address: bigint } {
  const type = genericSpaces.find((space) => genericTags[space] === bits >> TAG_SHIFT);
  return type ? { type, address: bits & ADDRESS_MASK } : { type: "ptr.global", address: bits };
}
