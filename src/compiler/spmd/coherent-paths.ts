/**
 * Gives a branch or a loop whose condition is a bound on ids a second version without masks, for
 * the vectors whose lanes all agree (coherent control flow: Pharr and Mark, InPar 2012).
 *
 * A loop such as `for (i = id; i < n; i += get_global_size(0))` also pauses in each iteration, so
 * that the group reads memory in order and not a few bytes of every page (Kim et al., CGO 2015).
 *
 * Needs:  canonical loops.
 * Leaves: reducible control flow, to be made canonical again.
 */
import { asCounter } from "../analysis/counters.js";
import { exitEdges, type Loop } from "../analysis/loops.js";
import { Builder } from "../ir/builder.js";
import { boolConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  type Inst,
  isPure,
  phis,
  predecessors,
  type Terminator,
  terminator,
  type Value,
} from "../ir/ir.js";
import { copyBlocks, countInsts, joinExits } from "../passes/copy-blocks.js";
import {
  addInput,
  addJumpBlock,
  inputFrom,
  insertBeforeTerminator,
  newPure,
  renameSource,
  retarget,
} from "../passes/edit.js";
import { isBound } from "./bounds.js";
import type { Divergence } from "./divergence.js";
import type { Marks } from "./marks.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";

/** In IR instructions, for a whole kernel. `scan` takes 400. */
const BUDGET = 800;
/** A loop that steps by less stays within the cache lines that it has just read. */
const MIN_PAUSED_STEP = 64n;

interface Stride {
  counter: Value;
  step: Value;
}

export class CoherentPaths {
  private budget = BUDGET;
  /** The branches that are left for lanes that disagree. */
  private readonly versioned = new Set<Inst>();

  constructor(
    private readonly fn: Func,
    private readonly marks: Marks,
  ) {}

  /**
   * Versions what runs with all lanes on, and says whether it did. What lies inside a new version
   * is for the next call. `isReachedByAll` tells where the whole work-group is sure to come.
   */
  add(divergence: Divergence, isReachedByAll: (step: Step) => boolean): boolean {
    const { steps, loops } = divergence.schedule;
    const sources = predecessors(this.fn);
    const before = this.versioned.size;
    for (const step of steps) {
      const end = terminator(step.block);
      if (!divergence.diverges(step) || this.versioned.has(end)) continue;
      if (!isBound(end.args[0], divergence)) continue;
      const loop = loops.loopOf(step.block);
      const leavesLoop = loop && end.targets.some((target) => !loop.blocks.has(target));
      if (!leavesLoop) {
        if (divergence.waitingPast(step).length === 0) this.addToBranch(step, sources, divergence);
      } else if (step.block === loop.header) {
        const preheader = step.parent as Step;
        if (divergence.waitingPast(preheader).length > 0 || !this.canVersion(loop)) continue;
        const stride = strideThroughMemory(loop, divergence);
        this.addToLoop(
          loop,
          preheader.block,
          stride && isReachedByAll(preheader) ? stride : undefined,
        );
      }
    }
    return this.versioned.size > before;
  }

  private remark({ position }: Inst, message: string): void {
    this.marks.remarks.push({ message, position });
  }

  private afford(blocks: Block[]): boolean {
    const size = countInsts(blocks);
    const hasBarrier = blocks.some(({ insts }) => insts.some(({ op }) => op === "barrier"));
    if (hasBarrier || size > this.budget) return false;
    this.budget -= size;
    return true;
  }

  private addToBranch(step: Step, sources: Map<Block, Block[]>, divergence: Divergence): void {
    const end = terminator(step.block);
    const arms = step.targets.map((target) =>
      sources.get(target.block)?.length === 1 ? enclosedBlocks(target) : [],
    );
    if (!arms.some((arm) => accessesMemory(arm))) return;
    this.versioned.add(end);
    for (const [side, arm] of arms.entries()) {
      if (isNeverUnanimous(end, side)) continue;
      if (arm.length > 0 && !(movesLanes(arm, divergence) && this.afford(arm))) continue;
      if (arm.length > 0) this.remark(end, "this branch has a version without masks");
      const copies = copyBlocks(this.fn, arm);
      joinExits(copies);
      const [target, from] = [end.targets[side], end.block];
      this.askAllLanes(end, side, copies.block(target));
      if (arm.length > 0) continue;
      for (const phi of phis(target)) addInput(phi, inputFrom(phi, end.block), from);
    }
  }

  /** Moves `end` to a new block, behind a branch to `target` for when all lanes take one side. */
  private askAllLanes(end: Terminator, side: number, target: Block): void {
    const builder = new Builder(this.fn, end.block);
    const rest = builder.newBlock();
    for (const successor of end.targets) renameSource(successor, end.block, rest);
    end.block.insts.pop();
    const [condition] = end.args;
    const wanted = side === 0 ? condition : builder.binary("xor", condition, boolConst(true));
    this.marks.unanimous.add(builder.branch(wanted, target, rest));
    end.block = rest;
    rest.insts.push(end);
    end.args = [computeAgain(condition, end)];
  }

  /** The header runs again in the general version, and nothing else may leave the loop. */
  private canVersion(loop: Loop): boolean {
    const hasEffect = ({ op }: Inst): boolean => op === "store" || op === "atomic";
    if (loop.header.insts.some(hasEffect) || exitEdges(loop).length > 1) return false;
    return this.afford([...loop.blocks]);
  }

  private addToLoop(loop: Loop, preheader: Block, stride: Stride | undefined): void {
    const { fn, marks } = this;
    const { header } = loop;
    this.versioned.add(terminator(header));
    const copies = copyBlocks(fn, loop.blocks);
    const first = copies.block(header);
    const handOver = addJumpBlock(fn, header);
    retarget(preheader, header, first);
    for (const phi of phis(header)) phi.args[phi.from.indexOf(preheader)] = copies.value(phi);
    renameSource(header, preheader, handOver);

    const test = terminator(first);
    const staysIfTrue = loop.blocks.has(terminator(header).targets[0]);
    if (!staysIfTrue) {
      const stays = newPure("xor", "i1", [test.args[0], boolConst(true)], test);
      insertBeforeTerminator(stays, first);
      test.args = [stays];
    }
    test.targets = [test.targets[staysIfTrue ? 0 : 1], handOver];
    marks.unanimous.add(test);
    this.remark(test, "this loop has a version without masks");
    if (!stride) return;
    this.remark(test, "the work-group takes this loop's iterations together, to read in order");

    const pause = newBarrier(first);
    first.insts.splice(phis(first).length, 0, pause);
    marks.pauses.add(pause);
    marks.pausedCounters.set(copies.value(stride.counter), stride.step);
    insertBeforeTerminator(newBarrier(handOver), handOver);
  }
}

export function newBarrier(block: Block): Inst {
  return { op: "barrier", type: "void", args: [], block, position: undefined };
}

function enclosedBlocks(root: Step): Block[] {
  const steps = new Set([root]);
  for (const step of steps) for (const child of step.children) steps.add(child);
  return [...steps].map(({ block }) => block);
}

/** A bound's mask is then made only where lanes disagree: the test before needs just two of them. */
function computeAgain(condition: Value, end: Terminator): Value {
  if (!isPure(condition) || condition.type !== "i1" || condition.args[0].type === "i1") {
    return condition;
  }
  const again = newPure(condition.op, "i1", [...condition.args], condition);
  insertBeforeTerminator(again, end.block);
  return again;
}

/** Lanes with different ids cannot all equal one number. */
function isNeverUnanimous({ args: [condition] }: Terminator, side: number): boolean {
  return condition.op === (side === 0 ? "eq" : "ne");
}

function accessesOf(blocks: Iterable<Block>): Inst[] {
  return [...blocks]
    .flatMap((block) => block.insts)
    .filter(({ op }) => op === "load" || op === "store" || op === "atomic");
}

function accessesMemory(blocks: Block[]): boolean {
  return accessesOf(blocks).length > 0;
}

/** Whether a mask would slow these blocks down. Arithmetic and uniform accesses ignore it. */
function movesLanes(blocks: Block[], divergence: Divergence): boolean {
  return accessesOf(blocks).some(({ args }) => !isUniform(divergence.shapeOf(args[0])));
}

export function isLongStep(step: Value): boolean {
  return step.op !== "const" || step.bits >= MIN_PAUSED_STEP;
}

/** The counter of a loop whose work-items read side by side, and then all take a long step. */
function strideThroughMemory(loop: Loop, divergence: Divergence): Stride | undefined {
  const readsAcross = accessesOf(loop.blocks).some(({ args: [address] }) => {
    const shape = divergence.shapeOf(address);
    return address.type === "ptr.global" && shape.kind !== "varying" && shape.stride !== 0;
  });
  for (const counter of readsAcross ? phis(loop.header) : []) {
    const step = asCounter(counter, loop)?.step;
    if (!step || isUniform(divergence.shapeOf(counter))) continue;
    if (isLongStep(step) && isUniform(divergence.shapeOf(step))) return { counter, step };
  }
  return undefined;
}
