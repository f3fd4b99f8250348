/**
 * Turns `if (i < n) do { ... } while (++i < n);` back into the `while` loop that LLVM's optimizer made
 * it from. The vectorizer looks for loops that test at the top, and finds the mask of the `if` in
 * the way of what it would do with them. The `if` stays only where it has more in it than the loop.
 *
 * Needs:  a verified function with no unreachable block.
 * Leaves: the same, and the old tests for dead-code removal.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { Builder } from "../ir/builder.js";
import { undef } from "../ir/constants.js";
import {
  type Block,
  type Func,
  isInst,
  type Phi,
  phis,
  predecessors,
  terminator,
  type Value,
} from "../ir/ir.js";
import { inputFrom, renameSource, retarget } from "../passes/edit.js";
import { findPhi, findRotatedLoop, type Graph, type RotatedLoop } from "./rotated-loop.js";

function replaceTerminator(fn: Func, block: Block, target: Block): void {
  const { position, unroll } = terminator(block);
  block.insts.pop();
  Object.assign(
    new Builder(fn, block).jump(target),
    { position },
    unroll === undefined ? {} : { unroll },
  );
}

/** Gives the exit one value from the new top of the loop, for those from the guard and the loop. */
function mergeExitValues(builder: Builder, loop: RotatedLoop): void {
  const { guard, entry, latch, leaver, exit } = loop;
  const top = builder.block;
  for (const phi of phis(exit)) {
    const left = inputFrom(phi, leaver);
    const last =
      left.op === "phi" && left.block === leaver && leaver !== latch ? left.args[0] : left;
    const first = inputFrom(phi, guard);
    const known = findPhi(top.insts as Phi[], loop, first, last);
    const merged = known ?? builder.phi(phi.type, [first, last], [entry, latch]);
    const isKept = (_: unknown, i: number): boolean =>
      phi.from[i] !== guard && phi.from[i] !== leaver;
    phi.args = [...phi.args.filter(isKept), merged];
    phi.from = [...phi.from.filter(isKept), top];
  }
}

/** Makes the loop's new top, which is the builder's block, lead to the exit in the guard's place. */
function dropGuard(fn: Func, builder: Builder, loop: RotatedLoop, { sources }: Graph): void {
  const { guard, entry, latch, leaver, exit } = loop;
  const top = builder.block;
  mergeExitValues(builder, loop);
  if (guard !== entry) replaceTerminator(fn, guard, entry);
  replaceTerminator(fn, entry, top);
  const others = (sources.get(exit) as Block[]).filter((from) => from !== guard && from !== leaver);
  sources.set(exit, [...others, top]);
  if (leaver !== latch) sources.delete(leaver);
}

/** Makes it lead to the leaver, with phis for what that uses. The loop runs at least once. */
function keepGuard(builder: Builder, loop: RotatedLoop, { sources, tree }: Graph): void {
  const { entry, header, latch, leaver, exit } = loop;
  const top = builder.block;
  const carriers = new Map((top.insts as Phi[]).map((phi) => [inputFrom(phi, latch), phi]));
  const carry = (value: Value): Value => {
    if (!isInst(value) || value.block === leaver || tree.dominates(value.block, entry))
      return value;
    const { type } = value;
    const phi = carriers.get(value) ?? builder.phi(type, [undef(type), value], [entry, latch]);
    carriers.set(value, phi);
    return phi;
  };
  for (const inst of leaver.insts) inst.args = inst.args.map(carry);
  for (const phi of phis(exit)) {
    phi.args = phi.args.map((arg, i) => (phi.from[i] === leaver ? carry(arg) : arg));
  }
  renameSource(leaver, latch, top);
  retarget(entry, header, top);
  sources.set(leaver, [top]);
}

/** Gives the new block at the top of the loop. */
function unrotate(fn: Func, loop: RotatedLoop, graph: Graph): Block {
  const { entry, header, latch, leaver, exit, test } = loop;
  const side = terminator(latch).targets.indexOf(header);
  const top: Block = { insts: header.insts.splice(0, phis(header).length) };
  for (const phi of top.insts) phi.block = top;
  const builder = new Builder(fn, top);
  builder.position = test.position;
  const hasSequel = leaver !== latch && leaver.insts.length > phis(leaver).length + 1;
  if (hasSequel) keepGuard(builder, loop, graph);
  else dropGuard(fn, builder, loop, graph);
  const after = hasSequel ? leaver : exit;
  const condition = builder.pure(test.op, test.type, loop.operands);
  if (side === 0) builder.branch(condition, header, after);
  else builder.branch(condition, after, header);
  replaceTerminator(fn, latch, top);
  graph.sources.set(top, [entry, latch]).set(header, [top]);
  return top;
}

export function unrotateLoops(fn: Func): void {
  const graph = { sources: predecessors(fn), tree: dominatorTree(fn) };
  const { sources, tree } = graph;
  const originals = new Set(fn.blocks);
  const tops = new Map<Block, Block>();
  for (const header of fn.blocks) {
    const from = sources.get(header) ?? [];
    if (from.length !== 2 || !from.every((block) => originals.has(block))) continue;
    const [latches, entries] = [true, false].map((isBack) =>
      from.filter((block) => tree.dominates(header, block) === isBack),
    );
    const loop = latches.length === 1 && findRotatedLoop(header, entries[0], latches[0], graph);
    if (loop) tops.set(header, unrotate(fn, loop, graph));
  }
  fn.blocks = fn.blocks
    .filter((block) => sources.has(block))
    .flatMap((block) => [tops.get(block) ?? [], block].flat());
}
