/**
 * Empties every view of a buffer over native memory, so that none can reach it once it is freed.
 *
 * Node 20 has no `ArrayBuffer.transfer`, and `structuredClone` copies such a buffer. A byte stream
 * does take one over. Nothing ever reads the stream.
 */
import type { ReadableByteStreamController } from "node:stream/web";

/** A stream costs 30 µs, and 4 KB until promises next run, so each serves many buffers. */
const BUFFERS_PER_STREAM = 1024;

let controller: ReadableByteStreamController | undefined;
let detached = 0;

export function detach(buffer: ArrayBuffer): void {
  if (buffer.byteLength === 0) return;
  if (detached++ % BUFFERS_PER_STREAM === 0) {
    controller?.error(); // Drops what it has taken.
    new ReadableStream({
      type: "bytes",
      start(started): void {
        controller = started;
      },
    });
  }
  controller?.enqueue(new Uint8Array(buffer));
}
