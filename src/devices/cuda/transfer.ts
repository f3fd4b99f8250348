/**
 * Reads, writes, copies and fills, as jobs.
 *
 * Given ordinary host memory the driver would block until the stream has drained. So that memory
 * goes through pinned blocks, piece by piece: the host copies one while the GPU moves another.
 *
 * It would also block for a copy from host memory to host memory, which shared virtual memory is.
 * The host makes those itself, when the stream has reached them.
 */
import { NativeMemory } from "../cpu/memory.js";
import { type Address, viewAt } from "../cpu/native.js";
import type { Command } from "../device.js";
import type { Span } from "../spans.js";
import {
  copyOnHost,
  enqueueBytes,
  enqueueSheet,
  piecesOf,
  type Rows,
  type Sheet,
  sheetsOf,
  spanOf,
} from "./boxes.js";
import { check, cuda, type Handle } from "./driver.js";
import type { Job, Step } from "./job.js";
import { LARGEST_BLOCK_BYTES, type PinnedMemory } from "./memory.js";

type Copy = Extract<Command, { kind: "read" | "write" | "copy" }>;
type Fill = Extract<Command, { kind: "fill" }>;

/** A fill starts from about this many bytes, made on the host. */
const SEED_BYTES = 64 * 1024;

function packed({ rowBytes }: Sheet, block: Span): Rows {
  return { start: block.start, pitch: rowBytes };
}

function spanOfRows({ start, pitch }: Rows, { rowBytes, rowCount }: Sheet): Span {
  return { start, byteLength: (rowCount - 1) * pitch + rowBytes };
}

function stagedWrite(piece: Sheet): Step {
  return {
    blockBytes: piece.rowBytes * piece.rowCount,
    reads: spanOfRows(piece.from, piece),
    enqueue(stream, block): void {
      copyOnHost({ ...piece, to: packed(piece, block) });
      enqueueSheet({ ...piece, from: packed(piece, block) }, stream);
    },
  };
}

function stagedRead(piece: Sheet): Step {
  return {
    blockBytes: piece.rowBytes * piece.rowCount,
    writes: spanOfRows(piece.to, piece),
    enqueue: (stream, block) => enqueueSheet({ ...piece, to: packed(piece, block) }, stream),
    conclude: (block) => copyOnHost({ ...piece, from: packed(piece, block) }),
  };
}

function* onHost(sheets: Iterable<Sheet>, work: (piece: Sheet) => void): Generator<Step, void> {
  for (const piece of piecesOf(sheets, LARGEST_BLOCK_BYTES)) {
    yield { isOnHost: true, enqueue: () => {}, conclude: () => work(piece) };
  }
}

export function* copyJob({ kind, to, from, box }: Copy, pinned: PinnedMemory): Job {
  const sheets = sheetsOf(to, from, box);
  const isToHost = kind === "read" || to.memory instanceof NativeMemory;
  const isFromHost = kind === "write" || from.memory instanceof NativeMemory;
  if (isToHost && isFromHost) return yield* onHost(sheets, copyOnHost);
  const host = isToHost || isFromHost ? spanOf(isToHost ? to : from, box) : undefined;
  if (host && !pinned.holds(host)) {
    for (const piece of piecesOf(sheets, LARGEST_BLOCK_BYTES)) {
      yield isToHost ? stagedRead(piece) : stagedWrite(piece);
    }
    return;
  }
  for (const sheet of sheets) {
    yield { touches: host, enqueue: (stream) => enqueueSheet(sheet, stream) };
  }
}

function repeatsEvery(period: number, pattern: Uint8Array): boolean {
  return pattern.length % period === 0 && pattern.every((byte, i) => byte === pattern[i % period]);
}

function fillRow(
  to: Address,
  bytes: number,
  pattern: Uint8Array,
  stream: Handle,
  seed: Span,
): void {
  if (repeatsEvery(1, pattern)) {
    check(cuda().cuMemsetD8Async(to, pattern[0], bytes, stream), "fill");
  } else if (to % 4 === 0 && repeatsEvery(4, pattern)) {
    const word = Buffer.from(pattern).readUInt32LE();
    check(cuda().cuMemsetD32Async(to, word, bytes / 4, stream), "fill");
  } else {
    const seedBytes = Math.min(bytes, SEED_BYTES - (SEED_BYTES % pattern.length));
    Buffer.from(viewAt(seed.start, seedBytes)).fill(pattern);
    enqueueBytes(to, seed.start, seedBytes, stream);
    for (let filled = seedBytes; filled < bytes; filled *= 2) {
      enqueueBytes(to + filled, to, Math.min(filled, bytes - filled), stream);
    }
  }
}

/** Copies a sheet's first row to its others, doubling the rows at each go. */
function spreadRow(sheet: Sheet, stream: Handle): void {
  const { start, pitch } = sheet.to;
  for (let filled = 1; filled < sheet.rowCount; filled *= 2) {
    const rowCount = Math.min(filled, sheet.rowCount - filled);
    enqueueSheet({ ...sheet, to: { start: start + filled * pitch, pitch }, rowCount }, stream);
  }
}

/** A piece starts at a multiple of the pattern's size, which is a power of two. */
function fillOnHost({ to, rowBytes, rowCount }: Sheet, pattern: Uint8Array): void {
  for (let row = 0; row < rowCount; row++) {
    Buffer.from(viewAt(to.start + row * to.pitch, rowBytes)).fill(pattern);
  }
}

export function* fillJob({ pattern, to, box }: Fill): Job {
  if (to.memory instanceof NativeMemory) {
    return yield* onHost(sheetsOf(to, to, box), (piece) => fillOnHost(piece, pattern));
  }
  let first: Sheet | undefined;
  for (const sheet of sheetsOf(to, to, box)) {
    if (first) {
      const copy = { ...sheet, from: first.to };
      yield { enqueue: (stream) => enqueueSheet(copy, stream) };
      continue;
    }
    first = sheet;
    yield {
      blockBytes: Math.min(sheet.rowBytes, SEED_BYTES),
      enqueue(stream, block): void {
        fillRow(sheet.to.start, sheet.rowBytes, pattern, stream, block);
        spreadRow(sheet, stream);
      },
    };
  }
}
