/**
 * Finds the loops in which a work-item may wait for another. In lockstep, the lanes that wait would
 * keep the one that holds the lock, or has the turn, from going on.
 */
import type { LoopForest } from "../analysis/loops.js";
import { type Block, type Inst, isInst, successors, terminator, type Value } from "../ir/ir.js";
import type { Schedule } from "./schedule.js";

/** A lock or a retry loop. */
function isExchange(inst: Inst): boolean {
  return inst.op === "atomic" && (inst.operation === "cmpxchg" || inst.operation === "xchg");
}

/** Whether it reads one shared place again and again, which only makes sense if another writes it. */
function isPoll(inst: Inst, loops: LoopForest): boolean {
  const [address, operand] = inst.args;
  if (inst.op === "atomic") {
    const onlyReads = operand.op === "const" && operand.bits === 0n;
    if (!onlyReads && inst.operation !== "or" && inst.operation !== "and") return false;
  } else if (inst.op !== "load" || !inst.volatile || address.type === "ptr.private") {
    return false;
  }
  return !isInst(address) || !loops.loopOf(inst.block)?.blocks.has(address.block);
}

function leavesLoop(block: Block, loops: LoopForest): boolean {
  return successors(block).some((target) => !loops.loopOf(block)?.blocks.has(target));
}

/** Why the kernel's work-items must run one at a time, if they must. */
export function reasonToWait({ steps, loops }: Schedule): string | undefined {
  const repeated = steps.map(({ block }) => block).filter((block) => loops.loopOf(block));
  if (repeated.some(({ insts }) => insts.some(isExchange))) {
    return "it exchanges atomically in a loop, so work-items may wait for each other";
  }
  const deciders = new Set<Value>(
    repeated.filter((block) => leavesLoop(block, loops)).map(terminator),
  );
  for (const value of deciders) {
    if (!isInst(value) || !loops.loopOf(value.block)) continue;
    if (isPoll(value, loops)) return "a loop polls memory, so work-items may wait for each other";
    for (const arg of value.args) deciders.add(arg);
  }
  return undefined;
}
