/** The sizes of work-groups and of their local memory, for a device. */
import type { Device } from "../../index.js";
import { floorPowerOfTwo } from "./lengths.js";

export interface Tuning {
  /** The columns that a work-group transforms side by side: a strip. A power of two. */
  lanes: number;
  /** The rows of a strip that local memory holds, and so the largest radix of a pass. */
  maxTileRows: number;
  /** The most strips in a tile. */
  maxStrips: number;
  /** The most work-items that share a column. */
  maxSharers: number;
  maxGroupSize: number;
  /** Up to this many real numbers, one work-group runs all stages in one launch. */
  maxFusedLength: number;
}

/**
 * Columns are SIMD lanes, and a work-item has its column to itself. Wide tiles make 2^22 points
 * a quarter faster, and up to 2^14 points the work takes about as long as a second launch would.
 */
const CPU = { lanes: 8, tileBytes: 64 * 1024, maxStrips: 8, maxSharers: 1, maxFusedLength: 40_000 };
/** Rows of 128 bytes are whole memory transactions, and several tiles fit a multiprocessor. */
const GPU = { lanes: 16, tileBytes: 32 * 1024, maxStrips: 1, maxSharers: 16, maxFusedLength: 0 };

const MAX_GROUP_SIZE = 256;
/** Some drivers keep a part of local memory for themselves. */
const USABLE_SHARE = 0.75;

/** `groupLimit` is a kernel's own limit, where that has proved to be below the device's. */
export function tuneFor(device: Device, realBytes: number, groupLimit: number): Tuning {
  const wish = device.type === "cpu" ? CPU : GPU;
  const maxGroupSize = floorPowerOfTwo(
    Math.min(MAX_GROUP_SIZE, device.maxWorkGroupSize, groupLimit),
  );
  const lanes = Math.min(wish.lanes, maxGroupSize);
  const tileBytes = Math.min(wish.tileBytes, USABLE_SHARE * device.localMemoryBytes);
  return {
    lanes,
    maxTileRows: Math.floor(tileBytes / (2 * realBytes * lanes)),
    maxStrips: wish.maxStrips,
    maxSharers: Math.min(wish.maxSharers, maxGroupSize / lanes),
    maxGroupSize,
    maxFusedLength: wish.maxFusedLength,
  };
}
