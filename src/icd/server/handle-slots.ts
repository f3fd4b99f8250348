/** Handles as the addresses of the host's slots, so that none needs translating, wherever it appears. */
import {
  CL_OUT_OF_HOST_MEMORY,
  ClError,
  type Handle,
  type HandleAllocator,
} from "../../driver/index.js";
import { HANDLE_SLOTS } from "../protocol.js";

const SLOT_BYTES = 8;

/** A stale handle is refused for at least this many later allocations. */
const QUARANTINE = 2 ** 15;

/** So many GPUs have the same handles in every server of a host, whenever they are opened. */
const GPU_SLOTS = 64;

export class HandleSlots implements HandleAllocator {
  private count = 0;
  private firstGpuSlot = 0;
  private recentlyFreed: Handle[] = [];
  /** The oldest is last. */
  private reusable: Handle[] = [];
  private resting: Handle[] = [];

  constructor(
    private readonly base: number,
    private readonly publishCount: (count: number) => void,
  ) {}

  /** Sets slots aside for the GPUs, and leaves unused those that an earlier server gave out. */
  skipTo(count: number): void {
    this.firstGpuSlot = this.count;
    this.count = Math.max(this.count + GPU_SLOTS, count);
    this.publishCount(this.count);
  }

  /** The next allocations are of so many GPUs. */
  expectGpus(count: number): void {
    for (let index = Math.min(count, GPU_SLOTS) - 1; index >= 0; index--) {
      this.reusable.push(this.base + SLOT_BYTES * (this.firstGpuSlot + index));
    }
  }

  allocate(): Handle {
    if (this.reusable.length === 0 && this.recentlyFreed.length >= QUARANTINE) {
      this.reusable = this.resting;
      this.resting = this.recentlyFreed.reverse();
      this.recentlyFreed = [];
    }
    return this.reusable.pop() ?? this.fresh();
  }

  free(handle: Handle): void {
    this.recentlyFreed.push(handle);
  }

  private fresh(): Handle {
    if (this.count === HANDLE_SLOTS) {
      throw new ClError(CL_OUT_OF_HOST_MEMORY, `at most ${HANDLE_SLOTS} objects can exist at once`);
    }
    this.publishCount(this.count + 1);
    return this.base + SLOT_BYTES * this.count++;
  }
}
