/**
 * Writes an address as a pointer, plus multiples of integers, plus a constant.
 *
 * This is what carries a stride through `a[y * n + x]`: the index is 32 bits wide and could wrap
 * between two lanes, but where the source rules out overflow its terms can be widened one by one.
 * So can those of an unsigned index into a small buffer, if their sum is cut to 32 bits again.
 */
import { possibleBits } from "../analysis/ranges.js";
import { signedValue } from "../ir/constants.js";
import { isPure, type PureInst, type Value } from "../ir/ir.js";
import { bitWidth, type Type } from "../ir/types.js";
import type { Divergence } from "./divergence.js";
import { isUniform } from "./shape.js";

export interface Term {
  value: Value;
  /** How the value becomes 64 bits wide. */
  extension: "sext" | "zext";
  scale: bigint;
}

export interface AddressForm {
  root: Value;
  terms: Term[];
  offset: bigint;
  /** A valid address is near the root, so 32 bits of the terms' sum are enough to find it. */
  isNear: boolean;
  /**
   * Set where no more than those bits are right, because a sum that may wrap was taken apart. The
   * error is a multiple of 2^32 times this.
   */
  wrapUnit?: bigint;
}

/** Keeps the work for one address bounded. Real addresses take fewer than ten steps. */
const MAX_STEPS = 24;
/** Constant offsets and strides within this leave a near address within 32 bits. */
export const MAX_NEAR_BYTES = 2 ** 28;

/** Memory that only the running thread uses. It is far smaller than 2 GiB. */
export function isExclusive(pointer: Type): boolean {
  return pointer === "ptr.private" || pointer === "ptr.local";
}

export function greatestCommonDivisor(a: bigint, b: bigint): bigint {
  if (b === 0n) return a < 0n ? -a : a;
  return greatestCommonDivisor(b, a % b);
}

/** `16 * i + 3`, or `16 * i | 3`: a sum that carries nothing. */
function fillsLowBits({ op, type, args: [a, b] }: PureInst): boolean {
  if ((op !== "add" && op !== "or") || b.op !== "const" || type === "i1") return false;
  return signedValue(b) >= 0n && (possibleBits(a) & b.bits) === 0n;
}

/** Whether taking this term's operation apart could lose a carry out of its width. */
function mayWrap({ extension }: Term, inst: PureInst): boolean {
  if (inst.type === "i64" || inst.op === "zext" || fillsLowBits(inst)) return false;
  return extension === "zext" || !(inst.nsw || inst.op === "sext");
}

/** A term as a sum of terms, if it can be written so. */
function distribute(term: Term, inst: PureInst, divergence: Divergence): Term[] | undefined {
  const { extension, scale } = term;
  const [a, b] = inst.args;
  if (inst.op === "zext" || inst.op === "sext") {
    return a.type === "i1" ? undefined : [{ value: a, extension: inst.op, scale }];
  }
  const part = (value: Value, factor: bigint): Term => ({
    value,
    extension,
    scale: scale * factor,
  });
  if (fillsLowBits(inst)) return [part(a, 1n), part(b, 1n)];
  if (inst.op === "add" || inst.op === "sub") {
    // One vector of indices is better than two.
    const shapes = inst.args.map((arg) => divergence.shapeOf(arg));
    const staysSimple = shapes.some(isUniform) || shapes.every(({ kind }) => kind === "linear");
    return staysSimple ? [part(a, 1n), part(b, inst.op === "add" ? 1n : -1n)] : undefined;
  }
  if (b?.op !== "const") return undefined;
  if (inst.op === "mul") return [part(a, signedValue(b))];
  if (inst.op === "shl") return [part(a, 1n << (b.bits % BigInt(bitWidth(inst.type))))];
  return undefined;
}

function takeApart(address: Value, divergence: Divergence, isNear: boolean): AddressForm {
  const form: AddressForm = { root: address, terms: [], offset: 0n, isNear };
  const open: Term[] = [];
  let steps = 0;
  while (form.root.op === "ptradd" && steps++ < MAX_STEPS) {
    open.push({ value: form.root.args[1], extension: "sext", scale: 1n });
    form.root = form.root.args[0];
  }
  for (let term = open.pop(); term; term = open.pop()) {
    const { value, extension, scale } = term;
    if (value.op === "const") {
      form.offset += scale * (extension === "sext" ? signedValue(value) : value.bits);
      continue;
    }
    const wraps = isPure(value) && mayWrap(term, value);
    const isAllowed = !wraps || (isNear && value.type === "i32");
    const parts =
      isPure(value) && isAllowed && steps++ < MAX_STEPS && distribute(term, value, divergence);
    if (!parts) {
      form.terms.push({ value, extension, scale: BigInt.asIntN(64, scale) });
      continue;
    }
    if (wraps) form.wrapUnit = greatestCommonDivisor(form.wrapUnit ?? 0n, scale);
    // In 32 bits it makes no difference, and a small negative constant stays small.
    for (const part of parts.reverse()) {
      open.push(wraps && part.value.type === "i32" ? { ...part, extension: "sext" } : part);
    }
  }
  form.offset = BigInt.asIntN(64, form.offset);
  return form;
}

export function addressForm(address: Value, divergence: Divergence): AddressForm {
  const isOwn = isExclusive(address.type);
  if (isOwn || divergence.hasSmallBuffers) {
    const form = takeApart(address, divergence, true);
    // A 64-bit term may be the distance between two buffers.
    const isNarrow = isOwn || form.terms.every(({ value }) => value.type !== "i64");
    if (isNarrow && Math.abs(Number(form.offset)) <= MAX_NEAR_BYTES) return form;
  }
  return takeApart(address, divergence, false);
}

/** Whether two addresses differ by their offsets alone. */
export function sameButOffset(a: AddressForm, b: AddressForm): boolean {
  if (a.root !== b.root || a.terms.length !== b.terms.length) return false;
  const isNear = a.isNear && b.isNear;
  return a.terms.every(({ value, extension, scale }, index) => {
    const other = b.terms[index];
    const extendsAlike = extension === other.extension || (isNear && value.type === "i32");
    return value === other.value && extendsAlike && scale === other.scale;
  });
}
