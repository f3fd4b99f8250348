/**
 * What the parameters of the OpenCL C API are in TypeScript.
 *
 * Sizes and bit fields are numbers. One above 2^53 is rounded, and `&` sees only its low 32 bits.
 * `null` is C's null pointer. A `Uint8Array` argument is only lent for the call, unless it is
 * `HostMemory`, which must stay valid as long as C requires of that pointer.
 */
import type { HostMemory } from "../devices/device.js";

/** A positive integer below 2^53, or 0 for null. Among bytes it takes 8, little-endian. */
export type Handle = number;

/** A count with its pointer. `[]` is zero with null, and `null` is a pair that disagrees. */
export type List<Item> = readonly Item[] | null;

/** A property list as C has it, with its terminator: `[name, value, 0]`. */
export type Properties = readonly number[] | null;

/** An optional callback. `undefined` is none, and `null` is user data without a function. */
export type Notify<Callback> = Callback | undefined | null;

/** Three sizes, or one for each dimension of a range. */
export type Sizes = readonly number[] | null;

/**
 * Where a C caller wants a list of results. Without one, a call gives them all. With one, it still
 * gives the list at its full length, but where `capacity` is null it creates no object, and the
 * list holds zeros.
 */
export interface Room {
  /** `num_entries`, or null where the pointer to the entries is. */
  capacity: number | null;
  /** The pointer to the count is not null. */
  wantsCount: boolean;
}

export interface ImageFormat {
  channelOrder: number;
  channelType: number;
}

export interface ImageDescription {
  type: number;
  width: number;
  height: number;
  depth: number;
  arraySize: number;
  rowPitch: number;
  slicePitch: number;
  mipLevels: number;
  samples: number;
  memObject: Handle;
}

export interface Mapping {
  /** What `enqueueUnmapMemObject` takes back: this very array, or an equal address. */
  memory: HostMemory;
  /** Both are 0 for a buffer. */
  rowPitch: number;
  slicePitch: number;
  event: Handle;
}

/** Gets a copy of the arguments with the buffers' addresses in place. A promise delays completion. */
export type NativeKernel = (args: Uint8Array) => void | Promise<void>;

/** Gives out handles. A freed one should stay unused for long, so that a stale one is refused. */
export interface HandleAllocator {
  /** Throws a `ClError` when none is left. */
  allocate(): Handle;
  free(handle: Handle): void;
}
