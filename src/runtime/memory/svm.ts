/**
 * Shared virtual memory. An allocation is host memory that every device reaches at the host's own
 * address, so it has one copy, and neither a map nor a migration moves anything.
 */
import { BASE_ALIGNMENT } from "../capabilities.js";
import { checkFlags, invalidValue, isSize } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";
import { checkMemFlags, KERNEL_ACCESS } from "./flags.js";
import { type Backing, MemObject } from "./mem-object.js";
import { Storage } from "./storage.js";

const SVM_FLAGS = cl.CL_MEM_SVM_FINE_GRAIN_BUFFER | cl.CL_MEM_SVM_ATOMICS;

/**
 * A memory object whose handle the application never sees. Commands and buffers hold it like any
 * other, so one that is freed too early lives until they end.
 */
export class SvmAllocation extends MemObject {
  readonly type = cl.CL_MEM_OBJECT_BUFFER;

  constructor(
    context: Context,
    flags: number,
    storage: Storage,
    readonly start: number,
    readonly byteLength: number,
  ) {
    super(context, flags, { storage, offset: 0, size: byteLength }, []);
    context.svmAllocations.add(this);
  }

  offsetOf(address: bigint): number {
    return Number(address) - this.start;
  }

  /** The backing of a buffer that is made over a part of it. */
  backingAt(address: bigint, size: number): Backing {
    const { storage } = this.backing;
    const host = { address, byteLength: size };
    return { storage, offset: this.offsetOf(address), size, host, allocation: this };
  }

  protected override dispose(): void {
    this.context.svmAllocations.remove(this);
    super.dispose();
  }
}

/** Some device of the context must have the capability. */
export function checkContextHasSvm(
  { roots }: Context,
  capability: number = cl.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
  what = "shared virtual memory",
): void {
  if (roots.some((root) => root.svmCapabilities & capability)) return;
  throw new ClError(cl.CL_INVALID_OPERATION, `no device of the context supports ${what}`);
}

function checkSvmFlags(context: Context, flags: number): void {
  checkFlags(flags, KERNEL_ACCESS | SVM_FLAGS, "memory flags");
  checkMemFlags(flags, SVM_FLAGS);
  if (flags & cl.CL_MEM_SVM_FINE_GRAIN_BUFFER) {
    checkContextHasSvm(context, cl.CL_DEVICE_SVM_FINE_GRAIN_BUFFER, "fine-grained sharing");
  } else if (flags & cl.CL_MEM_SVM_ATOMICS) {
    throw invalidValue("CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
  }
}

export function allocateSvm(
  context: Context,
  flags: number,
  size: number,
  alignment: number,
): bigint {
  checkContextHasSvm(context);
  checkSvmFlags(context, flags);
  const limit = Math.min(...context.roots.map(({ description }) => description.maxAllocationBytes));
  if (!isSize(size) || size === 0 || size > limit) {
    const reason = `a shared allocation has from 1 to ${limit} bytes here, not ${size}`;
    throw new ClError(cl.CL_INVALID_BUFFER_SIZE, reason);
  }
  if (!isSize(alignment) || (alignment !== 0 && BASE_ALIGNMENT % alignment !== 0)) {
    throw invalidValue(`an alignment is 0, 1, 2, 4, ... or ${BASE_ALIGNMENT}, not ${alignment}`);
  }
  const { storage, address } = Storage.shared(context, size);
  try {
    new SvmAllocation(context, flags, storage, Number(address), size);
  } catch (error) {
    storage.release();
    throw error;
  }
  return address;
}

/** The allocation that holds these bytes. With none, the address may be its end. */
export function findSvm(
  context: Context,
  address: bigint,
  byteLength: number,
): SvmAllocation | undefined {
  return context.svmAllocations.holding(Number(address), byteLength);
}

/** Those that these addresses start, each once. Null pointers are passed over. */
export function allocationsToFree(context: Context, addresses: readonly bigint[]): SvmAllocation[] {
  const allocations = new Set<SvmAllocation>();
  for (const address of addresses) {
    if (address === 0n) continue;
    const allocation = findSvm(context, address, 1);
    if (allocation?.offsetOf(address) !== 0) {
      throw invalidValue(`${hex(address)} is not the start of a shared allocation of this context`);
    }
    if (allocation.referenceCount === 0 || allocations.has(allocation)) {
      throw invalidValue(`the shared allocation at ${hex(address)} is freed twice`);
    }
    allocations.add(allocation);
  }
  return [...allocations];
}
