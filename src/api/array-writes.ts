/**
 * The host arrays that commands have yet to write. A launch that is given such an array must take
 * its contents in its own turn and not at its call, or it would miss the earlier command's result.
 */
import type { Handle } from "../driver/index.js";
import type { Command } from "./command.js";
import type { Queue } from "./queue.js";

interface ArrayWrite {
  bytes: Uint8Array;
  queue: Queue;
  step: Handle;
}

export function overlap(first: Uint8Array, second: Uint8Array): boolean {
  return (
    first.buffer === second.buffer &&
    Math.min(first.length, second.length) > 0 &&
    first.byteOffset < second.byteOffset + second.length &&
    second.byteOffset < first.byteOffset + first.length
  );
}

export class ArrayWrites {
  /** Of several writes to the same place only the latest is kept, so long chains stay linear. */
  private readonly pending = new WeakMap<ArrayBufferLike, Map<string, ArrayWrite>>();

  /** Records that the command's last step writes these bytes. */
  add(command: Command, bytes: Uint8Array): void {
    const writes = this.pending.get(bytes.buffer) ?? new Map();
    const place = `${bytes.byteOffset}+${bytes.length}`;
    const write = { bytes, queue: command.queue, step: command.lastStep };
    this.pending.set(bytes.buffer, writes.set(place, write));
    command.atEnd(() => {
      if (writes.get(place) === write) writes.delete(place);
    });
  }

  /**
   * Puts the command's next step after the pending writes of these bytes, and tells whether there
   * are any. A queue's own order is preferred, since a wait would also pass on their failures.
   */
  orderAfter(command: Command, bytes: Uint8Array): boolean {
    let found = false;
    for (const write of this.pending.get(bytes.buffer)?.values() ?? []) {
      if (!overlap(write.bytes, bytes)) continue;
      found = true;
      if (write.queue !== command.queue || write.queue.outOfOrder) command.waitForStep(write.step);
    }
    return found;
  }
}
