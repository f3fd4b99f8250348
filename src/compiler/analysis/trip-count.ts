/**
 * Counts a loop's iterations by running its exit test on constants. That covers any integer
 * counter: one that is shifted or wraps as well as one that is stepped.
 */
import { evaluate } from "../ir/evaluate.js";
import {
  type Block,
  type Const,
  isPure,
  type Phi,
  type PureInst,
  terminator,
  type Value,
} from "../ir/ir.js";
import { isInt } from "../ir/types.js";
import type { DominatorTree } from "./dominators.js";
import type { Loop, LoopForest } from "./loops.js";

/** These keep the work per loop bounded. */
const MAX_TEST_SIZE = 24;
const MAX_TESTS = 8;

/** A condition that is tested in every iteration, and that ends the loop when it is `leavesOn`. */
export interface ExitTest {
  /** Ends in the branch, whose condition is this one, or an `and` or `or` that it can decide. */
  block: Block;
  condition: Value;
  leavesOn: boolean;
}

/** The loop must be canonical. */
export function exitTests(loop: Loop, dominators: DominatorTree, forest: LoopForest): ExitTest[] {
  const tests: ExitTest[] = [];
  for (const block of loop.blocks) {
    const { op, args, targets } = terminator(block);
    const exit = targets.findIndex((target) => !loop.blocks.has(target));
    if (op !== "branch" || exit < 0 || forest.loopOf(block) !== loop) continue;
    if (!dominators.dominates(block, loop.latches[0])) continue;
    const leavesOn = exit === 0;
    const pending = [args[0]];
    while (pending.length > 0 && tests.length < MAX_TESTS) {
      const condition = pending.pop() as Value;
      const isCompound = isPure(condition) && condition.op === (leavesOn ? "or" : "and");
      if (isCompound && pending.length < MAX_TESTS) pending.push(...condition.args);
      else tests.push({ block, condition, leavesOn });
    }
  }
  return tests;
}

/** A header phi's value on entry to a canonical loop, and in the next iteration. */
export function counterInputs(phi: Phi, loop: Loop): { start: Value; next: Value } {
  const back = phi.from.indexOf(loop.latches[0]);
  return { start: phi.args[1 - back], next: phi.args[back] };
}

/** The header phis that a value depends on, if it depends on only those and on constants. */
export function countersBehind(value: Value, loop: Loop): Phi[] | undefined {
  const counters: Phi[] = [];
  const seen = new Set([value]);
  for (const item of seen) {
    if (seen.size > MAX_TEST_SIZE || !isInt(item.type)) return undefined;
    if (item.op === "phi" && item.block === loop.header) {
      const { start, next } = counterInputs(item, loop);
      if (start.op !== "const") return undefined;
      counters.push(item);
      seen.add(next);
    } else if (isPure(item)) {
      for (const arg of item.args) seen.add(arg);
    } else if (item.op !== "const") {
      return undefined;
    }
  }
  return counters;
}

/** How often the loop goes round before the test ends it, if that is known and at most `limit`. */
export function tripCount(test: ExitTest, loop: Loop, limit: number): number | undefined {
  const counters = countersBehind(test.condition, loop);
  if (!counters) return undefined;
  const inputs = counters.map((phi) => counterInputs(phi, loop));
  let current = inputs.map(({ start }) => start as Const);
  for (let trips = 0; trips <= limit; trips++) {
    const known = new Map<Value, Const>(counters.map((phi, i) => [phi, current[i]]));
    if ((compute(test.condition, known).bits === 1n) === test.leavesOn) return trips;
    current = inputs.map(({ next }) => compute(next, known));
  }
  return undefined;
}

function compute(value: Value, known: Map<Value, Const>): Const {
  let result = value.op === "const" ? value : known.get(value);
  if (!result) {
    const { op, type, args } = value as PureInst;
    const operands = args.map((arg) => compute(arg, known));
    result = evaluate(op, type, operands);
    known.set(value, result);
  }
  return result;
}
