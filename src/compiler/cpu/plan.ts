/** Decides, at a launch, how the range is cut into tiles and what its code may assume. */
import { alignUp } from "../ir/types.js";
import type { KernelFacts } from "../kernel-facts.js";
import { isUniform, type NdRange, type Tiling, type Triple } from "./launch.js";

/** What one version of a kernel's code assumes of its launches. */
export interface Variant {
  /** Of every group. */
  localSize?: Triple;
  /** The dimension that lanes run along. */
  laneDimension: number;
  /** More lanes than this would be left empty, or would leave threads idle. A power of two. */
  maxLanes: number;
  /** How many rows may run together: a power of two that nearly every tile's rows are a multiple of. */
  maxRows: number;
  /** A power of two that divides every tile's start and extent along the lanes. */
  extentMultiple: number;
  /** The same for lanes along dimension 1, where the code may choose that in place of 0. */
  turned?: Pick<Variant, "maxLanes" | "maxRows" | "extentMultiple">;
  zeroOffset: boolean;
  /** All that the kernel can reach is under 1 GiB, so an offset into it fits 32 bits with room. */
  hasSmallBuffers: boolean;
  /** Known 4-byte words of the argument block, as offset and value. */
  argumentWords: [number, number][];
  /**
   * A `quick` variant leaves out what multiplies code, so that the first result comes sooner.
   * A `draft` is a quick one for few work-items: without loops, it is not worth optimizing.
   */
  effort: "draft" | "quick" | "full";
}

export const MAX_LANES = 64;

/** Runs any launch. */
export const generalVariant: Variant = {
  laneDimension: 0,
  maxLanes: 16,
  maxRows: 1,
  extentMultiple: 1,
  zeroOffset: false,
  hasSmallBuffers: false,
  argumentWords: [],
  effort: "full",
};

/** Enough tiles for each thread that uneven work evens out. */
const TILES_PER_THREAD = 24;
/** Beyond this many work-items a longer row saves nothing, and delays a cancellation. */
const MAX_ROW_ITEMS = 2048;
/** A tile of several rows needs long ones too, or the processor does not prefetch along them. */
const MAX_TILE_ITEMS = 16_384;
/** Tiles of several rows keep a stencil's or a transpose's lines in the first-level cache. */
const MAX_TILE_ROWS = 16;
const MAX_CHOSEN_GROUP = 256;
/** The fewest lanes worth a variant of their own. */
const MIN_LANES = 8;
const MAX_ROWS = 8;
const SMALL_BUFFER_BYTES = 2 ** 30;

function ceilPowerOfTwo(value: number): number {
  return 2 ** Math.ceil(Math.log2(value));
}

/** The largest power of two, up to `limit`, that divides `value`. */
function powerOfTwoFactor(value: number, limit: number): number {
  let factor = limit;
  while (value % factor !== 0) factor /= 2;
  return factor;
}

/** Dimension 0, where memory is most often contiguous, unless it is too narrow to fill lanes. */
function chooseLaneDimension(size: Triple): number {
  if (size[0] >= 4) return 0;
  const widest = size.indexOf(Math.max(...size));
  return size[widest] >= MIN_LANES ? widest : 0;
}

function itemsPerTile(globalSize: Triple, threads: number, limit: number): number {
  const share = (globalSize[0] * globalSize[1] * globalSize[2]) / (threads * TILES_PER_THREAD);
  return Math.min(Math.max(share, MAX_LANES), limit);
}

/** A local size for a caller that gave none. It divides the global size. */
function chooseLocalSize(globalSize: Triple, threads: number): Triple {
  let room = itemsPerTile(globalSize, threads, MAX_CHOSEN_GROUP);
  return globalSize.map((extent) => {
    let size = powerOfTwoFactor(extent, 2 ** Math.floor(Math.log2(room)));
    if (size < 2 * MIN_LANES) {
      size = Math.floor(Math.min(room, extent));
      while (extent % size !== 0) size--;
    }
    room /= size;
    return size;
  }) as Triple;
}

interface Cut {
  tileSize: Triple;
  assumptions: Pick<
    Variant,
    "localSize" | "laneDimension" | "maxLanes" | "maxRows" | "extentMultiple" | "turned"
  >;
}

function cutIntoGroups(localSize: Triple): Cut {
  const laneDimension = chooseLaneDimension(localSize);
  const extent = localSize[laneDimension];
  const maxLanes = Math.min(ceilPowerOfTwo(extent), MAX_LANES);
  const extentMultiple = powerOfTwoFactor(extent, maxLanes);
  const maxRows = laneDimension === 0 ? powerOfTwoFactor(localSize[1], MAX_ROWS) : 1;
  const height = powerOfTwoFactor(localSize[1], MAX_LANES);
  const turned =
    laneDimension === 0 && height >= MIN_LANES
      ? { maxLanes: height, maxRows: powerOfTwoFactor(extent, MAX_ROWS), extentMultiple: height }
      : undefined;
  return {
    tileSize: localSize,
    assumptions: { localSize, laneDimension, maxLanes, maxRows, extentMultiple, turned },
  };
}

/** Where the last group in some dimension is smaller, so that the code must read each one's size. */
function cutIntoUnequalGroups(localSize: Triple, globalSize: Triple): Cut {
  const { assumptions } = cutIntoGroups(localSize);
  const { laneDimension, maxLanes } = assumptions;
  const extentMultiple = powerOfTwoFactor(globalSize[laneDimension], assumptions.extentMultiple);
  return {
    tileSize: localSize,
    assumptions: { laneDimension, maxLanes, maxRows: 1, extentMultiple },
  };
}

function cutAsAsked(range: NdRange, threads: number): Cut {
  const { globalSize, localSize = chooseLocalSize(globalSize, threads) } = range;
  return isUniform(range) ? cutIntoGroups(localSize) : cutIntoUnequalGroups(localSize, globalSize);
}

/** For a kernel that cannot tell: tiles that fill the widest vectors, whatever the local size. */
function cutFreely(globalSize: Triple, threads: number): Cut {
  const laneDimension = chooseLaneDimension(globalSize);
  const extent = globalSize[laneDimension];
  const rows = (globalSize[0] * globalSize[1] * globalSize[2]) / extent;
  // Sizes fall into few classes, since each class costs a compilation.
  const isWide = extent > MAX_LANES / 2 && extent * rows >= MAX_LANES * threads;
  const narrowLanes = extent > 1 ? 2 * MIN_LANES : 1;
  const maxLanes = isWide ? MAX_LANES : narrowLanes;
  const classes = [maxLanes, narrowLanes, 1];
  const extentMultiple = classes.find((multiple) => extent % multiple === 0) as number;

  const items = itemsPerTile(globalSize, threads, Math.min(rows * MAX_ROW_ITEMS, MAX_TILE_ITEMS));
  const tileSize: Triple = [1, 1, 1];
  const rowDimension = laneDimension === 0 ? 1 : 0;
  const roomForRows = 2 ** Math.floor(Math.log2(items / MAX_LANES));
  const tileRows = Math.min(globalSize[rowDimension], MAX_TILE_ROWS, roomForRows);
  const maxRows = laneDimension === 0 && tileRows >= MAX_ROWS ? MAX_ROWS : 1;
  tileSize[rowDimension] = tileRows;
  // Equal parts of the row, so that no tile is left with a sliver.
  const parts = Math.ceil(extent / (maxLanes * Math.floor(items / tileRows / maxLanes)));
  tileSize[laneDimension] = isWide ? alignUp(extent / parts, maxLanes) : maxLanes;
  const hasWholeRows = globalSize[1] % tileRows === 0;
  const turned =
    maxRows > 1 && tileRows === MAX_TILE_ROWS
      ? { maxLanes: tileRows, maxRows, extentMultiple: hasWholeRows ? tileRows : 1 }
      : undefined;
  return { tileSize, assumptions: { laneDimension, maxLanes, maxRows, extentMultiple, turned } };
}

export function planLaunch(
  facts: KernelFacts,
  range: NdRange,
  args: Uint8Array,
  threads: number,
  memoryBytes: number,
): { variant: Variant; tiling: Tiling } {
  const { globalSize, globalOffset } = range;
  const { tileSize, assumptions } = facts.observesGroups
    ? cutAsAsked(range, threads)
    : cutFreely(globalSize, threads);
  const tileCount = globalSize.map((extent, d) => Math.ceil(extent / tileSize[d])) as Triple;
  const argumentWords = facts.formatWords.map((offset): [number, number] => [
    offset,
    new DataView(args.buffer, args.byteOffset).getUint32(offset, true),
  ]);
  const variant: Variant = {
    localSize: assumptions.localSize,
    laneDimension: assumptions.laneDimension,
    maxLanes: assumptions.maxLanes,
    maxRows: assumptions.maxRows,
    extentMultiple: assumptions.extentMultiple,
    turned: assumptions.turned,
    zeroOffset: globalOffset.every((offset) => offset === 0),
    hasSmallBuffers: memoryBytes < SMALL_BUFFER_BYTES,
    argumentWords,
    effort: "full",
  };
  return { variant, tiling: { tileSize, tileCount } };
}
