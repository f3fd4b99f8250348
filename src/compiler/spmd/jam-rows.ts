/**
 * Runs several rows of work-items through one body, as a hand-written matrix product does. What the
 * rows have in common is loaded once, and their sums do not wait for each other (thread coarsening:
 * Magni et al., SC 2013).
 *
 * Needs:  canonical loops.
 * Leaves: the same control flow, with each value that depends on the row made for every row.
 */
import { Builder } from "../ir/builder.js";
import { boolConst, intConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  type Inst,
  isPure,
  isTerminator,
  phis,
  type Terminator,
  terminator,
  type Value,
} from "../ir/ir.js";
import { canonicalizeLoops } from "../passes/canonicalize-loops.js";
import { appendCopy, insertBeforeTerminator, newPure } from "../passes/edit.js";
import { isBound } from "./bounds.js";
import { Divergence } from "./divergence.js";
import type { Marks } from "./marks.js";
import { findOpening } from "./opening.js";
import { scheduleBlocks } from "./schedule.js";
import { isUniform } from "./shape.js";
import { acrossRows, isIdIn } from "./shape-sources.js";

function onlyReturns(block: Block): boolean {
  const [first] = block.insts;
  return (
    first.op === "return" || (first.op === "jump" && first.targets[0].insts[0].op === "return")
  );
}

/** Lets a vector pass `if (x >= width || y >= height) return` only whole. Any other restarts. */
export function restartAtGuards(fn: Func, divergence: Divergence, marks: Marks): void {
  for (const step of findOpening(divergence.schedule).guards) {
    if (divergence.waitingPast(step).length > 0) continue;
    const end = terminator(step.block);
    const leaves = end.op === "branch" ? end.targets.findIndex(onlyReturns) : -1;
    if (leaves < 0 || !isBound(end.args[0], divergence)) continue;
    if (leaves === 0) {
      const stays = newPure("xor", "i1", [end.args[0], boolConst(true)], end);
      insertBeforeTerminator(stays, step.block);
      end.args = [stays];
    }
    const builder = new Builder(fn, step.block);
    builder.block = builder.newBlock();
    builder.return();
    end.targets = [end.targets[1 - leaves], builder.block];
    marks.unanimous.add(end);
    marks.restarts.add(builder.block);
  }
  canonicalizeLoops(fn);
}

/** How values differ from row to row, if all rows take the same way through the function. */
export function studyRows(fn: Func, dimension: number, marks: Marks): Divergence | undefined {
  const rows = new Divergence(scheduleBlocks(fn), acrossRows(dimension), {
    unanimous: marks.unanimous,
  });
  const isVolatile = (inst: Inst): boolean => "volatile" in inst && inst.volatile;
  const { steps } = rows.schedule;
  const parts = steps.some((step) => rows.diverges(step) || step.block.insts.some(isVolatile));
  return parts ? undefined : rows;
}

/**
 * Cuts a block's instructions into the pieces that are copied one row after another: single
 * instructions, but a run of stores whole, so that a row's neighbouring fields stay together.
 */
function piecesOf(insts: Inst[]): Inst[][] {
  const pieces: Inst[][] = [];
  let hasStore = false;
  for (const inst of insts) {
    if (!hasStore || !(inst.op === "store" || isPure(inst))) {
      pieces.push([]);
      hasStore = false;
    }
    pieces[pieces.length - 1].push(inst);
    hasStore ||= inst.op === "store";
  }
  return pieces;
}

export function jamRows(fn: Func, rows: Divergence, dimension: number, count: number): void {
  /** For each row after the first, whose instructions are the originals. */
  const copies = Array.from({ length: count - 1 }, () => new Map<Value, Value>());
  const isPerRow = (inst: Inst): boolean =>
    inst.op === "store" || inst.op === "atomic" || !isUniform(rows.shapeOf(inst));

  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    for (const piece of piecesOf(block.insts.splice(0))) {
      const [first] = piece;
      if (isTerminator(first)) requireAllRows(builder, first, copies);
      block.insts.push(...piece);
      for (const [index, ofRow] of copies.entries()) {
        for (const inst of piece.filter(isPerRow)) {
          const args = inst.args.map((arg) => ofRow.get(arg) ?? arg);
          const copy = isIdIn(dimension, inst)
            ? builder.binary("add", inst, intConst("i64", index + 1))
            : appendCopy(inst, block, args);
          ofRow.set(inst, copy);
        }
      }
    }
  }
  // What comes round a loop was not copied yet when its phi was.
  for (const ofRow of copies) {
    for (const phi of fn.blocks.flatMap(phis)) {
      const copy = ofRow.get(phi);
      if (copy?.op === "phi") copy.args = phi.args.map((arg) => ofRow.get(arg) ?? arg);
    }
  }
}

/** Only a guard's condition can differ between rows. */
function requireAllRows(builder: Builder, end: Terminator, copies: Map<Value, Value>[]): void {
  const [condition] = end.args;
  for (const ofRow of copies) {
    const inRow = ofRow.get(condition);
    if (inRow) end.args = [builder.binary("and", end.args[0], inRow)];
  }
}
