/** Runs tiles on the calling thread. Whatever a kernel does, it returns or is still running. */
import { KERNEL_SYMBOL } from "../../compiler/cpu/launch.js";
import {
  type LaunchOperands,
  NOTHING,
  PAGE_BYTES,
  pieceBytes,
  Stop,
  TRANSFER,
  type TransferOperands,
  type Work,
} from "./work.js";

type Entry = (launch: number, firstTile: number, endTile: number, scratch: number) => void;

export class Runner {
  /** All of the memory, as of the last `reach`. */
  bytes: Uint8Array;
  private readonly codes = new Map<number, { module: WebAssembly.Module; entry?: Entry }>();

  /** `thread` chooses its scratch memory. */
  constructor(
    private readonly memory: WebAssembly.Memory,
    private readonly thread: number,
  ) {
    this.bytes = new Uint8Array(memory.buffer);
  }

  /** Grows the memory, or catches up with another thread that has. Throws a `RangeError`. */
  reach(pages: number): void {
    if (pages * PAGE_BYTES <= this.bytes.length) return;
    try {
      const missing = pages - this.memory.grow(0);
      if (missing > 0) this.memory.grow(missing);
    } finally {
      this.bytes = new Uint8Array(this.memory.buffer);
    }
  }

  learn(code: number, module: WebAssembly.Module): void {
    this.codes.set(code, { module });
  }

  forget(code: number): void {
    this.codes.delete(code);
  }

  knows(code: number): boolean {
    return code <= NOTHING || this.codes.has(code);
  }

  run({ code, operands }: Work, firstTile: number, endTile: number): Stop {
    if (code === TRANSFER) this.transfer(operands as TransferOperands, firstTile, endTile);
    if (code <= NOTHING) return Stop.none;
    const entry = this.entryOf(code);
    if (!entry) return Stop.unloadable;
    const [launchBlock, scratch, scratchStride] = operands as LaunchOperands;
    try {
      entry(launchBlock, firstTile, endTile, scratch + this.thread * scratchStride);
      return Stop.none;
    } catch (error) {
      return error instanceof WebAssembly.RuntimeError ? Stop.trapped : Stop.outOfStack;
    }
  }

  private entryOf(code: number): Entry | undefined {
    const known = this.codes.get(code);
    if (!known || known.entry) return known?.entry;
    try {
      const { exports } = new WebAssembly.Instance(known.module, { env: { memory: this.memory } });
      known.entry = exports[KERNEL_SYMBOL] as Entry;
      return known.entry;
    } catch {
      return undefined;
    }
  }

  private transfer(operands: TransferOperands, firstTile: number, endTile: number): void {
    const [to, toRowPitch, toSlicePitch, from, fromRowPitch, fromSlicePitch] = operands;
    const [, , , , , , rowBytes, rows, patternBytes] = operands;
    const piece = pieceBytes(patternBytes);
    const piecesPerRow = Math.ceil(rowBytes / piece);
    for (let tile = firstTile; tile < endTile; tile++) {
      const start = (tile % piecesPerRow) * piece;
      const line = Math.floor(tile / piecesPerRow);
      const [row, slice] = [line % rows, Math.floor(line / rows)];
      const length = Math.min(piece, rowBytes - start);
      const target = to + slice * toSlicePitch + row * toRowPitch + start;
      if (patternBytes > 0) {
        this.fill(target, length, from, patternBytes);
      } else {
        const source = from + slice * fromSlicePitch + row * fromRowPitch + start;
        this.bytes.copyWithin(target, source, source + length);
      }
    }
  }

  private fill(target: number, length: number, pattern: number, patternBytes: number): void {
    this.bytes.copyWithin(target, pattern, pattern + patternBytes);
    for (let filled = patternBytes; filled < length; filled *= 2) {
      this.bytes.copyWithin(target + filled, target, target + Math.min(filled, length - filled));
    }
  }
}
