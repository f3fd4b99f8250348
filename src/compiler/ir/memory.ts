/**
 * The interpreter's memory. Each block of bytes has addresses of its own, far from any other's, so
 * an access that strays from its block is caught.
 */
import { intConst } from "./constants.js";
import type { Const } from "./ir.js";
import { byteSize, type Type } from "./types.js";

/** The kernel did something that the specification leaves undefined. */
export class KernelFault extends Error {}

/** Block `n`, counted from 1, starts at `n` shifted by this. */
export const BLOCK_SHIFT = 36n;

interface MappedBlock {
  name: string;
  bytes: Uint8Array;
}

export class Memory {
  private readonly blocks = new Map<bigint, MappedBlock>();
  private lastBlock = 0n;

  /** Gives the bytes an address, without copying them. The name is for messages. */
  map(name: string, bytes: Uint8Array): bigint {
    this.blocks.set(++this.lastBlock, { name, bytes });
    return this.lastBlock << BLOCK_SHIFT;
  }

  unmap(address: bigint): void {
    this.blocks.delete(address >> BLOCK_SHIFT);
  }

  load(type: Type, address: bigint, align: number): Const {
    const bytes = this.locate(address, byteSize(type), align);
    return intConst(
      type,
      bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n),
    );
  }

  store(address: bigint, value: Const, align: number): void {
    const bytes = this.locate(address, byteSize(value.type), align);
    for (let i = 0; i < bytes.length; i++) bytes[i] = Number((value.bits >> BigInt(8 * i)) & 0xffn);
  }

  /** The bytes from the address to the end of its block. */
  bytesFrom(address: bigint): Uint8Array | undefined {
    const offset = Number(address % (1n << BLOCK_SHIFT));
    return this.blocks.get(address >> BLOCK_SHIFT)?.bytes.subarray(offset);
  }

  private locate(address: bigint, size: number, align: number): Uint8Array {
    // The nearest block, so that an address just before one is reported as that.
    const index = (address + (1n << (BLOCK_SHIFT - 1n))) >> BLOCK_SHIFT;
    const block = this.blocks.get(index);
    if (!block) throw new KernelFault(`there is no memory at 0x${address.toString(16)}`);
    const { name, bytes } = block;
    const offset = Number(address - (index << BLOCK_SHIFT));
    if (offset < 0 || offset + size > bytes.length) {
      throw new KernelFault(
        `${size} bytes at offset ${offset} are out of bounds of ${name} (${bytes.length} bytes)`,
      );
    }
    if (offset % align !== 0) {
      throw new KernelFault(`offset ${offset} of ${name} is not aligned to ${align} bytes`);
    }
    return bytes.subarray(offset, offset + size);
  }
}
