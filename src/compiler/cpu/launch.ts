/**
 * The contract between generated CPU code and the device that runs it.
 *
 * A kernel's code is `void weft_kernel(ptr launch, i64 firstTile, i64 endTile, ptr scratch)`. It
 * runs the given tiles, numbered with dimension 0 fastest, on the calling thread. A tile is a
 * work-group, unless the kernel cannot tell how its range is divided: then the device cuts the
 * range as suits it. `launch` is read only, `scratch` is the thread's own, and both are aligned
 * to 128 bytes.
 */
import { alignUp } from "../ir/types.js";

export type Triple = [number, number, number];

export const KERNEL_SYMBOL = "weft_kernel";

/** Byte offsets in the launch block. Each number takes 8 bytes, but `workDim` 4. */
export const launchLayout = {
  globalSize: 0,
  globalOffset: 24,
  tileSize: 48,
  tileCount: 72,
  workDim: 96,
  /** 4 bytes: 0 if outputs should bypass the caches, and otherwise 1. */
  cachesOutput: 100,
  programData: 104,
  printfBuffer: 112,
  /** Where the frames begin in scratch memory. */
  frameOffset: 120,
  arguments: 128,
} as const;

/** Inactive lanes may read and rewrite this far outside local and private memory. */
export const SCRATCH_MARGIN = 512;

/** A range with all three dimensions filled in. */
export interface NdRange {
  workDim: number;
  globalSize: Triple;
  globalOffset: Triple;
  /** Absent when the caller leaves it to the device. */
  localSize?: Triple;
}

/** Whether all work-groups have one size. If not, the last in a dimension holds what is left. */
export function isUniform({ globalSize, localSize }: NdRange): boolean {
  return !localSize || globalSize.every((extent, d) => extent % localSize[d] === 0);
}

export interface Tiling {
  /** The last tile in a dimension is smaller where this does not divide the global size. */
  tileSize: Triple;
  tileCount: Triple;
}

/**
 * Scratch memory holds the kernel's `__local` variables, then its `__local` arguments, then the
 * frames: private arrays and the values kept across barriers.
 */
export interface ScratchLayout {
  localVariableBytes: number;
  frameBytes: number;
  /** With barriers each vector of work-items has a frame; without, one frame serves all. */
  framePerVector: boolean;
  lanes: number;
  /** The dimension that lanes run along. Absent if they take linear local ids. */
  laneDimension: number | undefined;
}

export interface LaunchInputs {
  range: NdRange;
  tiling: Tiling;
  scratch: ScratchLayout;
  localArgumentBytes: number;
  programData: bigint;
  printfBuffer: bigint;
  /** The launch goes through so much memory that its output would be evicted before any use. */
  overflowsCache?: boolean;
}

function frameOffset({ scratch, localArgumentBytes }: LaunchInputs): number {
  return alignUp(scratch.localVariableBytes + localArgumentBytes, 128);
}

/** The scratch memory that each thread needs. */
export function scratchBytes(inputs: LaunchInputs): number {
  const { frameBytes, framePerVector, lanes, laneDimension } = inputs.scratch;
  const { tileSize } = inputs.tiling;
  const items = tileSize[0] * tileSize[1] * tileSize[2];
  const rowItems = laneDimension === undefined ? items : tileSize[laneDimension];
  const vectors = (items / rowItems) * Math.ceil(rowItems / lanes);
  return frameOffset(inputs) + frameBytes * (framePerVector ? vectors : 1) + SCRATCH_MARGIN;
}

/** Fills the launch block at `start` up to its arguments, which the caller copies. */
export function writeLaunchHeader(view: DataView, start: number, inputs: LaunchInputs): void {
  const write = (offset: number, value: number): void => {
    view.setUint32(start + offset, value >>> 0, true);
    view.setUint32(start + offset + 4, value / 2 ** 32, true);
  };
  for (let dimension = 0; dimension < 3; dimension++) {
    const at = 8 * dimension;
    write(launchLayout.globalSize + at, inputs.range.globalSize[dimension]);
    write(launchLayout.globalOffset + at, inputs.range.globalOffset[dimension]);
    write(launchLayout.tileSize + at, inputs.tiling.tileSize[dimension]);
    write(launchLayout.tileCount + at, inputs.tiling.tileCount[dimension]);
  }
  view.setUint32(start + launchLayout.workDim, inputs.range.workDim, true);
  view.setUint32(start + launchLayout.cachesOutput, inputs.overflowsCache ? 0 : 1, true);
  write(launchLayout.frameOffset, frameOffset(inputs));
  view.setBigUint64(start + launchLayout.programData, inputs.programData, true);
  view.setBigUint64(start + launchLayout.printfBuffer, inputs.printfBuffer, true);
}
