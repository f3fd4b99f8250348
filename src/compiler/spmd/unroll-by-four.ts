/**
 * Unrolls two kinds of loop a few times.
 *
 * In one, each work-item walks along memory of its own, such as a matrix's row. One iteration's load
 * is a gather; those of several are neighbours, which are loaded together and transposed. In the
 * other, variables hand their values on, as a hash's do. That takes moves, which unrolling removes.
 *
 * Needs:  canonical loops.
 * Leaves: reducible control flow, and instructions to fold.
 */
import type { Loop } from "../analysis/loops.js";
import { counterInputs } from "../analysis/trip-count.js";
import { type Block, type Func, type Inst, phis, terminator } from "../ir/ir.js";
import { byteSize } from "../ir/types.js";
import { unrollCounted } from "../passes/unroll-counted.js";
import type { Remark } from "../remark.js";
import { isInOtherSpace } from "./access-groups.js";
import type { Divergence } from "./divergence.js";
import { isUniform } from "./shape.js";
import { walkStart } from "./walks.js";

/** What one lane loads in an unrolled iteration: the narrowest vector register. */
const PIECE_BYTES = 16;
const MAX_COPIES = 4;
const MIN_MOVES = 3;

/** Whether each lane's address is far from the next lane's. */
function isApart({ args: [address] }: Inst, divergence: Divergence): boolean {
  const shape = divergence.shapeOf(address);
  return shape.kind === "varying" || Math.abs(shape.stride) >= PIECE_BYTES;
}

function findWalk(loop: Loop, divergence: Divergence): Inst | undefined {
  const insts = [...loop.blocks].flatMap((block) => block.insts);
  const stores = insts.filter(({ op }) => op === "store" || op === "atomic");
  return insts.find(
    (inst) =>
      walkStart(inst, loop, divergence) &&
      isApart(inst, divergence) &&
      stores.every((store) => store.op === "store" && isInOtherSpace(store, inst)),
  );
}

function handsValuesOn(loop: Loop, divergence: Divergence): boolean {
  const moves = phis(loop.header).filter((phi) => {
    const { next } = counterInputs(phi, loop);
    const isMove = next.op === "phi" && next.block === loop.header;
    return isMove && divergence.shapeOf(phi).kind !== "linear";
  });
  return moves.length >= MIN_MOVES;
}

export function unrollByFour(fn: Func, divergence: Divergence, remarks: Remark[]): boolean {
  const { steps, loops } = divergence.schedule;
  let changed = false;
  for (const step of steps) {
    const loop = loops.loopOf(step.block);
    if (!step.latch || !loop || loop.children.length > 0 || loop.blocks.size > 2) continue;
    const [test] = terminator(loop.header).args;
    if (!test || !isUniform(divergence.shapeOf(test))) continue;
    const walk = findWalk(loop, divergence);
    if (!walk && !handsValuesOn(loop, divergence)) continue;
    const copies = Math.min(PIECE_BYTES / (walk ? byteSize(walk.type) : 1), MAX_COPIES);
    const counts = { knownLimit: copies, unknownLimit: copies };
    if (!unrollCounted(fn, loop, step.parent?.block as Block, counts)) continue;
    const reason = walk ? "so that each work-item loads several neighbours" : "to spare moves";
    remarks.push({
      message: `this loop is unrolled, ${reason}`,
      position: terminator(loop.header).position,
    });
    changed = true;
  }
  return changed;
}
