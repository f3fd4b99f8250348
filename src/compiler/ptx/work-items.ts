/**
 * Answers work-item queries from the hardware's ids and the launch header, in 32 bits where the
 * variant allows. Gives each thread its turns, and skips the work-items that lie past the range.
 *
 * Needs:  calls inlined.
 * Leaves: two queries only, with new meanings: `local_id` is the thread's index in its block, and
 *         `group_id` is the block's index in its grid.
 */
import { specialize } from "../cpu/specialize.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import {
  type Block,
  type Const,
  type Func,
  replaceValues,
  successors,
  terminator,
  type Value,
} from "../ir/ir.js";
import type { WorkItemQuery } from "../ir/ops.js";
import { byteSize, type Type } from "../ir/types.js";
import { addInput, renameSource, turnIntoJump } from "../passes/edit.js";
import { launchLayout } from "./launch.js";
import { hasFlatBlocks, type PtxVariant } from "./plan.js";

export function lowerWorkItems(fn: Func, variant: PtxVariant): void {
  if (!variant.wholeGroups) guardRange(fn, variant);
  const turn = variant.turns > 1 ? takeTurns(fn, variant.turns) : intConst("i32", 0);
  specialize(fn, variant);
  const replacements = new Map<Value, Value>();
  for (const block of fn.blocks) {
    const queries = new Queries(new Builder(fn, block), variant, turn);
    for (const inst of block.insts.splice(0)) {
      if (inst.op !== "workitem") block.insts.push(inst);
      else replacements.set(inst, queries.answer(inst.query, Number((inst.args[0] as Const).bits)));
    }
  }
  replaceValues(fn, replacements);
}

/** Moves all but the allocas from the entry to a new block, and leaves the builder in the entry. */
function openEntry(fn: Func): { builder: Builder; body: Block } {
  const [entry] = fn.blocks;
  const builder = new Builder(fn, entry);
  const body = builder.newBlock();
  for (const inst of entry.insts.splice(0)) {
    inst.block = inst.op === "alloca" ? entry : body;
    inst.block.insts.push(inst);
  }
  for (const target of successors(body)) renameSource(target, entry, body);
  return { builder, body };
}

/** Wraps the kernel in a loop, and gives its counter. */
function takeTurns(fn: Func, turns: number): Value {
  const returns = fn.blocks.map(terminator).filter(({ op }) => op === "return");
  const { builder, body } = openEntry(fn);
  const [header, latch, exit] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
  builder.jump(header);
  builder.block = header;
  const turn = builder.phi("i32", [intConst("i32", 0)], [fn.blocks[0]]);
  builder.branch(builder.compare("slt", turn, intConst("i32", turns)), body, exit);
  for (const end of returns) turnIntoJump(end, latch);
  builder.block = latch;
  addInput(turn, builder.binary("add", turn, intConst("i32", 1), true), latch);
  builder.jump(header);
  builder.block = exit;
  builder.return();
  return turn;
}

function guardRange(fn: Func, { localSize }: PtxVariant): void {
  const { builder, body } = openEntry(fn);
  const exit = builder.newBlock();
  const ask = (query: WorkItemQuery, dimension: number): Value =>
    builder.workItem(query, intConst("i32", dimension));
  const isInRange = (d: number): Value => {
    const position = builder.binary("sub", ask("global_id", d), ask("global_offset", d));
    return builder.compare("ult", position, ask("global_size", d));
  };
  const isInside = localSize
    ? [0, 1, 2].map(isInRange).reduce((all, test) => builder.binary("and", all, test))
    : builder.compare("ult", ask("local_id", 2), ask("local_size", 2));
  builder.branch(isInside, body, exit);
  builder.block = exit;
  builder.return();
}

class Queries {
  /** Holds every id and size of the launch. */
  private readonly type: Type;

  constructor(
    private readonly builder: Builder,
    private readonly variant: PtxVariant,
    private readonly turn: Value,
  ) {
    this.type = variant.smallRange ? "i32" : "i64";
  }

  answer(query: WorkItemQuery, dimension: number): Value {
    return this.widen(this.narrowAnswer(query, dimension), "i64");
  }

  private narrowAnswer(query: WorkItemQuery, dimension: number): Value {
    switch (query) {
      case "global_id":
        return this.globalId(dimension);
      case "local_id":
        return this.localId(dimension);
      case "group_id":
        return this.groupId(dimension);
      case "local_size":
        return this.localSize(dimension);
      case "enqueued_local_size":
        return this.enqueuedSize(dimension);
      case "global_size":
        return this.header(this.type, launchLayout.globalSize + 8 * dimension);
      case "num_groups":
        return this.header(this.type, launchLayout.groupCount + 8 * dimension);
      case "global_offset":
        return this.header(this.type, launchLayout.globalOffset + 8 * dimension);
    }
  }

  private globalId(dimension: number): Value {
    const { builder, type } = this;
    const size = this.widen(this.enqueuedSize(dimension), type);
    const turns = dimension === 0 ? this.variant.turns : 1;
    const covered = builder.binary("mul", size, intConst(type, turns));
    const terms = [
      builder.binary("mul", this.groupId(dimension), covered),
      this.widen(this.localId(dimension), type),
    ];
    if (!this.variant.zeroOffset) terms.push(this.narrowAnswer("global_offset", dimension));
    if (turns > 1) terms.push(builder.binary("mul", this.widen(this.turn, type), size));
    return terms.reduce((sum, term) => builder.binary("add", sum, term, type === "i32"));
  }

  private localId(dimension: number): Value {
    if (this.variant.localSize?.[dimension] === 1) return intConst("i32", 0);
    if (!hasFlatBlocks(this.variant)) return this.hardwareId("local_id", dimension);
    let id = this.hardwareId("local_id", 0);
    for (let d = 0; d < dimension; d++) id = this.builder.binary("udiv", id, this.localSize(d));
    // The surplus threads of a smaller group lie past its last dimension.
    if (dimension === 2 && !this.variant.localSize) return id;
    return this.builder.binary("urem", id, this.localSize(dimension));
  }

  private groupId(dimension: number): Value {
    const id = this.hardwareId("group_id", dimension);
    if (this.variant.smallRange) return id;
    const first = this.header("i64", launchLayout.firstGroup + 8 * dimension);
    return this.builder.binary("add", this.widen(id, "i64"), first);
  }

  private localSize(dimension: number): Value {
    const { builder, type } = this;
    const enqueued = this.enqueuedSize(dimension);
    if (this.variant.localSize) return enqueued;
    const full = this.widen(enqueued, type);
    const before = builder.binary("mul", this.groupId(dimension), full);
    const left = builder.binary("sub", this.narrowAnswer("global_size", dimension), before);
    const size = builder.binary("umin", full, left);
    return type === "i32" ? size : builder.cast("trunc", size, "i32");
  }

  private enqueuedSize(dimension: number): Value {
    const known = this.variant.localSize?.[dimension];
    if (known !== undefined) return intConst("i32", known);
    return this.header("i32", launchLayout.localSize + 4 * dimension);
  }

  private hardwareId(query: "local_id" | "group_id", dimension: number): Value {
    const { builder } = this;
    return builder.cast("trunc", builder.workItem(query, intConst("i32", dimension)), "i32");
  }

  /** The header lies just before the arguments. */
  private header(type: Type, offset: number): Value {
    const { builder } = this;
    const distance = intConst("i64", offset - launchLayout.arguments);
    const address = builder.ptradd(builder.launch("arguments"), distance);
    return builder.load(type, address, byteSize(type));
  }

  private widen(value: Value, type: Type): Value {
    return value.type === type ? value : this.builder.cast("zext", value, type);
  }
}
