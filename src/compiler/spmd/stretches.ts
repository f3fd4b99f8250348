/** Finds the part of a block that would be quicker in scalar code, for `one-by-one.ts`. */
import { pureOps } from "../ir/ops.js";
import { byteSize, isPointer } from "../ir/types.js";
import { findAssignments } from "./lane-cleanup.js";
import {
  hasEffect,
  isLiteral,
  type LaneAccess,
  type LaneAtomic,
  type LaneBlock,
  type LaneInst,
  laneOperands,
  type Operand,
} from "./lane-ir.js";

/** Keeps the work for one block bounded. Longer ones compute enough to want vectors. */
const MAX_MEMBERS = 160;
/** For each lane, in scalar accesses. By `scan` and `histogram`. */
const COST = { arithmetic: 0.5, insertion: 2, extraction: 2, scatter: 4, mask: 1 };
/** Up to this many elements for each field that is wanted, a vector loads the gaps and shuffles. */
const CLOSE_ELEMENTS = 4;

const arithmetic: ReadonlySet<string> = new Set(pureOps);
const freeOps: ReadonlySet<string> = new Set(["zext", "sext", "trunc", "bitcast"]);

export type WideAccess = LaneAccess | LaneAtomic;

/** A block's wide accesses and what they feed, with the rest of the block on either side. */
export interface Stretch {
  before: LaneInst[];
  members: LaneInst[];
  after: LaneInst[];
  mask: Operand;
}

export function isWideAccess(inst: LaneInst): inst is WideAccess {
  if (inst.op === "atomic") return laneOperands(inst).index.wide;
  return inst.op === "loadLanes" || inst.op === "storeLanes";
}

/** The operands that differ between lanes, less the mask and a form of address that is not used. */
function vectorsRead(inst: LaneInst): Operand[] {
  if (!isWideAccess(inst)) return inst.args.filter((arg) => arg.wide);
  const { isLinear, base, index, values } = laneOperands(inst);
  return (isLiteral(isLinear, 1) ? values : [base, index, ...values]).filter((arg) => arg.wide);
}

/** Whether an instruction can move up past these. */
function canPrecede(inst: LaneInst, members: LaneInst[]): boolean {
  if (inst.op === "load") return inst.memory === "invariant";
  if (inst.op === "copy") return members.every(({ args }) => !args.includes(inst.results[0]));
  return inst.op === "prefetch" || !hasEffect(inst);
}

function findStretch({ insts }: LaneBlock): Stretch | undefined {
  const end = insts.findLastIndex(isWideAccess) + 1;
  if (end === 0) return undefined;
  const { mask } = laneOperands(insts[end - 1] as WideAccess);
  const stretch: Stretch = { before: [], members: [], after: insts.slice(end), mask };
  const made = new Set<Operand>();
  for (const inst of insts.slice(0, end)) {
    if (isWideAccess(inst)) {
      const own = laneOperands(inst);
      if (own.mask !== mask || own.isLinear.kind !== "literal") return undefined;
    } else if (!inst.args.some((arg) => made.has(arg))) {
      if (stretch.members.length > 0 && !canPrecede(inst, stretch.members)) return undefined;
      stretch.before.push(inst);
      continue;
    } else if (!arithmetic.has(inst.op)) {
      return undefined;
    }
    if (stretch.members.push(inst) > MAX_MEMBERS) return undefined;
    for (const result of inst.results) made.add(result);
  }
  return stretch;
}

export function fieldCount(inst: LaneInst): number {
  return inst.op === "loadLanes" || inst.op === "storeLanes" ? inst.offsets.length : 1;
}

/** What an access costs in vectors beyond what it would in scalar code, for each lane. */
function surcharge(inst: WideAccess): number {
  if (inst.op === "atomic") return COST.extraction;
  const { mask, isLinear, values } = laneOperands(inst);
  const fields = fieldCount(inst);
  const record = fields * byteSize((inst.results[0] ?? values[0]).type);
  const spread = isLiteral(isLinear, 1) ? Math.abs(inst.stride) / record : Infinity;
  if (spread <= 1) return -fields;
  const masking = isLiteral(mask, 1) ? 0 : COST.mask;
  // A record's fields move together.
  if (inst.op === "storeLanes") return masking + COST.scatter - fields;
  return masking + (spread <= CLOSE_ELEMENTS ? 0.5 : COST.insertion) - fields;
}

export class Stretches {
  private readonly assignments: Map<Operand, LaneInst[]>;
  private readonly uses = new Map<Operand, number>();

  constructor(blocks: LaneBlock[]) {
    this.assignments = findAssignments(blocks);
    for (const { insts, exit } of blocks) {
      for (const { args } of [...insts, exit]) {
        for (const arg of args) this.uses.set(arg, (this.uses.get(arg) ?? 0) + 1);
      }
    }
  }

  find(block: LaneBlock): Stretch | undefined {
    const stretch = findStretch(block);
    return stretch && this.gains(stretch) && this.isClosed(stretch) ? stretch : undefined;
  }

  /** The scalar that a vector repeats, if it is one of those. */
  repeated(vector: Operand): Operand | undefined {
    if (vector.kind === "literal")
      return vector.step === 0n ? { ...vector, wide: false } : undefined;
    const [source, ...others] = this.assignments.get(vector) ?? [];
    if (source?.op !== "splat" || others.length > 0) return undefined;
    const [scalar] = source.args;
    return (this.assignments.get(scalar)?.length ?? 0) > 1 ? undefined : scalar;
  }

  private gains({ members }: Stretch): boolean {
    const made = new Set<Operand>(members.flatMap(({ results }) => results));
    const taken = new Set(
      members.flatMap(vectorsRead).filter((arg) => !made.has(arg) && !this.repeated(arg)),
    );
    if ([...taken].some(({ type }) => type === "i1" || isPointer(type))) return false;
    let gain = -COST.extraction * taken.size;
    for (const inst of members) {
      if (isWideAccess(inst)) gain += surcharge(inst);
      else if (!freeOps.has(inst.op)) gain -= COST.arithmetic;
    }
    return gain > 0;
  }

  /** Whether nothing else needs the members' vectors. */
  private isClosed({ members }: Stretch): boolean {
    const read = members.flatMap(({ args }) => args);
    return members
      .flatMap(({ results }) => results)
      .every(
        (result) => read.filter((arg) => arg === result).length === (this.uses.get(result) ?? 0),
      );
  }
}
