/** Decides, at a launch on a GPU, how the range is cut into groups and what its code may assume. */
import { isUniform, type NdRange, type Triple } from "../cpu/launch.js";
import type { KernelFacts } from "../kernel-facts.js";
import { type Grouping, MAX_GRID, WARP_ITEMS } from "./launch.js";

/** What one version of a kernel's code assumes of its launches. Plain JSON. */
export interface PtxVariant {
  /** Without it, a last group that is smaller runs on the first threads of its block. */
  localSize?: Triple;
  /**
   * A block runs this many neighbouring groups in turn, of a kernel that cannot tell. More than one
   * needs `localSize`.
   */
  turns: number;
  /** No group reaches past the range. */
  wholeGroups: boolean;
  zeroOffset: boolean;
  /** One grid covers the range, and every id and size is below 2^31. */
  smallRange: boolean;
  /** No two buffer or image arguments share a byte. */
  distinctBuffers: boolean;
  /** A buffer argument may be aligned only for its type, and not for a vector. */
  unalignedBuffers?: boolean;
  /** Known 4-byte words of the argument block, as offset and value. */
  argumentWords: [number, number][];
}

/** Runs any launch on aligned buffers, with the grouping that `planLaunch` gives. */
export const generalVariant: PtxVariant = {
  turns: 1,
  wholeGroups: false,
  zeroOffset: false,
  smallRange: false,
  distinctBuffers: false,
  argumentWords: [],
};

const CHOSEN_GROUP_ITEMS = 256;
/** A multiprocessor holds too few groups to be filled by smaller ones. */
const MIN_FULL_GROUP_ITEMS = 64;
const MAX_BLOCK_DEPTH = 64;

/** A thread with one short work-item keeps too few loads in flight to fill the memory bus. */
const MAX_TURNS = 8;
/** Turns leave enough threads to fill the largest GPU several times over. */
const MIN_THREADS = 2 ** 21;
/** So that a row's last block, which may be nearly empty, is a small share. */
const MIN_ROW_BLOCKS = 8;

function itemsOf(size: Triple): number {
  return size[0] * size[1] * size[2];
}

/** Whether a group's threads are numbered in one dimension, whatever its shape. */
export function hasFlatBlocks({ localSize }: PtxVariant): boolean {
  return localSize === undefined || localSize[2] > MAX_BLOCK_DEPTH;
}

/** The block dimensions to launch a variant's code with. */
export function blockSize(variant: PtxVariant, { localSize }: Pick<Grouping, "localSize">): Triple {
  return hasFlatBlocks(variant) ? [itemsOf(localSize), 1, 1] : localSize;
}

function dividingLocalSize(globalSize: Triple): Triple {
  let room = CHOSEN_GROUP_ITEMS;
  return globalSize.map((extent) => {
    let size = Math.max(Math.min(room, extent), 1);
    while (extent % size !== 0) size--;
    room = Math.floor(room / size);
    return size;
  }) as Triple;
}

/** For a kernel that cannot tell: full warps, in few shapes, since each costs a compilation. */
function freeLocalSize({ globalSize, localSize }: NdRange): Triple {
  const items = localSize ? itemsOf(localSize) : 0;
  if (localSize && items >= MIN_FULL_GROUP_ITEMS && items % WARP_ITEMS === 0) return localSize;
  if (globalSize[1] === 1 && globalSize[2] === 1) return [CHOSEN_GROUP_ITEMS, 1, 1];
  const width = Math.min(2 ** Math.ceil(Math.log2(globalSize[0])), WARP_ITEMS);
  const rows = CHOSEN_GROUP_ITEMS / width;
  if (globalSize[1] >= rows || globalSize[2] === 1) return [width, rows, 1];
  const height = 2 ** Math.ceil(Math.log2(globalSize[1]));
  return [width, height, rows / height];
}

function chooseTurns(globalSize: Triple, localSize: Triple): number {
  const rowBlocks = globalSize[0] / localSize[0];
  const most = Math.min(itemsOf(globalSize) / MIN_THREADS, rowBlocks / MIN_ROW_BLOCKS, MAX_TURNS);
  return most < 2 ? 1 : 2 ** Math.floor(Math.log2(most));
}

/** `distinctBuffers` is the device's to find out, since it knows where its allocations lie. */
export function planLaunch(
  facts: KernelFacts,
  range: NdRange,
  args: Uint8Array,
  distinctBuffers: boolean,
): { variant: PtxVariant; grouping: Grouping } {
  const { globalSize, globalOffset } = range;
  const localSize = facts.observesGroups
    ? (range.localSize ?? dividingLocalSize(globalSize))
    : freeLocalSize(range);
  const turns = facts.observesGroups ? 1 : chooseTurns(globalSize, localSize);
  const covered = [turns * localSize[0], localSize[1], localSize[2]];
  const groupCount = globalSize.map((extent, d) => Math.ceil(extent / localSize[d])) as Triple;
  const variant: PtxVariant = {
    localSize: facts.observesGroups && !isUniform(range) ? undefined : localSize,
    turns,
    wholeGroups: globalSize.every((extent, d) => extent % covered[d] === 0),
    zeroOffset: globalOffset.every((offset) => offset === 0),
    smallRange: groupCount.every(
      (count, d) =>
        count <= MAX_GRID[d] && globalOffset[d] + count * localSize[d] + covered[d] < 2 ** 31,
    ),
    distinctBuffers,
    argumentWords: facts.formatWords.map((offset) => [
      offset,
      new DataView(args.buffer, args.byteOffset).getUint32(offset, true),
    ]),
  };
  return { variant, grouping: { localSize, groupCount } };
}
