/**
 * Writes an address as a pointer, plus multiples of integers, plus a constant.
 *
 * This is what carries a stride through `a[y * n + x]`: the index is 32 bits wide and could wrap
 * between two lanes, but where the source rules out overflow its terms can be widened one by one.
 */
import { signedValue } from "../ir/constants.js";
import { isPure, type PureInst, type Value } from "../ir/ir.js";
import { bitWidth } from "../ir/types.js";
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
}

/** Keeps the work for one address bounded. Real addresses take fewer than ten steps. */
const MAX_STEPS = 24;

/** A term as a sum of terms, if it can be written so. */
function distribute(term: Term, inst: PureInst, divergence: Divergence): Term[] | undefined {
  const { extension, scale } = term;
  const [a, b] = inst.args;
  const isWide = inst.type === "i64";
  if (inst.op === "zext" || (inst.op === "sext" && (isWide || extension === "sext"))) {
    return a.type === "i1" ? undefined : [{ value: a, extension: inst.op, scale }];
  }
  if (!isWide && !(inst.nsw && extension === "sext")) return undefined;
  const part = (value: Value, factor: bigint): Term => ({
    value,
    extension,
    scale: scale * factor,
  });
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

export function addressForm(address: Value, divergence: Divergence): AddressForm {
  const form: AddressForm = { root: address, terms: [], offset: 0n };
  const open: Term[] = [];
  let steps = 0;
  while (form.root.op === "ptradd" && steps++ < MAX_STEPS) {
    open.push({ value: form.root.args[1], extension: "sext", scale: 1n });
    form.root = form.root.args[0];
  }
  for (let term = open.pop(); term; term = open.pop()) {
    const { value, extension } = term;
    if (value.op === "const") {
      form.offset += term.scale * (extension === "sext" ? signedValue(value) : value.bits);
      continue;
    }
    const parts = isPure(value) && steps++ < MAX_STEPS && distribute(term, value, divergence);
    if (parts) open.push(...parts.reverse());
    else form.terms.push({ value, extension, scale: BigInt.asIntN(64, term.scale) });
  }
  form.offset = BigInt.asIntN(64, form.offset);
  return form;
}

/** Whether two addresses differ by their offsets alone. */
export function sameButOffset(a: AddressForm, b: AddressForm): boolean {
  if (a.root !== b.root || a.terms.length !== b.terms.length) return false;
  return a.terms.every(({ value, extension, scale }, index) => {
    const other = b.terms[index];
    return value === other.value && extension === other.extension && scale === other.scale;
  });
}
