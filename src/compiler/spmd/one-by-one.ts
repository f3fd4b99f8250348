/**
 * Runs a block's accesses for one lane after another, where vectors would be put together only to be
 * taken apart again: `tree[2 * s * i] += tree[2 * s * i - s]`, or `atomic_inc(&counts[bytes[i]])`.
 *
 * Needs: widened code without unused instructions, of a kernel that cannot tell which work-items run
 *        together.
 */
import type { PureOp } from "../ir/ops.js";
import { LaneBuilder } from "./lane-builder.js";
import {
  isLiteral,
  type LaneBlock,
  laneArguments,
  laneOperands,
  literal,
  type Operand,
  register,
} from "./lane-ir.js";
import { fieldCount, isWideAccess, type Stretch, Stretches, type WideAccess } from "./stretches.js";

/** `maskBits` gives no more. */
const MAX_MASKED_LANES = 32;
/** In scalar instructions. A longer stretch becomes a loop over the lanes. */
const MAX_UNROLLED_SIZE = 160;

const TRUE = literal("i1", 1);

class StretchWriter {
  constructor(
    private readonly stretches: Stretches,
    private readonly lanes: number,
    private readonly mayUnroll: boolean,
  ) {}

  /** Says whether it has changed the block. */
  rewrite(block: LaneBlock): boolean {
    const stretch = this.stretches.find(block);
    if (!stretch) return false;
    const isMasked = !isLiteral(stretch.mask, 1);
    if (isMasked && this.lanes > MAX_MASKED_LANES) return false;

    const { exit } = block;
    const builder = new LaneBuilder();
    builder.block = block;
    block.insts = stretch.before;
    const size = this.lanes * stretch.members.reduce((sum, inst) => sum + fieldCount(inst), 0);
    if (isMasked) this.loopOverActive(builder, stretch);
    else if (this.mayUnroll && size <= MAX_UNROLLED_SIZE) this.unroll(builder, stretch);
    else this.loopOverAll(builder, stretch);
    for (const inst of stretch.after) builder.append(inst);
    builder.block.exit = exit;
    return true;
  }

  private unroll(builder: LaneBuilder, stretch: Stretch): void {
    for (let lane = 0; lane < this.lanes; lane++)
      this.write(builder, stretch, literal("i32", lane));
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
      let scalar = scalars.get(operand) ?? this.stretches.repeated(operand);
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
  const writer = new StretchWriter(new Stretches(blocks), lanes, mayUnroll);
  return blocks.filter((block) => writer.rewrite(block)).length > 0;
}
