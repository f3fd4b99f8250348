/**
 * Copies blocks of memory. Compilers write every copy as one of bytes, but a variable stays in
 * registers only if each access has the size of its field. So a copy takes the shape of the type that
 * it is thought to move, and gives the same bytes if that guess is wrong.
 */
import { MAX_VARIABLE_BYTES } from "../frontend/limits.js";
import { clearObject, copyObject } from "../frontend/lower/aggregates.js";
import type { Emitter } from "../frontend/lower/emitter.js";
import { type Address, indexBy, load, store } from "../frontend/lower/memory.js";
import { zero } from "../frontend/lower/scalars.js";
import { alignmentAt } from "../frontend/types/layout.js";
import {
  arrayOf,
  type CType,
  integerOfSize,
  samplerType,
  scalars,
} from "../frontend/types/types.js";
import { intConst } from "../ir/constants.js";
import type { Global, Value } from "../ir/ir.js";
import { demand } from "./errors.js";
import { leavesOf } from "./operand.js";
import { recordOf } from "./types.js";

const MAX_SHAPED_BYTES = 1024;
const WORD_BYTES = 4;
/** That of `long16`. */
export const MAX_NATURAL_ALIGNMENT = 128;

/** Padding is copied too: a union's type shows only one of its members. */
function withoutGaps(type: CType): CType {
  const pieces: CType[] = [];
  let end = 0;
  const fillTo = (offset: number): void => {
    while (end < offset) {
      const size = alignmentAt(alignmentAt(WORD_BYTES, end), offset - end);
      pieces.push(integerOfSize(size, false));
      end += size;
    }
  };
  for (const leaf of leavesOf(type)) {
    fillTo(leaf.offset);
    pieces.push(leaf.type === samplerType ? scalars.uint : leaf.type);
    end += leaf.type.size;
  }
  fillTo(type.size);
  return recordOf("Piece", pieces, true);
}

export function shapeOf(guess: CType, size: number): CType {
  let element = guess;
  while (element.kind === "array") element = element.element;
  const fits = element.size <= MAX_SHAPED_BYTES && size % element.size === 0;
  const unit = fits ? withoutGaps(element) : integerOfSize(alignmentAt(WORD_BYTES, size), false);
  return arrayOf(unit, size / unit.size);
}

const allZeros = new WeakMap<Global, boolean>();

/** This is how compilers write `memset`. */
function isConstantZeros(base: Value): boolean {
  if (base.op !== "global" || base.type !== "ptr.constant" || base.relocations.length > 0) {
    return false;
  }
  if (!allZeros.has(base)) allZeros.set(base, base.data?.every((byte) => byte === 0) ?? false);
  return allZeros.get(base) as boolean;
}

export function copyShaped(
  e: Emitter,
  guess: CType,
  size: number,
  to: Address,
  from: Address,
): void {
  if (isConstantZeros(from.base)) clearObject(e, shapeOf(guess, size), to);
  else copyObject(e, shapeOf(guess, size), to, from);
}

/** For a size that is known only as the kernel runs. */
export function copyBytes(e: Emitter, size: Value, to: Address, from: Address): void {
  const [before, test, body, after] = [e.builder.block, e.newBlock(), e.newBlock(), e.newBlock()];
  e.fallInto(test);
  const index = e.builder.phi("i64", [zero("i64")], [before]);
  e.branch(e.builder.compare("ult", index, size), body, after);
  e.enter(body);
  store(e, indexBy(e, to, index, 1), load(e, "i8", indexBy(e, from, index, 1)));
  index.args.push(e.builder.binary("add", index, intConst("i64", 1), true));
  index.from.push(body);
  e.builder.jump(test);
  e.enter(after);
}

/** A type does not show an `aligned` attribute, so the copy gets all that its size allows. */
export function copyForCallee(e: Emitter, type: CType, source: Address): Address {
  demand(
    type.size <= MAX_VARIABLE_BYTES,
    `a parameter takes more than ${MAX_VARIABLE_BYTES} bytes`,
  );
  const copy = e.allocate(type.size, alignmentAt(MAX_NATURAL_ALIGNMENT, type.size));
  copyShaped(e, type, type.size, copy, source);
  return copy;
}
