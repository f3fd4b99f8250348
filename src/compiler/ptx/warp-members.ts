/**
 * Which threads of a warp take part in each sub-group instruction.
 *
 * A warp's threads need not run in step, so each instruction must name its members, and waits for
 * them. Asking the hardware would miss a thread that has not yet come back from a branch. So a block
 * has the mask of one that encloses it, or the result of a vote at the branch that leads to it.
 *
 * Where only some paths from a branch meet, as in `if (a || b)` or after a `break`, there is no such
 * branch. One is made: all the paths meet first, and part again by a number that each brings.
 */
import { Builder } from "../ir/builder.js";
import { boolConst, intConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  type Inst,
  type Phi,
  phis,
  predecessors,
  successors,
  terminator,
  type Value,
} from "../ir/ir.js";
import { addDispatcher } from "../passes/add-dispatcher.js";
import { canonicalizeLoops } from "../passes/canonicalize-loops.js";
import { addInput, gatherEdges, newPhi } from "../passes/edit.js";
import { Divergence } from "../spmd/divergence.js";
import { findMaskSources, type MaskSource } from "../spmd/masks.js";
import { type Step, scheduleBlocks } from "../spmd/schedule.js";
import { acrossGroup } from "../spmd/shape-sources.js";

/** Threads that have exited, or that a small block lacks, are not waited for. */
const WHOLE_WARP = intConst("i32", -1);

interface MaskPlan {
  steps: Step[];
  sources: Map<Block, Block[]>;
  /** Only the blocks whose mask something needs. */
  kinds: Map<Block, MaskSource | "meeting">;
}

function joinsThreads(inst: Inst): boolean {
  return inst.op === "subgroup" && inst.operation !== "lane";
}

function planMasks(fn: Func): MaskPlan {
  const schedule = scheduleBlocks(fn);
  const { steps, loops } = schedule;
  const maskSources = findMaskSources(new Divergence(schedule, acrossGroup));
  const stepOf = new Map(steps.map((step) => [step.block, step]));
  const sources = predecessors(fn);
  const kinds: MaskPlan["kinds"] = new Map();
  const needed = new Set(fn.blocks.filter(({ insts }) => insts.some(joinsThreads)));
  for (const block of needed) {
    const { position, parent, latch } = stepOf.get(block) as Step;
    const from = sources.get(block) as Block[];
    const hasOneWayIn = from.length === 1 && loops.loopOf(from[0]) === loops.loopOf(block);
    const source = maskSources[position];
    const kind = source === "own" && !latch && !hasOneWayIn ? "meeting" : source;
    kinds.set(block, kind);
    if (kind === "own") for (const earlier of from) needed.add(earlier);
    else if (kind !== "start") needed.add((parent as Step).block);
  }
  return { steps, sources, kinds };
}

/** Like `gatherEdges`, but every value on its way to `target` passes a phi of the new block. */
function gatherValues(fn: Func, from: Block[], target: Block): Block {
  const block = gatherEdges(fn, from, target);
  const merged = new Set<Value>(phis(block));
  for (const phi of phis(target)) {
    const index = phi.from.indexOf(block);
    if (merged.has(phi.args[index])) continue;
    const relay = newPhi(phi.type, block);
    for (const source of from) addInput(relay, phi.args[index], source);
    block.insts.unshift(relay);
    phi.args[index] = relay;
  }
  return block;
}

/** Sends the edges from `blocks` to the targets that `isAhead` through one dispatcher. */
function funnel(fn: Func, blocks: Block[], isAhead: (target: Block) => boolean): void {
  const edges = new Map<Block, Block[]>();
  for (const block of blocks) {
    for (const target of successors(block).filter(isAhead)) {
      if (edges.has(target)) edges.get(target)?.push(block);
      else edges.set(target, [block]);
    }
  }
  const entries = new Map(
    [...edges].map(([target, from]) => [gatherValues(fn, from, target), from]),
  );
  addDispatcher(fn, [...entries.keys()], (entry) => entries.get(entry) as Block[]);
}

/**
 * What lies between a block and its parent in the schedule dominates nothing later, so its edges
 * can be moved without taking a use from its definition.
 */
function funnelMeetings(fn: Func, { steps, kinds }: MaskPlan): void {
  const positions = new Map(steps.map(({ block, position }) => [block, position]));
  const passed: Block[] = [];
  const indices = new Map<Step | undefined, number>();
  for (const step of steps) {
    if (kinds.get(step.block) === "meeting") {
      const count = fn.blocks.length;
      const between = passed.slice(indices.get(step.parent));
      funnel(fn, between, (target) => (positions.get(target) ?? -1) >= step.position);
      for (const added of fn.blocks.slice(count)) passed.push(added);
    }
    indices.set(step, passed.length);
    passed.push(step.block);
  }
  canonicalizeLoops(fn);
}

/** The threads among `members` that go from `source` to `target`. */
function voteAtEnd(fn: Func, source: Block, target: Block, members: Value): Value {
  const end = terminator(source);
  if (end.op === "jump") return members;
  source.insts.pop();
  const builder = new Builder(fn, source);
  const [condition] = end.args;
  const comes =
    end.targets[0] === target ? condition : builder.binary("xor", condition, boolConst(true));
  const vote = builder.subGroup("ballot", [comes, members]);
  source.insts.push(end);
  return vote;
}

/**
 * Gives each instruction that joins threads their mask, as a further operand.
 *
 * Needs: the form of `canonicalizeLoops`. No pass may follow.
 */
export function nameMembers(fn: Func): void {
  let plan = planMasks(fn);
  // A dispatcher can make a uniform branch's paths look divergent, and so show further meetings.
  while ([...plan.kinds.values()].includes("meeting")) {
    funnelMeetings(fn, plan);
    plan = planMasks(fn);
  }
  const joining = fn.blocks.flatMap(({ insts }) => insts.filter(joinsThreads));
  const sourcesOf = (block: Block): Block[] => plan.sources.get(block) as Block[];
  const masks = new Map<Block, Value>();
  const maskOf = (block: Block): Value => masks.get(block) as Value;
  const carried: Phi[] = [];

  function ownMask({ block, latch }: Step): Value {
    const [source] = sourcesOf(block);
    if (!latch) return voteAtEnd(fn, source, block, maskOf(source));
    const phi = newPhi("i32", block);
    block.insts.unshift(phi);
    carried.push(phi);
    return phi;
  }

  for (const step of plan.steps) {
    const kind = plan.kinds.get(step.block);
    if (kind === "start") masks.set(step.block, WHOLE_WARP);
    else if (kind === "parent") masks.set(step.block, maskOf((step.parent as Step).block));
    else if (kind === "own") masks.set(step.block, ownMask(step));
  }
  for (const phi of carried) {
    for (const source of sourcesOf(phi.block)) addInput(phi, maskOf(source), source);
  }
  for (const inst of joining) inst.args.push(maskOf(inst.block));
}
