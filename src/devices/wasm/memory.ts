/** The device's memory: blocks of one `WebAssembly.Memory`, which grows and never shrinks. */
import { alignUp } from "../../compiler/ir/types.js";
import { HIGH_MARGIN, LOW_MARGIN } from "../../compiler/wasm/memory-map.js";
import { asDeviceError, DeviceError, type DeviceMemory } from "../device.js";
import { Heap } from "../heap.js";
import type { Engine } from "./engine.js";
import { PAGE_BYTES } from "./work.js";

/** The last page is left out, since generated code sends far addresses there to trap. */
const MAX_PAGES = 65535;
const GROWTH_PAGES = 16;
/** A vector load that starts inside any block may end this far past it. */
const TRAILING_BYTES = 128;

/** A gap after each large buffer keeps element i of all of them out of one cache set. */
const STAGGER_STEP = 4096 + 640;
const STAGGER_FROM_BYTES = 256 * 1024;

/** Scratch memory that nothing uses is kept for the next launch, up to this size. */
const KEPT_SCRATCH_BYTES = 16 * 2 ** 20;

function checkView(memory: DeviceMemory, offset: number, byteLength: number): void {
  if (offset >= 0 && offset + byteLength <= memory.byteLength) return;
  throw new RangeError(`${byteLength} bytes at ${offset} are not within ${memory.byteLength}`);
}

export class Block implements DeviceMemory {
  readonly isSandboxed = true;
  readonly address: bigint;

  constructor(
    private readonly engine: Engine,
    readonly start: number,
    readonly byteLength: number,
    private free: (() => void) | undefined,
  ) {
    this.address = BigInt(start);
  }

  view(offset: number, byteLength: number): Uint8Array {
    const { bytes } = this.engine;
    if (!this.free) throw new Error("the memory has been released");
    if (!bytes) {
      const reason = "a page sees the device's memory only if it is cross-origin isolated";
      throw new DeviceError("resources", reason);
    }
    checkView(this, offset, byteLength);
    return bytes.subarray(this.start + offset, this.start + offset + byteLength);
  }

  release(): void {
    this.free?.();
    this.free = undefined;
  }
}

/** Memory for mappings, where the host cannot see the device's. No kernel is given its address. */
export function allocateStaging(byteLength: number): DeviceMemory {
  let bytes: Uint8Array;
  try {
    bytes = new Uint8Array(byteLength);
  } catch {
    throw new DeviceError("allocation", `cannot allocate ${byteLength} bytes for a mapping`);
  }
  return {
    isSandboxed: true,
    address: 0n,
    byteLength,
    view: (offset, length) => bytes.subarray(offset, offset + length),
    release: (): void => {},
  };
}

/** A stretch for each thread. A thread runs one tile at a time, so all launches can share it. */
export interface Scratch {
  block: Block;
  stride: number;
  users: number;
}

export class Memory {
  readonly byteLength: number;
  private readonly maxPages: number;
  private readonly heap: Heap;
  private pages = 1;
  private scratch: Scratch | undefined = undefined;

  /** `threads` counts all that can run a tile. */
  constructor(
    private readonly engine: Engine,
    private readonly threads: number,
  ) {
    this.maxPages = Math.min(engine.maxPages, MAX_PAGES);
    this.byteLength = this.maxPages * PAGE_BYTES - LOW_MARGIN - HIGH_MARGIN;
    this.heap = new Heap(LOW_MARGIN, this.byteLength, () => {});
  }

  allocate(byteLength: number): Block {
    const { engine, heap } = this;
    if (engine.loss) throw engine.loss;
    const blockBytes =
      byteLength + (byteLength >= STAGGER_FROM_BYTES ? STAGGER_STEP : TRAILING_BYTES);
    const address = heap.allocate(blockBytes);
    if (address !== undefined) {
      const free = (): void => heap.free(address, blockBytes);
      if (this.reach(Number(address) + blockBytes + HIGH_MARGIN)) {
        return new Block(engine, Number(address), byteLength, free);
      }
      free();
    }
    const total = `${Math.round(this.byteLength / 2 ** 20)} MiB`;
    const reason = `out of WebAssembly memory: no room for ${byteLength} bytes in its ${total}`;
    throw new DeviceError("allocation", reason);
  }

  /** A block with a copy of the bytes. */
  allocateCopy(bytes: Uint8Array): Block {
    const block = this.allocate(bytes.length);
    try {
      this.engine.store(block.start, bytes);
    } catch (error) {
      block.release();
      throw asDeviceError(error, "allocation");
    }
    return block;
  }

  takeScratch(bytesPerThread: number): Scratch {
    if (!this.scratch || this.scratch.stride < bytesPerThread) {
      this.retireScratch();
      const stride = alignUp(bytesPerThread, 4096) + 128;
      this.scratch = { block: this.allocate(stride * this.threads), stride, users: 0 };
    }
    this.scratch.users++;
    return this.scratch;
  }

  returnScratch(scratch: Scratch): void {
    if (--scratch.users > 0) return;
    if (scratch !== this.scratch) scratch.block.release();
    else if (scratch.block.byteLength > KEPT_SCRATCH_BYTES) this.retireScratch();
  }

  private retireScratch(): void {
    if (this.scratch?.users === 0) this.scratch.block.release();
    this.scratch = undefined;
  }

  private reach(end: number): boolean {
    if (end <= this.pages * PAGE_BYTES) return true;
    const pages = Math.min(alignUp(Math.ceil(end / PAGE_BYTES), GROWTH_PAGES), this.maxPages);
    if (!this.engine.grow(pages)) return false;
    this.pages = pages;
    return true;
  }
}
