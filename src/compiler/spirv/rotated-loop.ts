/** Recognizes `if (i < n) do { ... } while (++i < n);`, which LLVM's optimizer makes of a `for` loop. */
import type { DominatorTree } from "../analysis/dominators.js";
import { intConst } from "../ir/constants.js";
import {
  type Block,
  isInst,
  isPure,
  type Phi,
  type PureInst,
  phis,
  sameValue,
  terminator,
  type Value,
} from "../ir/ir.js";
import { inputFrom } from "../passes/edit.js";
import { hasBits } from "../passes/rules/rule.js";

export interface RotatedLoop {
  /** Ends in the test before the loop. */
  guard: Block;
  /** Leads into the header. It is the guard, or a block of pure instructions after it. */
  entry: Block;
  header: Block;
  latch: Block;
  /** Leads from the loop to the exit. It is the latch, or a block that only the latch leads to. */
  leaver: Block;
  exit: Block;
  /** The latch's test, and its operands in terms of the header's phis. */
  test: PureInst;
  operands: Value[];
}

export interface Graph {
  sources: Map<Block, Block[]>;
  tree: DominatorTree;
}

/** So that matching phis against each other stays cheap. */
const MAX_PHIS = 256;

/** Among a header's phis, the one that goes from `start` to `next`. */
export function findPhi(
  among: Phi[],
  { entry, latch }: Pick<RotatedLoop, "entry" | "latch">,
  start: Value,
  next: Value,
): Phi | undefined {
  return among.find(
    (phi) => sameValue(inputFrom(phi, entry), start) && sameValue(inputFrom(phi, latch), next),
  );
}

/** Whether the block has one way in and one way out. */
function isPassage(block: Block, { sources }: Graph): boolean {
  return sources.get(block)?.length === 1 && terminator(block).op === "jump";
}

/** The operands with which `test` would decide as the guard does. */
function firstOperands(
  guard: Block,
  inside: Block,
  test: PureInst,
  side: number,
  isAvailable: (value: Value) => boolean,
): Value[] | undefined {
  const { args, targets } = terminator(guard);
  const [before] = args;
  if (!isPure(before)) return undefined;
  if (before.op === test.op) return targets[side] === inside ? before.args : undefined;

  // An unsigned `0 < n` has become `n != 0`, on `n` as it was before any extension.
  if (test.op !== "ult" || side !== 0 || (before.op !== "eq" && before.op !== "ne"))
    return undefined;
  const [tested, zero] = before.args;
  if (!hasBits(zero, 0n) || targets[before.op === "ne" ? 0 : 1] !== inside) return undefined;
  const limit = test.args[1];
  const isExtended = limit.op === "zext" && limit.args[0] === tested && isAvailable(limit);
  const start = isExtended ? limit : tested;
  return [intConst(start.type, 0), start];
}

export function findRotatedLoop(
  header: Block,
  entry: Block,
  latch: Block,
  graph: Graph,
): RotatedLoop | undefined {
  const isPreheader = isPassage(entry, graph) && entry.insts.slice(0, -1).every(isPure);
  const guard = isPreheader ? (graph.sources.get(entry) as Block[])[0] : entry;
  const [first, last] = [terminator(guard), terminator(latch)];
  if (first.op !== "branch" || last.op !== "branch") return undefined;
  const inside = isPreheader ? entry : header;
  const side = last.targets.indexOf(header);
  const [exit, after] = [first.targets[1 - first.targets.indexOf(inside)], last.targets[1 - side]];
  const leaver = after === exit ? latch : after;
  const isPassed = isPassage(after, graph) && terminator(after).targets[0] === exit;
  if (after !== exit && !isPassed) return undefined;
  if (phis(header).length + phis(exit).length > MAX_PHIS) return undefined;

  const [test] = last.args;
  if (!isPure(test)) return undefined;
  const isAvailable = (value: Value): boolean =>
    isInst(value) && graph.tree.dominates(value.block, entry);
  const operands = firstOperands(guard, inside, test, side, isAvailable)?.map((start, i) => {
    const next = test.args[i];
    const isInvariant = sameValue(start, next) && !(isInst(next) && next.block === header);
    return isInvariant ? next : findPhi(phis(header), { entry, latch }, start, next);
  });
  if (!operands?.every((operand) => operand !== undefined)) return undefined;
  return { guard, entry, header, latch, leaver, exit, test, operands };
}
