/**
 * Sub-groups as warps.
 *
 * A warp's threads need not run in step, so each instruction must name those that take part. They
 * are worked out from the control flow, and the instruction waits for them. Asking the hardware
 * would miss a thread that has not yet come back from a branch; that is left for the blocks where
 * some of the paths from a branch meet and others do not.
 */
import { Builder } from "../ir/builder.js";
import { boolConst, intConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  type Phi,
  phis,
  predecessors,
  type SubGroup,
  terminator,
  type Value,
} from "../ir/ir.js";
import { addInput, newPhi } from "../passes/edit.js";
import { resolveSubGroups } from "../passes/resolve-sub-groups.js";
import { Divergence } from "../spmd/divergence.js";
import { findMaskSources } from "../spmd/masks.js";
import { type Step, scheduleBlocks } from "../spmd/schedule.js";
import { acrossGroup } from "../spmd/shape-sources.js";
import { WARP_ITEMS } from "./launch.js";
import { type PtxText, registerBits } from "./text.js";

/** Threads that have exited, or that a small block lacks, are not waited for. */
const WHOLE_WARP = intConst("i32", -1);

/** Comes before `lowerWorkItems`, which answers the queries that it adds. */
export function resolveWarps(fn: Func): void {
  resolveSubGroups(fn, WARP_ITEMS, (builder) => {
    const ask = (query: "local_id" | "local_size", dimension: number): Value =>
      builder.cast("trunc", builder.workItem(query, intConst("i32", dimension)), "i32");
    let linear = ask("local_id", 2);
    for (const dimension of [1, 0]) {
      const before = builder.binary("mul", linear, ask("local_size", dimension));
      linear = builder.binary("add", before, ask("local_id", dimension));
    }
    const id = builder.binary("udiv", linear, intConst("i32", WARP_ITEMS));
    return { id, lane: builder.subGroup("lane") };
  });
}

/** Adds code to a block, before the instruction at `index`. */
function insertAt(fn: Func, block: Block, index: number, build: (at: Builder) => Value): Value {
  const rest = block.insts.splice(index);
  const result = build(new Builder(fn, block));
  block.insts = block.insts.concat(rest);
  return result;
}

/**
 * Gives each instruction that joins threads their mask, as a further operand. A `ballot` without
 * one asks the hardware. The masks that nothing needs are left for the writer to skip.
 *
 * Needs: the form of `canonicalizeLoops`. No pass may follow.
 */
export function nameMembers(fn: Func): void {
  const joining = fn.blocks
    .flatMap(({ insts }) => insts.filter((inst) => inst.op === "subgroup"))
    .filter(({ operation }) => operation !== "lane");
  const schedule = scheduleBlocks(fn);
  const maskSources = findMaskSources(new Divergence(schedule, acrossGroup));
  const sources = predecessors(fn);
  const masks = new Map<Block, Value>();
  const maskOf = (block: Block): Value => masks.get(block) as Value;
  const carried: Phi[] = [];

  function ownMask({ block, latch }: Step): Value {
    if (latch) {
      const phi = newPhi("i32", block);
      block.insts.unshift(phi);
      carried.push(phi);
      return phi;
    }
    const [source, ...others] = sources.get(block) as Block[];
    if (others.length > 0 || schedule.loops.loopOf(source) !== schedule.loops.loopOf(block)) {
      return insertAt(fn, block, phis(block).length, (at) =>
        at.subGroup("ballot", [boolConst(true)]),
      );
    }
    const { op, args, targets } = terminator(source);
    if (op === "jump") return maskOf(source);
    return insertAt(fn, source, -1, (at) => {
      const comes = targets[0] === block ? args[0] : at.binary("xor", args[0], boolConst(true));
      return at.subGroup("ballot", [comes, maskOf(source)]);
    });
  }

  for (const step of schedule.steps) {
    const source = maskSources[step.position];
    if (source === "start") masks.set(step.block, WHOLE_WARP);
    else
      masks.set(step.block, source === "own" ? ownMask(step) : maskOf((step.parent as Step).block));
  }
  for (const phi of carried) {
    for (const source of sources.get(phi.block) as Block[]) addInput(phi, maskOf(source), source);
  }
  for (const inst of joining) inst.args.push(maskOf(inst.block));
}

function writeShuffle(text: PtxText, { type, args: [value, index, members] }: SubGroup): string {
  const shuffle = (word: string): string =>
    text.compute(
      "i32",
      "shfl.sync.idx.b32",
      word,
      text.operand(index),
      WARP_ITEMS - 1,
      text.operand(members),
    );
  if (registerBits(type) === 32) return shuffle(text.register(value));
  const halves = [text.newRegister("i32"), text.newRegister("i32")];
  text.emit("mov.b64", `{${halves.join(", ")}}`, text.register(value));
  return text.compute(type, "mov.b64", `{${halves.map(shuffle).join(", ")}}`);
}

export function writeSubGroup(text: PtxText, inst: SubGroup): void {
  const [first, members] = inst.args;
  switch (inst.operation) {
    case "lane":
      text.define(inst, text.compute("i32", "mov.u32", "%laneid"));
      break;
    case "ballot":
      text.define(
        inst,
        members
          ? text.compute("i32", "vote.sync.ballot.b32", text.register(first), text.operand(members))
          : text.compute("i32", "activemask.b32"),
      );
      break;
    case "shuffle":
    case "broadcast":
      text.define(inst, writeShuffle(text, inst));
      break;
    case "sync":
      text.emit("bar.warp.sync", text.operand(first));
      break;
    default:
      throw new Error(`the PTX writer was asked for a sub-group's ${inst.operation}`);
  }
}
