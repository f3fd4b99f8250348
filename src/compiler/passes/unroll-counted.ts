/**
 * Puts before a small counted loop a copy that runs several iterations with no test between them,
 * so that their loads are in flight together. The original runs the iterations that are left.
 *
 * Needs:  an innermost loop, in the form of `canonicalizeLoops`.
 * Leaves: reducible control flow, and instructions to fold.
 */

import { asCounter, isInvariant } from "../analysis/counters.js";
import type { Loop } from "../analysis/loops.js";
import { fullRange } from "../analysis/ranges.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  isTerminator,
  type Phi,
  type PureInst,
  phis,
  successors,
  terminator,
  type Value,
} from "../ir/ir.js";
import { addInput, appendCopy, inputFrom, newJump, retarget } from "./edit.js";

const MAX_BODY_SIZE = 80;
/** So that the distance that the copies cover cannot overflow. */
const MAX_STEP = 2 ** 26;

export interface Copies {
  knownLimit: number;
  unknownLimit: number;
}

/** The test `counter < limit`, if it is the header's and nothing else leaves the loop. */
function onlyTest(loop: Loop): PureInst | undefined {
  const end = terminator(loop.header);
  const test = end.args.at(0);
  if (test?.op !== "slt" && test?.op !== "ult") return undefined;
  const [counter, limit] = test.args;
  if (counter.type !== "i32" && counter.type !== "i64") return undefined;
  if (!asCounter(counter, loop) || !isInvariant(limit, loop)) return undefined;
  const stays = (block: Block): boolean => loop.blocks.has(block);
  const body = [...loop.blocks].slice(1);
  const [inside, outside] = end.targets;
  const hasOneExit = stays(inside) && !stays(outside) && body.flatMap(successors).every(stays);
  return hasOneExit ? test : undefined;
}

function isWorthwhile(loop: Loop): boolean {
  const insts = [...loop.blocks].flatMap((block) => block.insts);
  if (insts.length > MAX_BODY_SIZE || terminator(loop.latches[0]).unroll !== undefined)
    return false;
  // Work-items with different counts would part between the copy and the original.
  return insts.every(({ op }) => op !== "barrier" && op !== "subgroup");
}

/** While the counter is below this, the next `copies` iterations all pass the test. */
function earlyLimit(builder: Builder, test: PureInst, step: Value, copies: number): Value {
  const { type } = step;
  const isSigned = test.op === "slt";
  const least = intConst(type, isSigned ? fullRange(type).low : 0);
  const span = builder.binary("mul", step, intConst(type, copies - 1));
  const floor = builder.binary("add", least, span);
  const raised = builder.binary(isSigned ? "smax" : "umax", test.args[1], floor);
  const isSmallStep = builder.compare("ule", step, intConst(type, MAX_STEP));
  return builder.select(isSmallStep, builder.binary("sub", raised, span), least);
}

/**
 * Copies one iteration, without its test, from the builder's block on. `state` has the values of
 * the header's phis, and the result has the next ones. Leaves the builder at the iteration's end.
 */
function copyIteration(builder: Builder, loop: Loop, state: Value[]): Value[] {
  const { header, latches } = loop;
  const values = new Map<Value, Value>(phis(header).map((phi, i) => [phi, state[i]]));
  const copyOf = (value: Value): Value => values.get(value) ?? value;
  const blocks = new Map(
    [...loop.blocks].map((block) => [block, block === header ? builder.block : builder.newBlock()]),
  );
  const blockOf = (block: Block): Block => blocks.get(block) as Block;
  for (const [block, target] of blocks) {
    for (const inst of block.insts) {
      if (values.has(inst) || inst === terminator(latches[0])) continue;
      if (inst === terminator(header)) {
        target.insts.push(newJump(blockOf(inst.targets[0]), { ...inst, block: target }));
        continue;
      }
      const copy = appendCopy(inst, target, inst.args.map(copyOf));
      if (copy.op === "phi") copy.from = copy.from.map(blockOf);
      if (isTerminator(copy)) copy.targets = copy.targets.map(blockOf);
      values.set(inst, copy);
    }
  }
  builder.block = blockOf(latches[0]);
  return phis(header).map((phi) => copyOf(inputFrom(phi, latches[0])));
}

export function unrollCounted(fn: Func, loop: Loop, preheader: Block, counts: Copies): boolean {
  const test = onlyTest(loop);
  const step = test && asCounter(test.args[0], loop)?.step;
  if (!test || !step || !isWorthwhile(loop)) return false;
  const copies = test.args[1].op === "const" ? counts.knownLimit : counts.unknownLimit;
  const originals = phis(loop.header);

  const builder = new Builder(fn, preheader);
  const [setup, header, body] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
  retarget(preheader, loop.header, setup);
  builder.block = setup;
  const limit = earlyLimit(builder, test, step, copies);
  builder.jump(header);

  builder.block = header;
  const carried = originals.map((phi) =>
    builder.phi(phi.type, [inputFrom(phi, preheader)], [setup]),
  );
  const counter = carried[originals.indexOf(test.args[0] as Phi)];
  builder.branch(builder.pure(test.op, "i1", [counter, limit]), body, loop.header);

  builder.block = body;
  let state: Value[] = carried;
  for (let copy = 0; copy < copies; copy++) state = copyIteration(builder, loop, state);
  builder.jump(header).unroll = 1;
  terminator(loop.latches[0]).unroll = 1;

  for (const [i, phi] of originals.entries()) {
    addInput(carried[i], state[i], builder.block);
    const entry = phi.from.indexOf(preheader);
    phi.args[entry] = carried[i];
    phi.from[entry] = header;
  }
  return true;
}
