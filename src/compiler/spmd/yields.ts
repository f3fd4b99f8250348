/**
 * Lets a sub-group wait for another of its work-group, although one thread runs them all. A loop
 * that may be waiting yields now and then: it stops at a barrier that nobody else has to reach, and
 * the vectors that have yielded take turns (`turns.ts`).
 */
import { dominatorTree } from "../analysis/dominators.js";
import { findLoops, type Loop } from "../analysis/loops.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { type Block, type Func, type Inst, predecessors, type Value } from "../ir/ir.js";
import { canonicalizeLoops } from "../passes/canonicalize-loops.js";
import { addInput, newPhi, renameSource } from "../passes/edit.js";
import type { Marks } from "./marks.js";

/** A power of two. Most such loops only retry or count, and end sooner. */
const ITERATIONS_PER_TURN = 64;

function addYield(fn: Func, { header, latches: [latch] }: Loop, sources: Block[]): Inst {
  const count = newPhi("i32", header);
  header.insts.unshift(count);
  latch.insts.pop();
  const builder = new Builder(fn, latch);
  const [pause, newLatch] = [builder.newBlock(), builder.newBlock()];
  const next = builder.binary("add", count, intConst("i32", 1));
  const sinceTurn = builder.binary("and", next, intConst("i32", ITERATIONS_PER_TURN - 1));
  builder.branch(builder.compare("eq", sinceTurn, intConst("i32", 0)), pause, newLatch);
  for (const source of sources)
    addInput(count, source === latch ? next : intConst("i32", 0), source);
  renameSource(header, latch, newLatch);

  builder.block = pause;
  const barrier = builder.sync("barrier");
  builder.jump(newLatch);
  builder.block = newLatch;
  builder.jump(header);
  return barrier;
}

/** Needs and leaves canonical loops. */
export function addYields(fn: Func, marks: Marks): void {
  const used = new Set<Value>(fn.blocks.flatMap(({ insts }) => insts.flatMap(({ args }) => args)));
  const watchesOthers = (inst: Inst): boolean =>
    (inst.op === "atomic" || (inst.op === "load" && inst.volatile)) &&
    inst.args[0].type !== "ptr.private" &&
    used.has(inst);
  const sources = predecessors(fn);
  for (const loop of findLoops(fn, dominatorTree(fn)).loops) {
    if (![...loop.blocks].some(({ insts }) => insts.some(watchesOthers))) continue;
    marks.yields.add(addYield(fn, loop, sources.get(loop.header) as Block[]));
  }
  if (marks.yields.size > 0) canonicalizeLoops(fn);
}
