/**
 * Puts together again the scalar accesses that one access to a vector was split into. A run is
 * checked once, reported with its whole size, and made wholly or not at all.
 */
import { splitAddress } from "../analysis/memory.js";
import { type Access, type Atomic, type Inst, isPure } from "../ir/ir.js";
import { byteSize, type Type } from "../ir/types.js";

/** Accesses of one type to consecutive addresses, with only pure instructions between them. */
export type Run = [Atomic] | Access[];

const LARGEST_VECTOR_BYTES = 128;

export function isAccess(inst: Inst): inst is Access | Atomic {
  return inst.op === "load" || inst.op === "store" || inst.op === "atomic";
}

export function accessedType(access: Access | Atomic): Type {
  return access.op === "store" ? access.args[1].type : access.type;
}

export function runBytes(run: Run): number {
  return run.length * byteSize(accessedType(run[0]));
}

function continues(run: Run, next: Access): boolean {
  const [first] = run;
  if (first.op !== next.op || first.position !== next.position) return false;
  const [start, address] = [splitAddress(first.args[0]), splitAddress(next.args[0])];
  const bytes = runBytes(run);
  return (
    first.volatile === next.volatile &&
    accessedType(first) === accessedType(next) &&
    start.base === address.base &&
    start.offset + bytes === address.offset &&
    bytes < LARGEST_VECTOR_BYTES &&
    (first.align | bytes) % next.align === 0
  );
}

/** Each run by the instruction in whose place it can be made: its first load, or its last store. */
export function findRuns(insts: Inst[]): Map<Inst, Run> {
  const runs: Run[] = [];
  let open: Access[] | undefined;
  for (const inst of insts) {
    if (inst.op !== "load" && inst.op !== "store") {
      if (inst.op === "atomic") runs.push([inst]);
      if (!isPure(inst)) open = undefined;
    } else if (open && continues(open, inst)) {
      open.push(inst);
    } else {
      open = [inst];
      runs.push(open);
    }
  }
  return new Map(runs.map((run) => [run[run[0].op === "store" ? run.length - 1 : 0], run]));
}
