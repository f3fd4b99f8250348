/** Gives a device its buffers from the shared heap, on huge pages while memory is plentiful. */
import { totalmem } from "node:os";
import type { Allocator } from "../../devices/cpu/index.js";
import type { Heap } from "../../devices/heap.js";
import { useHugePages } from "./system.js";

/**
 * Huge pages take memory at once, used or not. Buffers past these bounds are left to take it as they
 * are touched, since some programs probe how much they can allocate.
 */
const MAX_EAGER_BUFFER_BYTES = 2 ** 30;
const EAGER_SHARE_OF_MEMORY = 1 / 4;

export function usableMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

export function bufferAllocator(heap: Heap): Allocator {
  const memoryBytes = usableMemoryBytes();
  let liveBytes = 0;
  return {
    allocate(byteLength) {
      const address = heap.allocate(byteLength);
      if (address === undefined) return undefined;
      liveBytes += byteLength;
      if (
        byteLength <= MAX_EAGER_BUFFER_BYTES &&
        liveBytes <= EAGER_SHARE_OF_MEMORY * memoryBytes
      ) {
        useHugePages(Number(address), byteLength);
      }
      return address;
    },
    free(address, byteLength) {
      liveBytes -= byteLength;
      heap.free(address, byteLength);
    },
  };
}
