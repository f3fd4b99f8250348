/**
 * The contract between generated PTX and the device that runs it.
 *
 * A kernel takes one parameter, the launch block: a header, then the argument block. A work-group
 * is a block of threads. `__local` variables are static shared memory, and `__local` arguments are
 * all of the dynamic shared memory.
 */
import type { NdRange, Triple } from "../cpu/launch.js";

export const PTX_ENTRY = "weft_kernel";

/** The oldest driver and architecture that take the code. */
export const MIN_CUDA_VERSION = 11_070;
export const MIN_COMPUTE_CAPABILITY = 70;

/** A warp is also a sub-group. */
export const WARP_ITEMS = 32;

/** Code is made to fit its local size, so no kernel has a lower limit. */
export const MAX_GROUP_ITEMS = 1024;
export const MAX_LAUNCH_BLOCK_BYTES = 32_752;
/** The widest access. The address of every buffer argument must be a multiple of it. */
export const VECTOR_BYTES = 16;
export const MAX_GRID: Triple = [2 ** 31 - 1, 65_535, 65_535];

/** Byte offsets in the launch block. `localSize` and `workDim` take 4 bytes a number, the rest 8. */
export const launchLayout = {
  globalSize: 0,
  globalOffset: 24,
  groupCount: 48,
  /** The index of the grid's first block, since a large range takes several grids. */
  firstGroup: 72,
  localSize: 96,
  workDim: 108,
  programData: 112,
  printfBuffer: 120,
  arguments: 128,
} as const;

export interface Grouping {
  localSize: Triple;
  /** The last group in a dimension may reach past the range, and its surplus threads end at once. */
  groupCount: Triple;
}

/** One call of `cuLaunchKernel`. */
export interface Grid {
  firstGroup: Triple;
  size: Triple;
}

export interface LaunchInputs {
  range: NdRange;
  grouping: Grouping;
  grid: Grid;
  programData: bigint;
}

/** The grids that cover a range, nearly always one, for code whose blocks take so many turns. */
export function* gridsOf({ groupCount }: Grouping, turns: number): Generator<Grid> {
  const blocks = [Math.ceil(groupCount[0] / turns), groupCount[1], groupCount[2]];
  for (let z = 0; z < blocks[2]; z += MAX_GRID[2]) {
    for (let y = 0; y < blocks[1]; y += MAX_GRID[1]) {
      for (let x = 0; x < blocks[0]; x += MAX_GRID[0]) {
        const firstGroup: Triple = [x, y, z];
        const size = firstGroup.map((first, d) => Math.min(blocks[d] - first, MAX_GRID[d]));
        yield { firstGroup, size: size as Triple };
      }
    }
  }
}

/** The launch block up to its arguments. The caller fills in the buffer for `printf`. */
export function launchHeader({ range, grouping, grid, programData }: LaunchInputs): Uint8Array {
  const view = new DataView(new ArrayBuffer(launchLayout.arguments));
  const writeTriple = (offset: number, values: Triple): void => {
    for (let d = 0; d < 3; d++) {
      view.setUint32(offset + 8 * d, values[d] >>> 0, true);
      view.setUint32(offset + 8 * d + 4, values[d] / 2 ** 32, true);
    }
  };
  writeTriple(launchLayout.globalSize, range.globalSize);
  writeTriple(launchLayout.globalOffset, range.globalOffset);
  writeTriple(launchLayout.groupCount, grouping.groupCount);
  writeTriple(launchLayout.firstGroup, grid.firstGroup);
  for (let d = 0; d < 3; d++) {
    view.setUint32(launchLayout.localSize + 4 * d, grouping.localSize[d], true);
  }
  view.setUint32(launchLayout.workDim, range.workDim, true);
  view.setBigUint64(launchLayout.programData, programData, true);
  return new Uint8Array(view.buffer);
}
