/**
 * An allocator for a range of addresses. Its books are kept here, out of any kernel's reach. Free
 * neighbours merge, and free blocks are binned by powers of two.
 */

const ALIGNMENT = 128;

/**
 * A free block keeps its pages until this much of it may have been used, since a program that frees
 * a buffer mostly makes another like it, and fresh shared pages cost several times a copy. The amount
 * grows for a program that goes on making large buffers after their pages were given back.
 */
const KEPT_BYTES = 2 ** 28;

/** How many blocks of a bin are tried, when a higher bin has one that is sure to fit. */
const TRIES = 8;

interface Block {
  start: number;
  size: number;
  /** At most this much of it takes up memory. */
  usedBytes: number;
}

const binOf = (size: number): number => Math.floor(Math.log2(size));
const aligned = (size: number): number => Math.ceil(Math.max(size, 1) / ALIGNMENT) * ALIGNMENT;

export class Heap {
  private readonly bins = Array.from({ length: 54 }, () => new Set<Block>());
  private readonly byStart = new Map<number, Block>();
  private readonly byEnd = new Map<number, Block>();
  private keptBytes = KEPT_BYTES;
  private lastDiscardedBytes = 0;

  constructor(
    private readonly start: number,
    private readonly size: number,
    private readonly discardPages: (address: number, byteLength: number) => void,
    private readonly maxKeptBytes = KEPT_BYTES,
  ) {
    this.add({ start, size, usedBytes: 0 });
  }

  contains(address: bigint): boolean {
    return address >= this.start && address < this.start + this.size;
  }

  allocate(byteLength: number): bigint | undefined {
    const size = aligned(byteLength);
    const block = this.find(size, TRIES) ?? this.find(size, Number.POSITIVE_INFINITY);
    if (!block) return undefined;
    if (4 * size >= this.lastDiscardedBytes) {
      const wanted = Math.min(2 * this.lastDiscardedBytes, this.maxKeptBytes);
      this.keptBytes = Math.max(this.keptBytes, wanted);
    }
    this.remove(block);
    if (block.size > size) {
      const usedBytes = Math.max(0, block.usedBytes - size);
      this.add({ start: block.start + size, size: block.size - size, usedBytes });
    }
    return BigInt(block.start);
  }

  free(address: bigint, byteLength: number): void {
    const size = aligned(byteLength);
    const block = { start: Number(address), size, usedBytes: size };
    for (const neighbour of [this.byEnd.get(block.start), this.byStart.get(block.start + size)]) {
      if (!neighbour) continue;
      this.remove(neighbour);
      block.start = Math.min(block.start, neighbour.start);
      block.size += neighbour.size;
      block.usedBytes += neighbour.usedBytes;
    }
    if (block.usedBytes > this.keptBytes) {
      this.lastDiscardedBytes = block.usedBytes;
      this.discardPages(block.start, block.size);
      block.usedBytes = 0;
    }
    this.add(block);
  }

  private find(size: number, tries: number): Block | undefined {
    for (let bin = binOf(size); bin < this.bins.length; bin++) {
      if (this.bins[bin].size === 0) continue;
      let tried = 0;
      for (const block of this.bins[bin]) {
        if (block.size >= size) return block;
        if (++tried >= tries) break;
      }
    }
    return undefined;
  }

  private add(block: Block): void {
    this.bins[binOf(block.size)].add(block);
    this.byStart.set(block.start, block);
    this.byEnd.set(block.start + block.size, block);
  }

  private remove(block: Block): void {
    this.bins[binOf(block.size)].delete(block);
    this.byStart.delete(block.start);
    this.byEnd.delete(block.start + block.size);
  }
}
