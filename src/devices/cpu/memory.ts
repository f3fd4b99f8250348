/** The device's memory: buffers from an allocator, and host memory used in place. */
import { constants } from "node:buffer";
import type { DeviceMemory, HostMemory } from "../device.js";
import { detach } from "./detach.js";
import {
  type Address,
  addressOf,
  allocateAligned,
  allocationError,
  libc,
  viewAt,
} from "./native.js";

export interface Allocator {
  /** Aligned to 128 bytes. Without room it gives `undefined`, or throws a `DeviceError`. */
  allocate(byteLength: number): bigint | undefined;
  free(address: bigint, byteLength: number): void;
}

/** A vector load that starts inside any memory may end this far past it. */
export const TRAILING_BYTES = 128;
const HUGE_PAGE_BYTES = 2 * 2 ** 20;
const MADV_HUGEPAGE = 14;

/**
 * Large buffers would all start at one offset in a huge page, and so element i of each would
 * compete for one cache set. This step moves both the page and the line within the page.
 */
const STAGGER_STEP = 4096 + 640;
const STAGGER_POSITIONS = 16;
const STAGGER_FROM_BYTES = 256 * 1024;

/** What malloc and typed arrays give, and the most that generated code relies on. */
const HOST_ALIGNMENT = 16;

export const systemAllocator: Allocator = {
  allocate: (byteLength) =>
    BigInt(allocateAligned(byteLength, byteLength >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 128)),
  free: (address) => libc().free(address),
};

export class NativeMemory implements DeviceMemory {
  readonly address: bigint;
  private whole: ArrayBuffer | undefined;
  /** Views of memory that is too large for one `ArrayBuffer`. */
  private readonly windows: ArrayBuffer[] = [];

  constructor(
    readonly start: Address,
    readonly byteLength: number,
    private free: (() => void) | undefined,
  ) {
    this.address = BigInt(start);
  }

  view(offset: number, byteLength: number): Uint8Array {
    if (!this.free) throw new Error("the memory has been released");
    if (offset < 0 || offset + byteLength > this.byteLength) {
      throw new RangeError(`${byteLength} bytes at ${offset} are not within ${this.byteLength}`);
    }
    if (this.byteLength > constants.MAX_LENGTH) {
      const window = viewAt(this.start + offset, byteLength);
      this.windows.push(window);
      return new Uint8Array(window);
    }
    this.whole ??= viewAt(this.start, this.byteLength);
    return new Uint8Array(this.whole, offset, byteLength);
  }

  release(): void {
    if (this.whole) detach(this.whole);
    this.windows.forEach(detach);
    this.free?.();
    this.free = undefined;
  }
}

class AdoptedArray extends NativeMemory {
  constructor(private readonly array: Uint8Array) {
    super(addressOf(array), array.byteLength, undefined);
  }

  override view(offset: number, byteLength: number): Uint8Array {
    return this.array.subarray(offset, offset + byteLength);
  }
}

function adviseHugePages(address: Address, byteLength: number): void {
  const start = Math.ceil(address / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
  const end = Math.floor((address + byteLength) / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
  if (process.platform === "linux" && start < end)
    libc().madvise(start, end - start, MADV_HUGEPAGE);
}

export class Heap {
  private largeBuffers = 0;

  constructor(
    private readonly allocator: Allocator,
    private readonly maxAllocationBytes: number,
  ) {}

  allocate(byteLength: number): NativeMemory {
    if (byteLength > this.maxAllocationBytes) throw allocationError(byteLength);
    const isLarge = byteLength >= STAGGER_FROM_BYTES;
    const stagger = isLarge ? (this.largeBuffers++ % STAGGER_POSITIONS) * STAGGER_STEP : 0;
    const blockBytes = stagger + byteLength + TRAILING_BYTES;
    const block = this.allocator.allocate(blockBytes);
    if (block === undefined) throw allocationError(byteLength);
    adviseHugePages(Number(block), blockBytes);
    const free = (): void => this.allocator.free(block, blockBytes);
    return new NativeMemory(Number(block) + stagger, byteLength, free);
  }
}

export function adoptMemory(host: HostMemory): NativeMemory | undefined {
  const memory =
    host instanceof Uint8Array
      ? new AdoptedArray(host)
      : new NativeMemory(Number(host.address), host.byteLength, () => {});
  return memory.start % HOST_ALIGNMENT === 0 ? memory : undefined;
}

export function startOf(memory: DeviceMemory | HostMemory): Address {
  if (memory instanceof NativeMemory) return memory.start;
  return "address" in memory ? Number(memory.address) : addressOf(memory);
}
