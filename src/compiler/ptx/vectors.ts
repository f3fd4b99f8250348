/**
 * Finds the neighbouring loads, and stores, of a block that one vector instruction can do. A vector
 * load stands where its first part did, and a vector store where its last part did.
 */
import { accessSize, effectOf } from "../analysis/memory.js";
import type { Access, Inst, Value } from "../ir/ir.js";
import { type Alignments, alignmentOfNumber } from "./alignment.js";
import { VECTOR_BYTES } from "./launch.js";
import { foldAddress, isArgumentBlock } from "./memory.js";

/**
 * For the access that stands for a vector, the vector's parts by rising address. For its other
 * parts, an empty list.
 */
export type Vectors = Map<Inst, Access[]>;

interface Part {
  access: Access;
  offset: number;
  size: number;
  position: number;
}

/** Accesses from one base, in program order, that nothing between them depends on. */
interface Run {
  op: "load" | "store";
  base: Value;
  /** The type of its pointers, or nothing if no store can change what it loads. */
  space: string | undefined;
  parts: Part[];
}

/** These keep the search linear, and values from living long in registers. */
const MAX_OPEN_RUNS = 8;
const MAX_RUN_PARTS = 64;

export function findVectors(insts: Inst[], readOnly: Set<Inst>, alignments: Alignments): Vectors {
  const vectors: Vectors = new Map();
  let open: Run[] = [];
  const close = (shouldClose: (run: Run, index: number) => boolean): void => {
    for (const run of open.filter(shouldClose)) cutIntoVectors(run, alignments, vectors);
    open = open.filter((run, index) => !shouldClose(run, index));
  };
  for (const [position, inst] of insts.entries()) {
    if ((inst.op !== "load" && inst.op !== "store") || inst.volatile) {
      if (effectOf(inst)) close(() => true);
      continue;
    }
    const { op, args } = inst;
    const { base, offset } = foldAddress(args[0]);
    if (isArgumentBlock(base)) continue;
    const part = { access: inst, offset, size: accessSize(inst), position };
    const space = readOnly.has(inst) || args[0].type === "ptr.constant" ? undefined : args[0].type;
    const own: Run = { op, base, space, parts: [part] };
    close((run) => run.parts.length === MAX_RUN_PARTS || conflicts(run, own));
    const run = open.find((it) => it.op === op && it.base === base && it.space === space);
    if (run) run.parts.push(part);
    else if (open.push(own) > MAX_OPEN_RUNS) close((_, index) => index === 0);
  }
  close(() => true);
  return vectors;
}

/** Whether an access, given as a run of one, must keep its order with a run's accesses. */
function conflicts(run: Run, { op, base, space, parts: [part] }: Run): boolean {
  if (space === undefined || run.space !== space) return false;
  // A load that joined later would move up past this store, wherever it reads.
  if (run.op === "load") return op === "store";
  const overlaps = ({ offset, size }: Part): boolean =>
    offset < part.offset + part.size && part.offset < offset + size;
  return run.base !== base || run.parts.some(overlaps);
}

function cutIntoVectors({ op, base, parts }: Run, alignments: Alignments, vectors: Vectors): void {
  const sorted = parts.toSorted((a, b) => a.offset - b.offset);
  for (let start = 0; start < sorted.length; ) {
    const { access, offset, size } = sorted[start];
    const inferred = Math.min(alignments(base), alignmentOfNumber(offset));
    const room = Math.min(Math.max(access.align, inferred), VECTOR_BYTES);
    const follows = (part: Part, i: number): boolean =>
      part.size === size && part.offset === offset + i * size;
    const length = [4, 2].find((count) => {
      const candidates = sorted.slice(start, start + count);
      return count * size <= room && candidates.length === count && candidates.every(follows);
    });
    const members = sorted.slice(start, start + (length ?? 1));
    start += members.length;
    if (members.length === 1) continue;
    const inOrder = members.toSorted((a, b) => a.position - b.position);
    const leader = inOrder[op === "load" ? 0 : members.length - 1];
    for (const member of members) {
      vectors.set(member.access, member === leader ? members.map((part) => part.access) : []);
    }
  }
}
