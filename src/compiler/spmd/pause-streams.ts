/**
 * Has a work-group take a loop's iterations together, where each loads much and then jumps far ahead.
 * A vector that ran the whole loop alone would read a little of many pages, which the processor's
 * prefetching does not follow. Worth half again for sums of sixteen `float16` to a work-item.
 *
 * This is for loops that all work-items run equally often. `coherent-paths.ts` does the same for those
 * that end at a bound on ids.
 *
 * Needs:  canonical loops.
 * Leaves: the same, with a barrier at the top of each such loop.
 */
import { isInvariant } from "../analysis/counters.js";
import type { Loop } from "../analysis/loops.js";
import { counterInputs } from "../analysis/trip-count.js";
import { type Block, type Inst, type Phi, phis, terminator, type Value } from "../ir/ir.js";
import { byteSize } from "../ir/types.js";
import { isLongStep, newBarrier } from "./coherent-paths.js";
import type { Copy } from "./copy.js";
import type { Divergence } from "./divergence.js";
import type { LaneMapping } from "./environment.js";
import { isWide } from "./loop-chain.js";
import { isUniform } from "./shape.js";

/** What a vector keeps between iterations is stored and loaded again in each. */
const MIN_LOADED_PER_KEPT = 4;
/** In bytes: a `double16`. Lanes that are further apart leave gaps. */
const MAX_LANE_STRIDE = 128;

/** Whether it differs between lanes, and each iteration adds a long step to it, perhaps in parts. */
function isCursor(phi: Phi, loop: Loop, divergence: Divergence): boolean {
  const shape = divergence.shapeOf(phi);
  if (shape.kind === "varying" || isUniform(shape)) return false;
  let value = counterInputs(phi, loop).next;
  let goesFar = false;
  while ((value.op === "add" || value.op === "ptradd") && isInvariant(value.args[1], loop)) {
    goesFar ||= isLongStep(value.args[1]);
    [value] = value.args;
  }
  return goesFar && value === phi;
}

function isStreamed({ op, args: [address] }: Inst, loop: Loop, divergence: Divergence): boolean {
  if (op !== "load" || address.type !== "ptr.global" || isInvariant(address, loop)) return false;
  const shape = divergence.shapeOf(address);
  return shape.kind !== "varying" && shape.stride > 0 && shape.stride <= MAX_LANE_STRIDE;
}

function totalBytes(values: Iterable<Value>): number {
  return [...values].reduce((sum, { type }) => sum + byteSize(type), 0);
}

/** The loop's loads that would gain, or none if they are too few to pay for the pauses. */
function streamsOf(loop: Loop, divergence: Divergence): Inst[] {
  const carried = phis(loop.header);
  if (loop.children.length > 0 || !carried.some((phi) => isCursor(phi, loop, divergence)))
    return [];
  const insts = [...loop.blocks].flatMap((block) => block.insts);
  if (insts.some(({ op }) => op === "barrier")) return [];
  const inputs = insts
    .flatMap(({ op, args }) => (op === "phi" ? [] : args))
    .filter((arg) => isInvariant(arg, loop));
  const kept = new Set([...carried, ...inputs].filter((value) => isWide(value, divergence)));
  const loads = insts.filter((inst) => isStreamed(inst, loop, divergence));
  return totalBytes(loads) >= MIN_LOADED_PER_KEPT * totalBytes(kept) ? loads : [];
}

export function pauseStreams(copy: Copy, mapping: LaneMapping): void {
  // Every vector of a tile would need private arrays of its own.
  if (copy.fn.blocks[0].insts.some(({ op }) => op === "alloca")) return;
  const divergence = copy.study(mapping);
  const { steps, loops } = divergence.schedule;
  const headers: Block[] = [];
  for (const step of steps) {
    if (!step.latch) continue;
    const loads = streamsOf(loops.loopOf(step.block) as Loop, divergence);
    if (loads.length === 0) continue;
    if (!copy.isReachedByAll(step) || !copy.isReachedByAll(step.latch)) continue;
    headers.push(step.block);
    for (const load of loads) copy.marks.orderedLoads.add(load);
    copy.marks.remarks.push({
      message: "the work-group goes through this loop in step, to read in order",
      position: terminator(step.block).position,
    });
  }
  if (headers.length === 0) return;
  copy.changed(() => {
    for (const header of headers) header.insts.splice(phis(header).length, 0, newBarrier(header));
  });
}
