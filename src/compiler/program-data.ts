/**
 * Lays out a linked module's constant and global variables in one block of memory, in the module's
 * order. The block's address must be a multiple of `align`.
 */
import type { Global, Module } from "./ir/ir.js";
import { alignUp } from "./ir/types.js";

export interface ProgramData {
  size: number;
  align: number;
  offsets: Map<Global, number>;
  /** The block's first contents, with its pointers made for a block at this address. */
  bytesAt(base: bigint): Uint8Array;
}

export function layoutProgramData(module: Module): ProgramData {
  const offsets = new Map<Global, number>();
  let size = 0;
  let align = 1;
  for (const global of module.globals) {
    if (global.type === "ptr.local") continue;
    const offset = alignUp(size, global.align);
    offsets.set(global, offset);
    size = offset + global.size;
    align = Math.max(align, global.align);
  }

  function bytesAt(base: bigint): Uint8Array {
    const bytes = new Uint8Array(size);
    const view = new DataView(bytes.buffer);
    for (const [global, start] of offsets) {
      bytes.set(global.data as Uint8Array, start);
      for (const { offset, target, addend } of global.relocations) {
        const address = base + BigInt((offsets.get(target) as number) + addend);
        view.setBigUint64(start + offset, address, true);
      }
    }
    return bytes;
  }

  return { size, align, offsets, bytesAt };
}
