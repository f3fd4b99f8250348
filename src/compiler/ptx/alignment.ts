/** The power of two that a pointer or an integer is known to be a multiple of, up to a vector's. */
import { shiftCount } from "../analysis/ranges.js";
import { type Func, type Inst, isInst, type Value } from "../ir/ir.js";
import type { KernelSignature } from "../signature.js";
import { argumentOffset } from "./buffers.js";
import { VECTOR_BYTES } from "./launch.js";

export type Alignments = (value: Value) => number;

export function alignmentOfNumber(value: number): number {
  const low = value % VECTOR_BYTES;
  return low === 0 ? VECTOR_BYTES : low & -low;
}

function alignmentOfResult(inst: Inst, of: Alignments): number {
  const [a, b, c] = inst.args;
  switch (inst.op) {
    case "alloca":
      return VECTOR_BYTES;
    case "launch":
      return inst.value === "local_arguments" ? VECTOR_BYTES : 1;
    case "ptradd":
    case "add":
    case "sub":
    case "or":
      return Math.min(of(a), of(b));
    case "and":
      return Math.max(of(a), of(b));
    case "mul":
      return of(a) * of(b);
    case "shl":
      return of(a) * 2 ** Number(shiftCount(inst) ?? 0);
    case "sext":
    case "zext":
      return a.type === "i1" ? 1 : of(a);
    case "trunc":
    case "bitcast":
      return of(a);
    case "select":
      return Math.min(of(b), of(c));
    case "phi":
      return inst.args.reduce((least, arg) => Math.min(least, of(arg)), VECTOR_BYTES);
    default:
      return 1;
  }
}

/** Starts from the most, so that a counter keeps the alignment of its start and its step. */
export function findAlignments(
  fn: Func,
  { args }: KernelSignature,
  hasAlignedBuffers: boolean,
): Alignments {
  const buffers = new Set<number | undefined>(
    args.filter(({ kind }) => hasAlignedBuffers && kind === "buffer").map(({ offset }) => offset),
  );
  const known = new Map<Value, number>();
  const of: Alignments = (value) => {
    if (value.op === "const") return alignmentOfNumber(Number(value.bits % BigInt(VECTOR_BYTES)));
    if (isInst(value)) return known.get(value) ?? VECTOR_BYTES;
    if (value.op !== "global") return 1;
    return value.type === "ptr.local" ? VECTOR_BYTES : Math.min(value.align, VECTOR_BYTES);
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (const block of fn.blocks) {
      for (const inst of block.insts) {
        const alignment = buffers.has(argumentOffset(inst))
          ? VECTOR_BYTES
          : alignmentOfResult(inst, of);
        if (alignment >= of(inst)) continue;
        known.set(inst, alignment);
        changed = true;
      }
    }
  }
  return of;
}
