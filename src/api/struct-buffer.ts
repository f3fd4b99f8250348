/** Arrays of structs in a device's memory, which the host reads and writes as objects. */
import type { DeviceBuffer } from "./buffer.js";
import { checkInteger, invalid } from "./checks.js";
import type { Context } from "./context.js";
import { decodeList } from "./decode.js";
import type { ClEvent } from "./event.js";
import type { Composite, StructType } from "./layouts.js";
import { locatePart, type Part } from "./part.js";
import type { CommandOptions } from "./queue.js";
import { encodeList } from "./values.js";

/** Offsets and lengths count structs. */
export class StructBuffer<Fields = unknown, Input = never> implements Disposable {
  readonly type: StructType<Fields, Input>;
  readonly length: number;
  /** The same memory as bytes, to copy, fill or map. Releasing either releases both. */
  readonly bytes: DeviceBuffer<Uint8Array>;

  /** @internal */
  constructor(context: Context, type: Composite, contents: unknown) {
    const size = checkInteger(`the size of ${type.kind} '${type.name}'`, type.size, 1);
    const isList = Array.isArray(contents);
    if (!isList && typeof contents !== "number") {
      throw invalid("a buffer's contents", "an array of objects, or a length", contents);
    }
    this.type = type;
    this.length = checkInteger("a buffer's length", isList ? contents.length : contents, 1);
    this.bytes = isList
      ? context.createBuffer(encodeList(type, contents, "the buffer's contents"))
      : context.createBuffer(Uint8Array, this.length * size);
  }

  /** Gives new objects. A union has all its fields. */
  read(options: CommandOptions & Part = {}): ClEvent<Fields[]> {
    return this.bytes.context.submit(options, ["offset", "length"], (command) => {
      const { start, size } = locatePart(options, this.length, this.type.size);
      const bytes = this.bytes.readIn(command, { offset: start, length: size });
      const items: Fields[] = [];
      command.finishResult = (): void => decodeList(this.type, bytes, items);
      return items;
    });
  }

  /** The objects are copied within the call. Padding is written as zeros. */
  write(items: readonly Input[], options: CommandOptions & { offset?: number } = {}): ClEvent {
    return this.bytes.context.submit(options, ["offset"], (command) => {
      if (!Array.isArray(items)) throw invalid("the data", "an array of objects", items);
      const part = { offset: options.offset, length: items.length };
      const { start } = locatePart(part, this.length, this.type.size);
      this.bytes.writeIn(command, encodeList(this.type, items, "the data"), start);
    });
  }

  get released(): boolean {
    return this.bytes.released;
  }

  release(): void {
    this.bytes.release();
  }

  [Symbol.dispose](): void {
    this.release();
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return `buffer of ${this.type.name}`;
  }
}
