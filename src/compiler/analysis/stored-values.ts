/**
 * What private variables hold, as far as the stores of the block being written tell. That is
 * enough to follow a vector or a struct out of the call that returns it.
 */
import type { Access, Atomic, Block, Value } from "../ir/ir.js";
import { byteSize, type Type } from "../ir/types.js";
import { splitAddress } from "./memory.js";

/** Values of one size at multiples of it, so that two overlap only if their offsets are equal. */
interface Contents {
  block: Block;
  size: number;
  byOffset: Map<number, Value>;
}

export class StoredValues {
  private readonly variables = new Map<Value, Contents>();

  /** Must be told of every write, in the order of its block. */
  noteWrite(write: Access | Atomic): void {
    const [address, value] = write.args;
    const { base, offset } = splitAddress(address);
    if (base.op !== "alloca") {
      if (address.type === "ptr.private" || address.type === "ptr.generic") this.variables.clear();
      return;
    }
    const size = byteSize(value.type);
    if (write.op !== "store" || write.volatile || offset % size !== 0) {
      this.variables.delete(base);
      return;
    }
    const { block } = write;
    const contents = this.variables.get(base);
    if (contents?.block === block && contents.size === size) contents.byOffset.set(offset, value);
    else this.variables.set(base, { block, size, byOffset: new Map([[offset, value]]) });
  }

  /** What a load at the end of `block` would give. */
  find(address: Value, type: Type, block: Block): Value | undefined {
    const { base, offset } = splitAddress(address);
    const contents = this.variables.get(base);
    const value = contents?.block === block ? contents.byOffset.get(offset) : undefined;
    return value?.type === type ? value : undefined;
  }
}
