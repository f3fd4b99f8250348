/**
 * Measures a loop of arithmetic in which each step waits for the one before, as in a hash function
 * or a polynomial. The core is kept busy only by several registers of lanes going through it at once.
 */
import type { Loop } from "../analysis/loops.js";
import { type Block, type Inst, isPure, phis, type Value } from "../ir/ir.js";
import { byteSize, isFloat } from "../ir/types.js";
import type { Divergence } from "./divergence.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";

export interface Chain {
  /** How many copies of an iteration the core could run in the time of one. */
  overlap: number;
  /** The most registers that an iteration's own values take at once, at one for 4 bytes. */
  liveRegisters: number;
}

/** In cycles, for one register: until the result is there, and until the next such can start. */
interface Timing {
  latency: number;
  issue: number;
}

/** Roughly those of Skylake, Zen and Neoverse cores. */
const timings = {
  simple: { latency: 1, issue: 1 / 3 },
  /** Two shifts and an `or`. */
  rotation: { latency: 2, issue: 1 },
  product: { latency: 4, issue: 1 / 2 },
  quotient: { latency: 12, issue: 5 },
} satisfies Record<string, Timing>;

function timingOf({ op, type }: Inst): Timing {
  switch (op) {
    case "rotl":
      return timings.rotation;
    case "mul":
      return timings.product;
    case "fdiv":
    case "sqrt":
    case "sdiv":
    case "udiv":
    case "srem":
    case "urem":
      return timings.quotient;
    default:
      return isFloat(type) && op !== "select" ? timings.product : timings.simple;
  }
}

export function isWide(value: Value, divergence: Divergence): boolean {
  return divergence.shapeOf(value).kind !== "linear";
}

export function registersOf(value: Value): number {
  return byteSize(value.type) > 4 ? 2 : 1;
}

/** The blocks that no iteration passes by, in order. */
function spineOf(header: Step): Block[] {
  const spine: Block[] = [];
  for (let step = header.latch; step && step !== header.parent; step = step.parent) {
    spine.push(step.block);
  }
  return spine.reverse();
}

function overlapOf(arithmetic: Inst[]): number {
  const readyAt = new Map<Value, number>();
  let [latency, issue] = [0, 0];
  for (const inst of arithmetic) {
    const timing = timingOf(inst);
    const ready = Math.max(...inst.args.map((arg) => readyAt.get(arg) ?? 0)) + timing.latency;
    readyAt.set(inst, ready);
    latency = Math.max(latency, ready);
    issue += timing.issue * registersOf(inst);
  }
  return latency / issue;
}

/** `body` is in the order in which it runs. Values from before the loop are read from memory. */
function liveRegistersIn(body: Inst[], header: Block, divergence: Divergence): number {
  const own = new Set<Value>(body.filter((inst) => isWide(inst, divergence)));
  const live = new Set<Value>();
  let [count, most] = [0, 0];
  const use = (value: Value): void => {
    if (!own.has(value) || live.has(value)) return;
    live.add(value);
    count += registersOf(value);
    most = Math.max(most, count);
  };
  for (const phi of phis(header)) phi.args.forEach(use);
  for (const inst of body.toReversed()) {
    if (inst.op === "phi" && inst.block === header) break;
    if (live.delete(inst)) count -= registersOf(inst);
    inst.args.forEach(use);
  }
  // A variable that takes over another's value is moved while both are in use.
  const carried = new Set<Value>(phis(header).filter((phi) => own.has(phi)));
  const moved = phis(header).filter(({ args }) => args.some((arg) => carried.has(arg)));
  return moved.reduce((sum, phi) => sum + registersOf(phi), most);
}

/** Of an innermost loop. It has none if its time may go into memory, branches or waiting lanes. */
export function chainOf(header: Step, loop: Loop, divergence: Divergence): Chain | undefined {
  const steps = divergence.schedule.steps.slice(
    header.position,
    header.position + loop.blocks.size,
  );
  const leavesEarly = (step: Step): boolean =>
    divergence.diverges(step) && step.targets.some(({ block }) => !loop.blocks.has(block));
  if (steps.some(leavesEarly)) return undefined;

  const movesVector = (inst: Inst): boolean =>
    inst.op === "atomic" ||
    ((inst.op === "load" || inst.op === "store") && !isUniform(divergence.shapeOf(inst.args[0])));
  const spine = spineOf(header).flatMap(({ insts }) => insts);
  if (spine.some(movesVector)) return undefined;

  const isArithmetic = (inst: Inst): boolean => isPure(inst) && isWide(inst, divergence);
  const body = steps.flatMap(({ block }) => block.insts);
  const arithmetic = spine.filter(isArithmetic);
  if (2 * arithmetic.length <= body.filter(isArithmetic).length) return undefined;
  return {
    overlap: overlapOf(arithmetic),
    liveRegisters: liveRegistersIn(body, loop.header, divergence),
  };
}
