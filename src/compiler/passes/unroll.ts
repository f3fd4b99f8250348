/**
 * Unrolls the loops that `plan-unrolling.ts` picks. Copies of the body are chained between the
 * latch and the header, each with its own exits. Where the trip count is known, only one copy can
 * end the loop by that test; if that happens on the first pass through it, the loop is gone.
 *
 * Needs:  the form of `canonicalizeLoops`.
 * Leaves: reducible control flow and no unreachable blocks. The copies are not folded yet.
 */
import { exitEdges } from "../analysis/loops.js";
import { counterInputs, type ExitTest } from "../analysis/trip-count.js";
import { type Func, isTerminator, type Phi, phis, terminator } from "../ir/ir.js";
import type { CanonicalLoops } from "./canonicalize-loops.js";
import { BlockCopies } from "./copy-blocks.js";
import { addInput, appendCopy, inputFrom, pruneBlocks, turnIntoJump } from "./edit.js";
import { planUnrolling, type UnrollBudget, type UnrollPlan } from "./plan-unrolling.js";

/** Takes what it adds from `budget`. */
export function unrollLoops(fn: Func, loops: CanonicalLoops, budget: UnrollBudget): boolean {
  const plans = planUnrolling(fn, loops, budget);
  if (plans.length === 0) return false;
  for (const plan of plans) unroll(fn, plan);
  pruneBlocks(fn);
  return true;
}

function unroll(fn: Func, plan: UnrollPlan): void {
  const { loop, counted } = plan;
  const [latch] = loop.latches;
  const exitInputs = exitEdges(loop).flatMap(({ from, to }) =>
    phis(to).map((phi) => ({ phi, from, value: inputFrom(phi, from) })),
  );
  // The first, being empty, stands for the original.
  const copies = [new BlockCopies()];
  while (copies.length < plan.copies) {
    const copy = copyBody(fn, plan, copies[copies.length - 1]);
    for (const { phi, from, value } of exitInputs) {
      addInput(phi, copy.value(value), copy.block(from));
    }
    copies.push(copy);
  }

  const last = copies[copies.length - 1];
  for (const phi of phis(loop.header)) {
    const back = phi.from.indexOf(latch);
    phi.args[back] = last.value(phi.args[back]);
    phi.from[back] = last.block(latch);
  }
  copies.forEach((copy, i) => {
    const end = terminator(copy.block(latch));
    end.targets = [copies[(i + 1) % copies.length].block(loop.header)];
    end.unroll = copy === last ? 1 : undefined;
  });
  if (counted) settleTests(copies, counted.test, counted.trips);
}

function copyBody(fn: Func, { loop }: UnrollPlan, previous: BlockCopies): BlockCopies {
  const copy = new BlockCopies();
  for (const block of loop.blocks) copy.blocks.set(block, { insts: [] });
  const copiedPhis: Phi[] = [];
  for (const [original, block] of copy.blocks) {
    fn.blocks.push(block);
    for (const inst of original.insts) {
      if (inst.op === "phi" && original === loop.header) {
        copy.values.set(inst, previous.value(counterInputs(inst, loop).next));
        continue;
      }
      const args = inst.op === "phi" ? inst.args : inst.args.map((arg) => copy.value(arg));
      const added = appendCopy(inst, block, args);
      copy.values.set(inst, added);
      if (added.op === "phi") copiedPhis.push(added);
      else if (isTerminator(added)) added.targets = added.targets.map((to) => copy.block(to));
    }
  }
  for (const phi of copiedPhis) {
    phi.args = phi.args.map((arg) => copy.value(arg));
    phi.from = phi.from.map((from) => copy.block(from));
  }
  return copy;
}

/** Replaces the counted test by a jump in each copy where its outcome is always the same. */
function settleTests(copies: BlockCopies[], test: ExitTest, trips: number): void {
  const isWholeCondition = terminator(test.block).args[0] === test.condition;
  const [exit, stay] = test.leavesOn ? [0, 1] : [1, 0];
  copies.forEach((copy, i) => {
    const end = terminator(copy.block(test.block));
    if (i === trips) turnIntoJump(end, end.targets[exit]);
    else if (isWholeCondition && i !== trips % copies.length) turnIntoJump(end, end.targets[stay]);
  });
}
