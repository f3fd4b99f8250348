/**
 * Decides which loops `unroll.ts` copies, and how often. LLVM takes about 0.1 ms an instruction,
 * so a loop is unrolled only when the result is small, when it frees a private array from memory,
 * or when the source asks. Sizes are estimates of what is left after folding.
 */
import type { Loop } from "../analysis/loops.js";
import { rootObject, splitAddress } from "../analysis/memory.js";
import {
  counterInputs,
  countersBehind,
  type ExitTest,
  exitTests,
  tripCount,
} from "../analysis/trip-count.js";
import { type Func, type Inst, isInst, isPure, phis, terminator, type Value } from "../ir/ir.js";
import type { CanonicalLoops } from "./canonicalize-loops.js";

/** The instructions that all unrolling may add to one kernel. */
export const UNROLL_BUDGET = 24_000;

/** The most iterations, and instructions in all, that a fully unrolled loop may have. */
const limits = {
  plain: { trips: 32, size: 300 },
  /** Each copy of a barrier brings its own loops over work-items. */
  barrier: { trips: 12, size: 300 },
  /** The 80 rounds of SHA-512 fit. */
  freesArray: { trips: 256, size: 5_000 },
  requested: { trips: 1_024, size: 16_000 },
};

/** Larger arrays would not stay in registers. */
const MAX_FREED_BYTES = 1_024;

/** Code that folds away must still be copied first, and is charged at this fraction. */
const FOLDED_SHARE = 1 / 8;

/** A header with no more instructions than this is taken to hold only the loop's test. */
const MAX_BARE_TEST = 8;

/** The test that ends a loop, and after how many iterations. */
interface Counted {
  test: ExitTest;
  trips: number;
}

export interface UnrollBudget {
  left: number;
  /** The most for one loop whose source does not ask to be unrolled. */
  unasked?: number;
  /** No barrier is copied: each brings more code than the sizes here tell. */
  sparesBarriers?: boolean;
}

export interface UnrollPlan {
  loop: Loop;
  /** Of the body, the original included. */
  copies: number;
  counted?: Counted;
}

/** No two of the plans are for loops that nest: the outer waits until the inner is folded. */
export function planUnrolling(fn: Func, loops: CanonicalLoops, budget: UnrollBudget): UnrollPlan[] {
  const { dominators, forest } = loops;
  const tests = new Map(forest.loops.map((loop) => [loop, exitTests(loop, dominators, forest)]));
  let arrays: Set<Value> | undefined;
  const plans: UnrollPlan[] = [];
  const waiting = new Set<Loop | undefined>();
  for (const [loop, loopTests] of tests) {
    const hint = terminator(loop.latches[0]).unroll;
    if (waiting.has(loop)) waiting.add(loop.parent);
    if (waiting.has(loop) || hint === 1) continue;
    const counted = shortestCount(loop, loopTests, hint ? limits.requested : limits.freesArray);
    if (!counted && !hint) continue;
    arrays ??= freeableArrays(fn, loops, tests);
    const body = measureBody(loop, arrays);
    const isFull = counted !== undefined && counted.trips <= (hint ?? counted.trips);
    const runs = isFull ? bodyRuns(loop, counted) : (hint ?? 0);
    const cost = body.size * Math.max(runs - 1, 0);
    if (!isWorthwhile(body, runs, isFull, hint !== undefined) || cost > budget.left) continue;
    if (budget.sparesBarriers && body.hasBarrier && runs > 1) continue;
    if (!hint && cost > (budget.unasked ?? Infinity)) continue;
    budget.left -= cost;
    plans.push({ loop, copies: isFull ? counted.trips + 1 : runs, counted });
    waiting.add(loop.parent);
  }
  return plans;
}

function shortestCount(
  loop: Loop,
  tests: ExitTest[],
  limit: { trips: number },
): Counted | undefined {
  let shortest: Counted | undefined;
  for (const test of tests) {
    const trips = tripCount(test, loop, shortest ? shortest.trips - 1 : limit.trips);
    if (trips !== undefined) shortest = { test, trips };
  }
  return shortest;
}

/** A full unrolling has one more copy than trips. Of a `for` loop's last, only the test is left. */
function bodyRuns(loop: Loop, { test, trips }: Counted): number {
  const testLength = test.block.insts.length - phis(test.block).length;
  const testsFirst = test.block === loop.header && testLength <= MAX_BARE_TEST;
  return testsFirst ? trips : trips + 1;
}

function isWorthwhile(body: Body, runs: number, isFull: boolean, isRequested: boolean): boolean {
  if (runs <= 1) return isFull;
  if (body.hasBarrier && !isFull) return false;
  let limit = body.indexesArray ? limits.freesArray : limits.plain;
  if (isRequested) limit = limits.requested;
  if (body.hasBarrier) limit = limits.barrier;
  return runs <= limit.trips && runs * body.size <= limit.size;
}

interface Body {
  size: number;
  hasBarrier: boolean;
  /** It has a variable index into an array that unrolling can free. */
  indexesArray: boolean;
}

function measureBody(loop: Loop, arrays: Set<Value>): Body {
  const body = { size: 0, hasBarrier: false, indexesArray: false };
  /** In each copy these are constants, or the same as in all others. */
  const free = new Set<Value>(phis(loop.header).filter((phi) => countersBehind(phi, loop)));
  const isOutside = (value: Value): boolean => !isInst(value) || !loop.blocks.has(value.block);
  const isFree = (value: Value): boolean => free.has(value) || isOutside(value);
  for (const block of loop.blocks) {
    for (const inst of block.insts) {
      if (inst.op === "barrier") body.hasBarrier = true;
      const inArray = isAccess(inst) && arrays.has(rootObject(inst.args[0]));
      if (inArray && !isOutside(inst.args[0]) && splitAddress(inst.args[0]).base.op !== "alloca") {
        body.indexesArray = true;
      }
      if ((isPure(inst) || readsTable(inst)) && inst.args.every(isFree)) free.add(inst);
      const vanishes = inArray || free.has(inst) || inst.op === "phi" || inst.op === "jump";
      body.size += vanishes ? FOLDED_SHARE : 1;
    }
  }
  return body;
}

function isAccess(inst: Inst): boolean {
  return inst.op === "load" || inst.op === "store";
}

function readsTable(inst: Inst): boolean {
  if (inst.op !== "load" || inst.args[0].type !== "ptr.constant") return false;
  return rootObject(inst.args[0]).op === "global";
}

/** The small private arrays whose indices would all be constants if counted loops were unrolled. */
function freeableArrays(fn: Func, loops: CanonicalLoops, tests: Map<Loop, ExitTest[]>): Set<Value> {
  const arrays = new Set<Value>(
    fn.blocks[0].insts.filter((inst) => inst.op === "alloca" && inst.size <= MAX_FREED_BYTES),
  );
  if (arrays.size === 0) return arrays;
  const dynamic = dynamicValues(fn, loops, tests);
  for (const block of fn.blocks) {
    for (const inst of block.insts) {
      if (isAccess(inst) && dynamic.has(inst.args[0])) arrays.delete(rootObject(inst.args[0]));
    }
  }
  return arrays;
}

/** A counter learns from its next value in the following sweep, and inner counters from it. */
const DYNAMIC_SWEEPS = 3;

/** The values that no unrolling would make constant. It errs only in steering the choice. */
function dynamicValues(
  fn: Func,
  { forest }: CanonicalLoops,
  tests: Map<Loop, ExitTest[]>,
): Set<Value> {
  const dynamic = new Set<Value>();
  const isDynamic = (inst: Inst, sweep: number): boolean => {
    if (inst.op === "alloca") return false;
    if (isPure(inst) || readsTable(inst)) return inst.args.some((arg) => dynamic.has(arg));
    if (inst.op !== "phi") return true;
    if (inst.args.length === 1) return dynamic.has(inst.args[0]);
    const loop = forest.loopOf(inst.block);
    if (loop?.header !== inst.block) return true;
    const { start, next } = counterInputs(inst, loop);
    if (dynamic.has(start) || dynamic.has(next)) return true;
    return sweep > 0 && (tests.get(loop) ?? []).every(({ condition }) => dynamic.has(condition));
  };
  for (let sweep = 0; sweep < DYNAMIC_SWEEPS; sweep++) {
    for (const block of fn.blocks) {
      for (const inst of block.insts) {
        if (!dynamic.has(inst) && isDynamic(inst, sweep)) dynamic.add(inst);
      }
    }
  }
  return dynamic;
}
