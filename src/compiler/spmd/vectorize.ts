/** The work-item vectorizer: from the optimized code of one work-item to lane code for whole tiles. */
import type { ScratchLayout } from "../cpu/launch.js";
import type { Variant } from "../cpu/plan.js";
import type { VectorTarget } from "../cpu/target.js";
import type { Func, Global } from "../ir/ir.js";
import type { Remark } from "../remark.js";
import { chooseWidth, nativeLanes } from "./choose-width.js";
import { Crossings } from "./crossing.js";
import { cutAtBarriers } from "./cut-barriers.js";
import { Divergence } from "./divergence.js";
import { Environment, type LaneMapping } from "./environment.js";
import { Frame } from "./frame.js";
import { findGuards } from "./guards.js";
import { removeUnusedCode } from "./lane-cleanup.js";
import type { LaneFunction, Register } from "./lane-ir.js";
import { mergeLongJoins } from "./merge-joins.js";
import {
  findPrivateArrays,
  interleavePrivateArrays,
  layOutPrivateArrays,
  type PrivateArrays,
} from "./private-memory.js";
import { type Schedule, scheduleBlocks } from "./schedule.js";
import { isUniform } from "./shape.js";
import { acrossGroup, acrossLanes } from "./shape-sources.js";
import { type WidenedKernel, type WidenInputs, widen } from "./widen.js";

export interface VectorizeSettings {
  variant: Variant;
  target: VectorTarget;
  /** Where each constant and global variable lies in the program's data. */
  programOffsets: ReadonlyMap<Global, number>;
}

export interface VectorizedKernel {
  code: LaneFunction;
  scratch: ScratchLayout;
  remarks: Remark[];
  /** Of the kernel's own, so that its size does not bound a work-item's time. */
  hasLoops: boolean;
}

function mapLanes(variant: Variant, lanes: number): LaneMapping {
  const { laneDimension, extentMultiple, zeroOffset, localSize } = variant;
  return {
    lanes,
    dimension: laneDimension,
    hasTail: extentMultiple < lanes,
    startMultiple: zeroOffset ? extentMultiple : 1,
    localSize,
    zeroOffset,
  };
}

function localVariables(fn: Func): Set<Global> {
  const variables = new Set<Global>();
  for (const block of fn.blocks) {
    for (const inst of block.insts) {
      for (const arg of inst.args) {
        if (arg.op === "global" && arg.type === "ptr.local") variables.add(arg);
      }
    }
  }
  return variables;
}

function decideWidth(
  schedule: Schedule,
  arrays: PrivateArrays,
  { variant, target }: VectorizeSettings,
): { lanes: number; remark: Remark } {
  const native = nativeLanes(target);
  const sources = acrossLanes(mapLanes(variant, native), layOutPrivateArrays(arrays, native));
  const choice = chooseWidth(new Divergence(schedule, sources), target, variant);
  const message =
    choice.lanes === 1
      ? `not vectorized: ${choice.reason}`
      : `vectorized: ${choice.lanes} work-items at a time, along dimension ${variant.laneDimension}`;
  return { lanes: choice.lanes, remark: { message } };
}

/** In IR instructions. A second copy of a larger kernel takes longer to compile than it saves. */
const MAX_COPIED_SIZE = 1500;

function mayWidenTwice(fn: Func, { effort }: Variant): boolean {
  const insts = fn.blocks.flatMap((block) => block.insts);
  const hasBarriers = insts.some(({ op }) => op === "barrier");
  return effort === "full" && !hasBarriers && insts.length <= MAX_COPIED_SIZE;
}

/** Puts a copy without masks before the general one, where that spares masks. */
function widenPastGuards(inputs: WidenInputs): WidenedKernel {
  const { divergence, environment, layout } = inputs;
  const guards = findGuards(divergence);
  if (guards.size === 0 && !environment.mapping.hasTail) return widen(inputs);
  const sources = acrossLanes(environment.mapping, layout);
  return widen({
    ...inputs,
    divergence: new Divergence(divergence.schedule, sources, guards),
    fallback: widen({ ...inputs, remarks: [] }).entry,
  });
}

/** What barriers need to know of the work-group as a whole. */
function studyGroup(
  schedule: Schedule,
  { phiRegisters }: WidenedKernel,
): { uniformPhis: Register[]; mayStray: boolean } {
  const waits = schedule.steps.filter(({ block }) =>
    block.insts.some(({ op }) => op === "barrier"),
  );
  if (waits.length === 0) return { uniformPhis: [], mayStray: false };
  const group = new Divergence(schedule, acrossGroup);
  const uniformPhis = [...phiRegisters]
    .filter(([phi]) => isUniform(group.shapeOf(phi)))
    .map(([, register]) => register);
  return { uniformPhis, mayStray: waits.some((step) => group.waitingPast(step).length > 0) };
}

/** Changes `fn`, which must be in the optimizer's canonical form. */
export function vectorize(fn: Func, settings: VectorizeSettings): VectorizedKernel {
  mergeLongJoins(fn);
  const schedule = scheduleBlocks(fn);
  const arrays = findPrivateArrays(fn);
  const { lanes, remark } = decideWidth(schedule, arrays, settings);
  const remarks = [remark];
  const mapping = mapLanes(settings.variant, lanes);
  const environment = new Environment(mapping, localVariables(fn), settings.programOffsets);

  // Shapes come after interleaving, which changes the strides of private addresses.
  interleavePrivateArrays(fn, arrays, lanes);
  const layout = layOutPrivateArrays(arrays, lanes);
  const divergence = new Divergence(schedule, acrossLanes(mapping, layout));
  const inputs = { divergence, environment, layout, remarks };
  const widened = mayWidenTwice(fn, settings.variant) ? widenPastGuards(inputs) : widen(inputs);

  // Unused code goes first, so that none of it is kept across a barrier.
  const blocks = removeUnusedCode(widened.entry);
  const { uniformPhis, mayStray } = studyGroup(schedule, widened);
  const crossings = new Crossings(blocks, environment, uniformPhis);
  const frame = new Frame(layout.bytes, lanes);
  const code = cutAtBarriers({ blocks, environment, crossings, frame, mayStray });

  const scratch: ScratchLayout = {
    localVariableBytes: environment.localVariableBytes,
    frameBytes: frame.bytes,
    framePerVector: crossings.live.size > 0,
    lanes,
    laneDimension: mapping.dimension,
  };
  return { code, scratch, remarks, hasLoops: schedule.loops.loops.length > 0 };
}
