/**
 * Splits the test of a loop such as `while (i < n && z < 4)`, so that its uniform half is a plain
 * branch and no part of the mask.
 *
 * Needs:  canonical loops.
 * Leaves: reducible control flow, to be made canonical again.
 */
import { Builder } from "../ir/builder.js";
import { type Func, phis, terminator } from "../ir/ir.js";
import { addInput, inputFrom, renameSource } from "../passes/edit.js";
import type { Remark } from "../remark.js";
import type { Divergence } from "./divergence.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";

function splitExit(fn: Func, step: Step, divergence: Divergence): boolean {
  const end = terminator(step.block);
  const loop = divergence.schedule.loops.loopOf(step.block);
  if (!loop || loop.children.length > 0 || !divergence.diverges(step)) return false;
  const [condition] = end.args;
  if (condition.op !== "and" && condition.op !== "or") return false;
  // The side that either half alone can decide on.
  const exit = end.targets[condition.op === "and" ? 1 : 0];
  const common = condition.args.findIndex((half) => isUniform(divergence.shapeOf(half)));
  if (loop.blocks.has(exit) || common < 0) return false;

  const builder = new Builder(fn, step.block);
  builder.position = end.position;
  const rest = builder.newBlock();
  for (const target of end.targets) renameSource(target, step.block, rest);
  step.block.insts.pop();
  const [ifTrue, ifFalse] = end.targets.map((target) => (target === exit ? exit : rest));
  builder.branch(condition.args[common], ifTrue, ifFalse);
  for (const phi of phis(exit)) addInput(phi, inputFrom(phi, rest), step.block);
  end.args = [condition.args[1 - common]];
  end.block = rest;
  rest.insts.push(end);
  return true;
}

/** Says whether it has changed anything. */
export function splitExits(fn: Func, divergence: Divergence, remarks: Remark[]): boolean {
  const split = divergence.schedule.steps.filter((step) => splitExit(fn, step, divergence));
  const message = "the part of this condition that all work-items share is tested apart";
  for (const { block } of split) remarks.push({ message, position: terminator(block).position });
  return split.length > 0;
}
