/**
 * Gives a long `else if` chain one join instead of one for each test. While an inner test runs,
 * lanes wait at every outer join with a mask and values of their own, which is quadratic.
 *
 * Short chains stay as they are, since their inner joins show which values are still uniform.
 *
 * Needs and leaves: canonical loops, blocks in reverse postorder.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { findLoops } from "../analysis/loops.js";
import {
  type Block,
  type Func,
  type Phi,
  phis,
  predecessors,
  successors,
  terminator,
  type Value,
} from "../ir/ir.js";

const MIN_CHAIN = 8;

function onlyPassesOn(block: Block): boolean {
  return terminator(block).op === "jump" && phis(block).length === block.insts.length - 1;
}

/** The joins that lead straight to another join, with that join. */
function findLinks(fn: Func, sources: Map<Block, Block[]>): Map<Block, Block> {
  const sourcesOf = (block: Block): Block[] => sources.get(block) as Block[];
  const candidates = fn.blocks.filter(
    (block) => sourcesOf(block).length > 1 && onlyPassesOn(block),
  );
  if (candidates.length < MIN_CHAIN) return new Map();

  const usedElsewhere = new Set<Block>();
  for (const block of fn.blocks) {
    for (const inst of block.insts) {
      for (const [index, arg] of inst.args.entries()) {
        if (arg.op !== "phi") continue;
        if (inst.op !== "phi" || inst.from[index] !== arg.block) usedElsewhere.add(arg.block);
      }
    }
  }
  const loops = findLoops(fn, dominatorTree(fn));
  const links = new Map<Block, Block>();
  for (const block of candidates) {
    const [next] = successors(block);
    const loop = loops.loopOf(block);
    const staysInLoop = [next, ...sourcesOf(block)].every((other) => loops.loopOf(other) === loop);
    const touchesHeader = loop?.header === next || loop?.header === block;
    if (staysInLoop && !touchesHeader && !usedElsewhere.has(block)) links.set(block, next);
  }
  return links;
}

/** The values that arrive at the chain's last join, by the block that they come from. */
type Arrivals = Map<Phi, Map<Block, Value>>;

function bypass(block: Block, sources: Block[], last: Block, arrivals: Arrivals): void {
  for (const inputs of arrivals.values()) {
    const value = inputs.get(block) as Value;
    inputs.delete(block);
    for (const source of sources) inputs.set(source, value);
    if (value.op !== "phi" || value.block !== block) continue;
    for (const [index, source] of value.from.entries()) inputs.set(source, value.args[index]);
  }
  for (const source of sources) {
    const { targets } = terminator(source);
    targets[targets.indexOf(block)] = last;
  }
}

export function mergeLongJoins(fn: Func): void {
  const sources = predecessors(fn);
  const links = findLinks(fn, sources);
  const lengths = new Map<Block, number>();
  for (const [block, next] of links) {
    lengths.set(next, Math.max(lengths.get(next) ?? 0, (lengths.get(block) ?? 0) + 1));
  }
  const removed = new Set<Block>();
  for (const [last, length] of lengths) {
    if (length < MIN_CHAIN || links.has(last)) continue;
    const arrivals: Arrivals = new Map(
      phis(last).map((phi) => [phi, new Map(phi.from.map((from, i) => [from, phi.args[i]]))]),
    );
    const open = [...(sources.get(last) as Block[])];
    for (let block = open.pop(); block; block = open.pop()) {
      const before = sources.get(block) as Block[];
      // A branch keeps two different targets.
      if (!links.has(block) || before.some((source) => successors(source).includes(last))) continue;
      bypass(block, before, last, arrivals);
      removed.add(block);
      for (const source of before) open.push(source);
    }
    for (const [phi, inputs] of arrivals)
      [phi.from, phi.args] = [[...inputs.keys()], [...inputs.values()]];
  }
  fn.blocks = fn.blocks.filter((block) => !removed.has(block));
}
