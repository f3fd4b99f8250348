/** Chooses how many rows `jam-rows.ts` runs together, and how wide each is. */
import type { Variant } from "../cpu/plan.js";
import type { VectorTarget } from "../cpu/target.js";
import { type Inst, phis } from "../ir/ir.js";
import { byteSize } from "../ir/types.js";
import { nativeLanes } from "./choose-width.js";
import type { Divergence } from "./divergence.js";
import { isUniform } from "./shape.js";

/** In IR instructions, for all rows. */
const MAX_JAMMED_SIZE = 1200;

/**
 * The rows' sums get half of the registers, and what they share the rest. `lanes` and `rows` are the
 * two views of one function, and `width` is what the kernel would get without rows.
 */
export function chooseRows(
  lanes: Divergence,
  rows: Divergence,
  width: number,
  target: VectorTarget,
  variant: Variant,
): { lanes: number; rows: number } | undefined {
  const isVector = (inst: Inst): boolean => lanes.shapeOf(inst).kind !== "linear";
  const isPerRow = (inst: Inst): boolean => !isUniform(rows.shapeOf(inst));
  const { steps, loops } = lanes.schedule;
  let [size, sums, sharesLoads] = [0, 0, false];
  for (const { block, latch } of steps) {
    size += block.insts.filter(isPerRow).length;
    if (!loops.loopOf(block)) continue;
    sharesLoads ||= block.insts.some(
      (inst) => inst.op === "load" && isVector(inst) && !isPerRow(inst),
    );
    const carried = latch ? phis(block).filter((phi) => isVector(phi) && isPerRow(phi)) : [];
    const registers = carried.reduce((sum, { type }) => sum + Math.ceil(byteSize(type) / 4), 0);
    sums = Math.max(sums, registers);
  }
  if (!sharesLoads || sums === 0) return undefined;

  const native = nativeLanes(target);
  const room = target.registerCount / 2 / sums;
  const isDouble = room >= 8 && variant.extentMultiple !== native;
  const chosen = Math.min(width, isDouble ? 2 * native : native);
  let count = variant.maxRows;
  while (count * Math.ceil(chosen / native) > room || count * size > MAX_JAMMED_SIZE) count /= 2;
  return count >= 2 ? { lanes: chosen, rows: count } : undefined;
}
