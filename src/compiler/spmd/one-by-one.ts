/**
 * Runs a block's accesses for one lane after another, where vectors would be put together only to be
 * taken apart again: `tree[2 * s * i] += tree[2 * s * i - s]`, or `atomic_inc(&counts[bytes[i]])`.
 *
 * Needs: widened code without unused instructions, of a kernel that cannot tell which work-items run
 *        together.
 */
import { type PureOp, pureOps } from "../ir/ops.js";
import { byteSize, isPointer } from "../ir/types.js";
import { LaneBuilder } from "./lane-builder.js";
import { findAssignments } from "./lane-cleanup.js";
import {
  hasEffect,
  isLiteral,
  type LaneAccess,
  type LaneAtomic,
  type LaneBlock,
  type LaneInst,
  laneArguments,
  laneOperands,
  literal,
  type Operand,
  register,
} from "./lane-ir.js";

/** `maskBits` gives no more. */
const MAX_MASKED_LANES = 32;
/** In scalar instructions. A longer stretch becomes a loop over the lanes. */
const MAX_UNROLLED_SIZE = 160;

/** For each lane, in scalar accesses. By `scan` and `histogram`. */
const COST = { arithmetic: 0.5, insertion: 2, extraction: 2, scatter: 4, mask: 1 };
/** Up to this many elements for each field that is wanted, a vector loads the gaps and shuffles. */
const CLOSE_ELEMENTS = 4;

const arithmetic: ReadonlySet<string> = new Set(pureOps);
const freeOps: ReadonlySet<string> = new Set(["zext", "sext", "trunc", "bitcast"]);
const TRUE = literal("i1", 1);

type WideAccess = LaneAccess | LaneAtomic;

/** A block's wide accesses and what they feed, with the rest of the block on either side. */
interface Stretch {
  before: LaneInst[];
  members: LaneInst[];
  after: LaneInst[];
  mask: Operand;
}

function isWideAccess(inst: LaneInst): inst is WideAccess {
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
    if (stretch.members.push(inst) > MAX_UNROLLED_SIZE) return undefined;
    for (const result of inst.results) made.add(result);
  }
  return stretch;
}

function fieldCount(inst: LaneInst): number {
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

class Stretches {
  private readonly assignments: Map<Operand, LaneInst[]>;
  private readonly uses = new Map<Operand, number>();

  constructor(
    blocks: LaneBlock[],
    private readonly lanes: number,
    private readonly mayUnroll: boolean,
  ) {
    this.assignments = findAssignments(blocks);
    for (const { insts, exit } of blocks) {
      for (const { args } of [...insts, exit]) {
        for (const arg of args) this.uses.set(arg, (this.uses.get(arg) ?? 0) + 1);
      }
    }
  }

  /** Says whether it has changed the block. */
  rewrite(block: LaneBlock): boolean {
    const stretch = findStretch(block);
    if (!stretch || !this.gains(stretch) || !this.isClosed(stretch)) return false;
    const { exit } = block;
    const builder = new LaneBuilder();
    builder.block = block;
    block.insts = stretch.before;
    const size = this.lanes * stretch.members.reduce((sum, inst) => sum + fieldCount(inst), 0);
    if (!isLiteral(stretch.mask, 1)) this.loopOverActive(builder, stretch);
    else if (!this.mayUnroll || size > MAX_UNROLLED_SIZE) this.loopOverAll(builder, stretch);
    else
      for (let lane = 0; lane < this.lanes; lane++)
        this.write(builder, stretch, literal("i32", lane));
    for (const inst of stretch.after) builder.append(inst);
    builder.block.exit = exit;
    return true;
  }

  /** The scalar that a vector repeats, if it is one of those. */
  private repeated(vector: Operand): Operand | undefined {
    if (vector.kind === "literal")
      return vector.step === 0n ? { ...vector, wide: false } : undefined;
    const [source, ...others] = this.assignments.get(vector) ?? [];
    if (source?.op !== "splat" || others.length > 0) return undefined;
    const [scalar] = source.args;
    return (this.assignments.get(scalar)?.length ?? 0) > 1 ? undefined : scalar;
  }

  private gains({ members, mask }: Stretch): boolean {
    if (!isLiteral(mask, 1) && this.lanes > MAX_MASKED_LANES) return false;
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

  private loopOverAll(builder: LaneBuilder, stretch: Stretch): void {
    const counter = register("i32", false);
    builder.assign(counter, literal("i32", 0));
    const [head, after] = [builder.continueInNewBlock(), builder.newBlock()];
    this.write(builder, stretch, counter);
    builder.assign(counter, builder.binary("add", counter, 1));
    builder.branch(builder.compare("ult", counter, this.lanes), head, after);
    builder.block = after;
  }

  private loopOverActive(builder: LaneBuilder, stretch: Stretch): void {
    const left = register("i32", false);
    builder.assign(left, builder.compute("maskBits", "i32", false, [stretch.mask]));
    const [head, after] = [builder.continueInNewBlock(), builder.newBlock()];
    this.write(builder, stretch, builder.compute("ctz", "i32", false, [left]));
    builder.assign(left, builder.binary("and", left, builder.binary("sub", left, 1)));
    builder.branch(builder.compare("ne", left, 0), head, after);
    builder.block = after;
  }

  /** Writes the members for one lane. */
  private write(builder: LaneBuilder, { members }: Stretch, lane: Operand): void {
    const scalars = new Map<Operand, Operand>();
    const scalarOf = (operand: Operand): Operand => {
      if (!operand.wide) return operand;
      let scalar = scalars.get(operand) ?? this.repeated(operand);
      if (!scalar) {
        const taken = register(operand.type, false);
        builder.append({
          op: "permute",
          results: [taken],
          args: [operand, lane],
          picks: undefined,
        });
        scalar = taken;
      }
      scalars.set(operand, scalar);
      return scalar;
    };
    for (const inst of members) {
      const results = isWideAccess(inst)
        ? accessOneLane(builder, inst, lane, scalarOf)
        : [
            builder.compute(
              inst.op as PureOp,
              inst.results[0].type,
              false,
              inst.args.map(scalarOf),
            ),
          ];
      for (const [index, result] of inst.results.entries()) scalars.set(result, results[index]);
    }
  }
}

function accessOneLane(
  builder: LaneBuilder,
  inst: WideAccess,
  lane: Operand,
  scalarOf: (operand: Operand) => Operand,
): Operand[] {
  const { isLinear, pointer, base, index, values } = laneOperands(inst);
  const step = (start: Operand, count: Operand, bytes: number): Operand =>
    builder.ptradd(start, builder.binary("mul", builder.cast("sext", count, "i64"), bytes));
  const address =
    inst.op !== "atomic" && isLiteral(isLinear, 1)
      ? step(pointer, lane, inst.stride)
      : step(scalarOf(base), scalarOf(index), inst.scale);
  const operands = values.map(scalarOf);
  if (inst.op === "atomic") {
    const results = inst.results.map(({ type }) => register(type, false));
    const place = { isLinear: TRUE, pointer: address, base: address, index: literal("i32", 0) };
    builder.append({ ...inst, results, args: laneArguments(TRUE, place, operands), scale: 0 });
    return results;
  }
  const fields = inst.offsets.map((offset) => builder.ptradd(address, offset));
  for (const [field, value] of operands.entries()) builder.store(fields[field], value);
  return inst.results.map(({ type }, field) =>
    builder.load(type, false, fields[field], "ordinary"),
  );
}

/** Says whether it has changed any block, which may then lead to new ones. */
export function runOneByOne(blocks: LaneBlock[], lanes: number, mayUnroll: boolean): boolean {
  const stretches = new Stretches(blocks, lanes, mayUnroll);
  return blocks.filter((block) => stretches.rewrite(block)).length > 0;
}
