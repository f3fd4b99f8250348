/** The contract between a checked kernel and its host. `support.cl` declares the same structures. */
import type { SourcePosition } from "../ir/ir.js";
import { type AddressSpace, alignUp } from "../ir/types.js";
import type { KernelSignature } from "../signature.js";

/** `Launch`, which follows the kernel's own arguments in their block. */
export const launchFields = {
  objects: 0,
  order: 8,
  sites: 16,
  log: 24,
  decoys: 32,
  packed: 40,
  packedCount: 48,
  objectCount: 52,
  groupShift: 56,
};
export const LAUNCH_BYTES = 64;

export function launchOffset({ argumentBytes }: KernelSignature): number {
  return alignUp(argumentBytes, 8);
}

/** `Object`, a row of the table of all memory that a launch can reach. */
export const objectFields = { base: 0, size: 8, shadow: 16, granuleShift: 24, flags: 28 };
export const OBJECT_BYTES = 32;

export const objectFlags = {
  READ_ONLY: 1,
  LOCAL: 2,
  /** Its base is an address. */
  ALLOCATED: 4,
  /** Its base is an offset into the program's data. */
  IN_PROGRAM: 8,
  /** Local memory that is accessed by single bytes: each has both its stamps in one cell. */
  PACKED: 16,
};

export const CELL_BYTES = 8;
export const ORDER_BYTES = 24;

/** `Access`, an entry of a work-item's log. A loop has the log judged once it holds a batch. */
export const ACCESS_BYTES = 16;
export const LOG_BATCH = 256;

/** Of each of the two places where refused reads and writes go: the largest vector's size. */
export const DECOY_BYTES = 128;

/** `Finding`: how often a site went wrong in one way, and how it did so first. */
export const findingFields = { count: 0, object: 4, stamp: 8, offset: 16, detail: 24 };
export const FINDING_BYTES = 32;

/** A `Site` has a finding for each. A barrier, a division or an image call uses the first. */
export const faults = { OUTSIDE: 0, MISALIGNED: 1, FORBIDDEN: 2, RACE: 3, UNWRITTEN: 4 };
export const SITE_BYTES = 6 * FINDING_BYTES;

/**
 * A _stamp_ says who made an access, and when. From its low bits up: the site, two flags, the linear
 * local id, the count of barriers passed, and from the launch's `groupShift` the group's number plus 1.
 */
export const stampBits = { WRITES: 1 << 16, ATOMIC: 1 << 17, ITEM_SHIFT: 18, EPOCH_SHIFT: 30 };
export const MAX_SITES = stampBits.WRITES;

/** The _traits_ of an access are the site and flags of its stamp, these flags, and its size. */
export const traitBits = {
  READS: 1 << 18,
  CHANGES: 1 << 19,
  REFUSED: 1 << 20,
  /** Three bits for the logarithm of its alignment. */
  ALIGN_SHIFT: 21,
  BYTES_SHIFT: 24,
};

/** The offset of a null or unset pointer: no index brings it inside an object. */
export const NULL_OFFSET = -(2n ** 62n);

export type Action = "read" | "write" | "atomic" | "barrier" | "division";

/** An instruction, or the accesses to a vector's components, that is checked. */
export interface Site {
  action: Action;
  position: SourcePosition | undefined;
  /** Of an access to memory other than an image. */
  access?: { bytes: number; align: number };
}

export interface MemoryObject {
  /** Its row in the table. */
  readonly index: number;
  readonly name?: string;
  /** Absent for the two objects that stand for no memory, and for the compiler's own. */
  readonly space?: AddressSpace;
  /** The index of the kernel's argument that it is. */
  readonly argument?: number;
  /** Where the kernel alone fixes it. */
  readonly size?: number;
  readonly programOffset?: number;
  readonly use: Use;
}

/** What a kernel's code may do with an object. */
export interface Use {
  /** A power of two that divides the offset and the size of every access. */
  granule: number;
  isWritten: boolean;
}

/** What the host needs in order to launch a checked kernel, and to read its findings. */
export interface CheckPlan {
  sites: Site[];
  objects: MemoryObject[];
  /** Through global pointers that may lead to any object, shared allocations included. */
  anyGlobal: Use;
  anyLocal: Use;
  /** It has pointers that are known only by their address. */
  searches: boolean;
}
