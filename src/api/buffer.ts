/** Buffers: arrays in a device's memory. */
import type { Driver, Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import {
  type ArrayType,
  allocateArray,
  arrayTypeOf,
  bytesOf,
  holdSameElements,
  isArrayType,
  scalarOf,
  type TypedArray,
  viewAs,
} from "./arrays.js";
import { checkInteger, choose, invalid, withArticle } from "./checks.js";
import type { Command, Enqueue } from "./command.js";
import type { Context } from "./context.js";
import type { ClEvent } from "./event.js";
import { type ByteRange, locatePart, type Part } from "./part.js";
import type { CommandOptions, Queue } from "./queue.js";
import { ContextResource, type ResourceKind } from "./resource.js";
import { encodeValue, scalarType } from "./values.js";

/** @internal */
export const BUFFER: ResourceKind = {
  noun: "buffer",
  staleCode: cl.CL_INVALID_MEM_OBJECT,
  free: (driver, handle) => driver.releaseMemObject(handle),
};

const MAP_FLAGS = {
  read: cl.CL_MAP_READ,
  write: cl.CL_MAP_WRITE,
  "read-write": cl.CL_MAP_READ | cl.CL_MAP_WRITE,
};

type MapAccess = "read" | "write" | "read-write";

/** Offsets and lengths count elements, as those of typed arrays do. */
export class DeviceBuffer<Data extends TypedArray = TypedArray> extends ContextResource {
  /** @internal */
  static create(context: Context, source: unknown, length?: unknown): DeviceBuffer {
    const { driver } = context;
    if (isArrayType(source)) {
      const count = checkInteger("a buffer's length", length, 1);
      const size = count * source.BYTES_PER_ELEMENT;
      const handle = driver.createBuffer(context.handle, cl.CL_MEM_READ_WRITE, size, null);
      return new DeviceBuffer(context, handle, source, count);
    }
    const type = arrayTypeOf(source);
    if (!type) throw invalid("a buffer's contents", "a typed array or its constructor", source);
    const data = source as TypedArray;
    const flags = cl.CL_MEM_READ_WRITE | cl.CL_MEM_COPY_HOST_PTR;
    const handle = driver.createBuffer(context.handle, flags, data.byteLength, bytesOf(data));
    return new DeviceBuffer(context, handle, type, data.length);
  }

  private constructor(
    context: Context,
    handle: number,
    readonly type: ArrayType<Data>,
    readonly length: number,
  ) {
    super(BUFFER, context, handle);
  }

  get byteLength(): number {
    return this.length * this.type.BYTES_PER_ELEMENT;
  }

  /** Gives the elements in a new array, or `into` one, whose length is then the default. */
  read(options: CommandOptions & Part & { into?: Data } = {}): ClEvent<Data> {
    return this.context.submit(options, ["offset", "length", "into"], (command) =>
      this.readIn(command, options),
    );
  }

  /** `data` is read in the command's turn, so it must not change until the event has ended. */
  write(data: Data, options: CommandOptions & { offset?: number } = {}): ClEvent {
    return this.context.submit(options, ["offset"], (command) =>
      this.writeIn(command, data, options.offset),
    );
  }

  /** Repeats a number, or an array whose size is a power of two up to 128 bytes. */
  fill(value: number | bigint | Data, options: CommandOptions & Part = {}): ClEvent {
    return this.context.submit(options, ["offset", "length"], (command) => {
      const pattern = this.#patternOf(value);
      const { start, size } = this.#locate(options.offset, options.length);
      this.#transfer(command, size, (queue, waitList) =>
        this.driver.enqueueFillBuffer(
          queue,
          this.handle,
          pattern,
          pattern.length,
          start,
          size,
          waitList,
          true,
        ),
      );
    });
  }

  copyTo(
    target: DeviceBuffer<Data>,
    options: CommandOptions & Part & { targetOffset?: number } = {},
  ): ClEvent {
    return this.context.submit(options, ["offset", "length", "targetOffset"], (command) => {
      if (!(target instanceof DeviceBuffer) || !holdSameElements(target.type, this.type)) {
        throw invalid("the target", `a buffer of ${this.type.name}`, target);
      }
      const to = target.handleIn(this.context, "the target");
      const { start, size, length } = this.#locate(options.offset, options.length);
      const targetStart = target.#locate(options.targetOffset, length).start;
      this.#transfer(command, size, (queue, waitList) =>
        this.driver.enqueueCopyBuffer(
          queue,
          this.handle,
          to,
          start,
          targetStart,
          size,
          waitList,
          true,
        ),
      );
    });
  }

  /** Lends the elements to the host until `unmap()`. On a CPU device nothing is copied. */
  map(
    access: MapAccess = "read-write",
    options: CommandOptions & Part = {},
  ): ClEvent<Mapping<Data>> {
    return this.context.submit(options, ["offset", "length"], (command) => {
      const mapping = this.mapIn(command, access, options);
      // Views made from the mapping's array cannot be tracked, so it counts as held until unmapped.
      command.finishResult = (): void => this.lendTo(mapping);
      return mapping;
    });
  }

  /** A buffer that shares part of this one. Devices want its start aligned, most to 128 bytes. */
  subBuffer(offset: number, length?: number): DeviceBuffer<Data> {
    const part = this.#locate(offset, length);
    const region = [part.start, part.size];
    const handle = this.driver.createSubBuffer(
      this.handle,
      0,
      cl.CL_BUFFER_CREATE_TYPE_REGION,
      region,
    );
    return new DeviceBuffer(this.context, handle, this.type, part.length);
  }

  /** The same memory as elements of another type. It lives until both buffers are released. */
  as<Other extends TypedArray>(type: ArrayType<Other>): DeviceBuffer<Other> {
    if (!isArrayType(type)) throw invalid("the type", "a typed array's constructor", type);
    const length = this.byteLength / type.BYTES_PER_ELEMENT;
    if (!Number.isInteger(length)) {
      const reason = `${this.byteLength} bytes are no whole number of ${type.name} elements`;
      throw new cl.ClError(cl.CL_INVALID_VALUE, reason);
    }
    this.driver.retainMemObject(this.handle);
    return new DeviceBuffer(this.context, this.handle, type, length);
  }

  /** @internal */
  override get [Symbol.toStringTag](): string {
    return `buffer of ${this.type.name}`;
  }

  /** @internal */
  readIn(command: Command, options: Part & { into?: Data }): Data {
    const { into } = options;
    if (into !== undefined) this.#checkArray("'into'", into);
    const part = this.#locate(options.offset, options.length ?? into?.length);
    const array = into ?? allocateArray(this.type, part.length);
    checkInteger("the length of 'into'", array.length, part.length);
    const bytes = bytesOf(array);
    this.#transfer(command, part.size, (queue, waitList) =>
      this.driver.enqueueReadBuffer(
        queue,
        this.handle,
        part.start,
        part.size,
        bytes,
        waitList,
        true,
      ),
    );
    this.context.arrayWrites.add(command, bytes.subarray(0, part.size));
    return array;
  }

  /** @internal */
  writeIn(command: Command, data: Data, offset?: number): void {
    this.#checkArray("the data", data);
    const { start, size } = this.#locate(offset, data.length);
    const bytes = bytesOf(data);
    this.#transfer(command, size, (queue, waitList) =>
      this.driver.enqueueWriteBuffer(queue, this.handle, start, size, bytes, waitList, true),
    );
  }

  /** @internal */
  mapIn(command: Command, access: MapAccess, part: Part = {}): Mapping<Data> {
    const { driver, handle } = this;
    const flags = choose("the access", access, MAP_FLAGS);
    const { start, size } = this.#locate(part.offset, part.length);
    let bytes!: Uint8Array;
    command.mainStep((queue, waitList) => {
      const mapping = driver.enqueueMapBuffer(queue, handle, flags, start, size, waitList, true);
      bytes = mapping.memory as Uint8Array;
      return mapping.event;
    });
    if (!driver.extras) {
      driver.retainMemObject(handle);
      lentMemory.register(bytes.buffer, { driver, handle });
    }
    return new Mapping(this, command.queue, bytes);
  }

  #checkArray(what: string, array: unknown): void {
    if (!holdSameElements(arrayTypeOf(array), this.type)) {
      throw invalid(what, withArticle(this.type.name), array);
    }
  }

  #locate(offset?: number, length?: number): ByteRange {
    return locatePart({ offset, length }, this.length, this.type.BYTES_PER_ELEMENT);
  }

  #patternOf(value: unknown): Uint8Array {
    if (ArrayBuffer.isView(value)) {
      this.#checkArray("the pattern", value);
      return bytesOf(value);
    }
    return encodeValue(scalarType(scalarOf(this.type)), value, "the value");
  }

  /** Drivers differ on whether a transfer of nothing is an error. Here it does nothing. */
  #transfer(command: Command, size: number, enqueue: Enqueue): void {
    if (size > 0) command.mainStep(enqueue);
    else command.idleStep();
  }
}

/**
 * Touching a mapped array after its memory was freed would corrupt the process. Our native devices
 * empty such arrays, and WebAssembly memory is never freed. On other drivers, a mapping holds its buffer until the array is collected.
 */
const lentMemory = new FinalizationRegistry<{ driver: Driver; handle: Handle }>(
  ({ driver, handle }) => driver.releaseMemObject(handle),
);

/** So that no collection empties an array that is still held, even after its unmapping. */
const arrayOwners = new WeakMap<TypedArray, DeviceBuffer>();

export class Mapping<Data extends TypedArray = TypedArray> implements Disposable {
  /** The buffer's elements, until `unmap()`. */
  readonly array: Data;
  readonly #queue: Queue;
  readonly #buffer: DeviceBuffer<Data>;
  readonly #bytes: Uint8Array;
  #unmapped?: ClEvent;

  /** @internal */
  constructor(buffer: DeviceBuffer<Data>, queue: Queue, bytes: Uint8Array) {
    this.array = viewAs(buffer.type, bytes);
    this.#queue = queue;
    this.#buffer = buffer;
    this.#bytes = bytes;
    arrayOwners.set(this.array, buffer);
  }

  /** Gives the elements back to the device, on the queue that mapped them. */
  unmap(): ClEvent {
    this.#unmapped ??= this.#queue.submit({}, [], (command) => this.unmapIn(command));
    return this.#unmapped;
  }

  [Symbol.dispose](): void {
    if (!this.#queue.released && !this.#buffer.released) this.unmap();
  }

  /** @internal */
  unmapIn(command: Command): void {
    const { driver } = this.#queue;
    command.step((queue, waitList) =>
      driver.enqueueUnmapMemObject(queue, this.#buffer.handle, this.#bytes, waitList, true),
    );
    this.#buffer.takeBackFrom(this);
  }
}
