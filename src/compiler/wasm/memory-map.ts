/**
 * What generated code assumes of the device's memory, beyond `cpu/launch.ts`.
 *
 * Nothing is allocated in the first `LOW_MARGIN` bytes, nor in the last `HIGH_MARGIN` of the
 * memory's present size. Inactive lanes may then be loaded along with their neighbours, and a small
 * constant can move from an address into the instruction without making the rest negative.
 */
export const LOW_MARGIN = 65_536;
export const HIGH_MARGIN = 4096;

/** A word in the low margin, which atomics at misaligned addresses take turns to hold. */
export const LOCK_ADDRESS = LOW_MARGIN / 4;

/** The limit that the imported memory must declare, or stay under. */
export const MAX_PAGES = 65_536;
