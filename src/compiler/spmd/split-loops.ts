/**
 * Splits a loop that carries more vectors than there are registers into several that each carry
 * some. A loop over `float16` values is sixteen independent recurrences, and needs no spills so.
 *
 * Needs:  canonical loops.
 * Leaves: reducible control flow, with a whole copy of the loop for each part: the values that a
 *         copy is not there for are dead code.
 */
import { exitEdges, type Loop } from "../analysis/loops.js";
import {
  type Block,
  type Func,
  type Inst,
  isInst,
  type Phi,
  phis,
  terminator,
  type Value,
} from "../ir/ir.js";
import { copyBlocks, countInsts } from "../passes/copy-blocks.js";
import { addJumpBlock, renameSource, retarget } from "../passes/edit.js";
import { hasEffect } from "../passes/remove-dead-code.js";
import type { Remark } from "../remark.js";
import type { Divergence } from "./divergence.js";
import { isWide, registersOf } from "./loop-chain.js";
import { isUniform } from "./shape.js";

const MAX_LOOP_SIZE = 2000;

/** Values that leave the loop, and the vectors that only they need. */
interface Part {
  results: Phi[];
  /** Those inside the loop, and those from outside that it reads. */
  vectors: Set<Value>;
}

/** The vectors that a value is made from, as far back as the loop's start. */
function vectorsBehind(value: Value, loop: Loop, divergence: Divergence): Set<Value> {
  const isVector = (candidate: Value): boolean => isWide(candidate, divergence);
  const vectors = new Set([value].filter(isVector));
  for (const vector of vectors) {
    if (!isInst(vector) || !loop.blocks.has(vector.block)) continue;
    vector.args.forEach((arg, index) => {
      const isStart = vector.op === "phi" && !loop.blocks.has(vector.from[index]);
      if (!isStart && isVector(arg)) vectors.add(arg);
    });
  }
  return vectors;
}

function isInside(value: Value, loop: Loop): boolean {
  return isInst(value) && loop.blocks.has(value.block);
}

/** Results that share a computation of the loop's go together, since both copies would make it. */
function independentParts(loop: Loop, exit: Block, divergence: Divergence): Part[] {
  let parts: Part[] = [];
  for (const result of phis(exit)) {
    const vectors = vectorsBehind(result.args[0], loop, divergence);
    const computed = [...vectors].filter((vector) => isInside(vector, loop));
    const shares = (part: Part): boolean => computed.some((vector) => part.vectors.has(vector));
    const joined = parts.filter(shares).reduce(merge, { results: [result], vectors });
    parts = [...parts.filter((part) => !shares(part)), joined];
  }
  return parts;
}

function merge(a: Part, b: Part): Part {
  return { results: [...a.results, ...b.results], vectors: new Set([...a.vectors, ...b.vectors]) };
}

function registersFor({ vectors }: Part, loop: Loop): number {
  let count = 0;
  for (const vector of vectors) {
    const isCarried = vector.op === "phi" && vector.block === loop.header;
    const size = registersOf(vector);
    // A value that the loop only reads can stay in memory at little cost.
    if (isCarried || !isInside(vector, loop)) count += isCarried ? size : size / 2;
  }
  return count;
}

/** Shares the parts evenly among as few loops as they fit in. */
function share(parts: Part[], loop: Loop, registers: number): Part[] {
  const count = Math.ceil(registersFor(parts.reduce(merge), loop) / registers);
  const each = Math.ceil(parts.length / Math.max(count, 1));
  return Array.from({ length: Math.ceil(parts.length / each) }, (_, index) =>
    parts.slice(index * each, (index + 1) * each).reduce(merge),
  );
}

function canSplit(loop: Loop, divergence: Divergence): boolean {
  if (loop.children.length > 0 || countInsts(loop.blocks) > MAX_LOOP_SIZE) return false;
  if (exitEdges(loop).length !== 1) return false;
  return [...loop.blocks].every((block) => {
    const [condition] = terminator(block).args;
    if (condition && !isUniform(divergence.shapeOf(condition))) return false;
    // Each copy would fetch the same cache lines.
    const loadsVector = (inst: Inst): boolean =>
      inst.op === "load" && !isUniform(divergence.shapeOf(inst));
    return !block.insts.slice(0, -1).some((inst) => hasEffect(inst) || loadsVector(inst));
  });
}

/** Puts a copy of the loop before it, from which `results` then come. */
function copyAhead(fn: Func, loop: Loop, preheader: Block, results: Phi[]): Block {
  const [{ from, to }] = exitEdges(loop);
  const copies = copyBlocks(fn, loop.blocks);
  const between = addJumpBlock(fn, loop.header);
  retarget(preheader, loop.header, copies.block(loop.header));
  retarget(copies.block(from), to, between);
  renameSource(loop.header, preheader, between);
  for (const result of results) result.args = [copies.value(result.args[0])];
  return between;
}

/** `registers` is how many the machine has. */
export function splitLoops(
  fn: Func,
  divergence: Divergence,
  registers: number,
  remarks: Remark[],
): boolean {
  const { steps, loops } = divergence.schedule;
  let changed = false;
  for (const step of steps) {
    const loop = loops.loopOf(step.block);
    if (!step.latch || !loop || !canSplit(loop, divergence)) continue;
    const parts = independentParts(loop, exitEdges(loop)[0].to, divergence);
    if (parts.length < 2) continue;
    const ahead = share(parts, loop, registers).slice(0, -1);
    if (ahead.length === 0) continue;
    let preheader = step.parent?.block as Block;
    for (const { results } of ahead) preheader = copyAhead(fn, loop, preheader, results);
    const message = `this loop is split into ${ahead.length + 1}, whose values fit in registers`;
    remarks.push({ message, position: terminator(loop.header).position });
    changed = true;
  }
  return changed;
}
