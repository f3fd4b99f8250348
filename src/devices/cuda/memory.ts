/** A GPU's own memory, and the pinned host memory that it can reach while the host goes on. */
import { NativeMemory } from "../cpu/memory.js";
import type { Address } from "../cpu/native.js";
import { DeviceError, type DeviceMemory } from "../device.js";
import { type Span, SpanSet } from "../spans.js";
import type { Context } from "./context.js";
import { cuda, obtain, Status } from "./driver.js";

/** Portable, and mapped into the GPU's address space. */
const HOST_MEMORY_FLAGS = 1 | 2;

export const LARGEST_BLOCK_BYTES = 2 * 2 ** 20;
const SMALLEST_BLOCK_BYTES = 4096;

export function overlap(a: Span, b: Span): boolean {
  return a.start < b.start + b.byteLength && b.start < a.start + a.byteLength;
}

class GpuMemory implements DeviceMemory, Span {
  readonly address: bigint;

  constructor(
    readonly start: Address,
    readonly byteLength: number,
    private free: (() => void) | undefined,
  ) {
    this.address = BigInt(start);
  }

  view(): never {
    throw new Error("the host cannot see a GPU's memory");
  }

  release(): void {
    this.free?.();
    this.free = undefined;
  }
}

export class GpuHeap {
  private readonly allocations = new SpanSet();

  constructor(
    private readonly context: Context,
    private readonly maxAllocationBytes: number,
  ) {}

  allocate(byteLength: number): DeviceMemory {
    if (byteLength > this.maxAllocationBytes) {
      const limit = `the GPU allows at most ${this.maxAllocationBytes}`;
      throw new DeviceError("allocation", `cannot allocate ${byteLength} bytes: ${limit}`);
    }
    this.context.enter();
    const start = this.reserve(byteLength);
    const memory: GpuMemory = new GpuMemory(start, byteLength, () => {
      this.allocations.remove(memory);
      this.context.dispose(() => cuda().cuMemFree_v2(start));
    });
    this.allocations.add(memory);
    return memory;
  }

  allocationAt(address: Address): Span | undefined {
    return this.allocations.holding(address, 1);
  }

  private reserve(byteLength: number): Address {
    const action = `allocate ${byteLength} bytes on the GPU`;
    try {
      return obtain(action, cuda().cuMemAlloc_v2, Math.max(byteLength, 1));
    } catch (error) {
      if (this.context.disposeNow()) return this.reserve(byteLength);
      this.context.noticeLoss();
      throw this.context.loss ?? error;
    }
  }
}

/** Portable memory is pinned for every GPU of the process, whichever asked for it. */
const pinnedSpans = new SpanSet();

export class PinnedMemory {
  /** By size. Pinning takes about a millisecond, so blocks are kept for good. */
  private readonly freeBlocks = new Map<number, Span[]>();

  constructor(private readonly context: Context) {}

  allocate(byteLength: number): DeviceMemory {
    if (byteLength <= LARGEST_BLOCK_BYTES) {
      const block = this.takeBlock(byteLength);
      return new NativeMemory(block.start, byteLength, () => this.giveBack(block));
    }
    const span = this.reserve(byteLength);
    return new NativeMemory(span.start, byteLength, () => {
      pinnedSpans.remove(span);
      this.context.dispose(() => cuda().cuMemFreeHost(span.start));
    });
  }

  pin(span: Span): (() => void) | undefined {
    this.context.makeCurrent();
    const status = cuda().cuMemHostRegister_v2(span.start, span.byteLength, HOST_MEMORY_FLAGS);
    if (status !== Status.success) return undefined;
    pinnedSpans.add(span);
    return () => {
      pinnedSpans.remove(span);
      this.context.makeCurrent();
      cuda().cuMemHostUnregister(span.start);
    };
  }

  holds({ start, byteLength }: Span): boolean {
    return pinnedSpans.holding(start, byteLength) !== undefined;
  }

  /** Lends at least this much, up to `LARGEST_BLOCK_BYTES`. Kernels see it at the same address. */
  takeBlock(byteLength: number): Span {
    const size = Math.max(2 ** Math.ceil(Math.log2(byteLength)), SMALLEST_BLOCK_BYTES);
    const blocks = this.freeBlocksOf(size);
    if (blocks.length === 0) {
      const slab = this.reserve(LARGEST_BLOCK_BYTES);
      for (let offset = 0; offset < LARGEST_BLOCK_BYTES; offset += size) {
        blocks.push({ start: slab.start + offset, byteLength: size });
      }
    }
    return blocks.pop() as Span;
  }

  giveBack(block: Span): void {
    this.freeBlocksOf(block.byteLength).push(block);
  }

  private reserve(byteLength: number): Span {
    this.context.enter();
    const action = `pin ${byteLength} bytes of host memory`;
    const start = obtain(action, cuda().cuMemHostAlloc, byteLength, HOST_MEMORY_FLAGS);
    const span = { start, byteLength };
    pinnedSpans.add(span);
    return span;
  }

  private freeBlocksOf(size: number): Span[] {
    const blocks = this.freeBlocks.get(size) ?? [];
    this.freeBlocks.set(size, blocks);
    return blocks;
  }
}

/** What the programs and streams of one GPU share. */
export interface Gpu {
  readonly context: Context;
  readonly heap: GpuHeap;
  readonly pinned: PinnedMemory;
}
