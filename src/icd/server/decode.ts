/**
 * Turns a request into the arguments of a `Driver` method, kind by kind. A kind for an output also
 * says how the result gets back. What is attached to each kind is set in `generate-shim.ts`.
 */
import {
  CL_PROGRAM_BINARIES,
  CL_PROGRAM_BINARY_SIZES,
  type Driver,
  type Handle,
  type ImageDescription,
  type ImageFormat,
  type List,
  type Mapping,
  type Notify,
  type Room,
} from "../../driver/index.js";
import {
  IMAGE_DESCRIPTION_LAYOUT,
  type Kind,
  type KindArguments,
} from "../../driver/parameters.js";
import type { Call } from "./call.js";
import type { Host, Word } from "./host.js";

/** What a kind may need beyond its call. */
export interface Surroundings {
  readonly driver: Driver;
  readonly host: Host;
  currentFolder: string;
  /** Runs the callback on the thread whose call caused it, if there is one, or else on the lane. */
  callBack(pointer: bigint, first: Word, second: Word): void;
}

export type Decoder<Name extends Kind = Kind> = (
  call: Call,
  around: Surroundings,
) => KindArguments[Name];

const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
const textOf = (bytes: Uint8Array | null): string | null => bytes && asBuffer(bytes).toString();
const bytesOf = (array: Int32Array | Uint32Array | BigUint64Array): Uint8Array =>
  new Uint8Array(array.buffer);
const wordsOf = (bytes: Uint8Array): BigUint64Array =>
  new BigUint64Array(bytes.slice().buffer, 0, bytes.length >> 3);

/** A list is a count and a pointer that are both zero, or both not. */
function agreeing<Item>(count: number, items: Item[] | null): List<Item> {
  if (items === null) return count === 0 ? [] : null;
  return count === 0 ? null : items;
}

function handles(call: Call): List<Handle> {
  call.count = call.number();
  return agreeing(call.count, call.numbers());
}

/** Copies, since a program keeps its sources and binaries. */
function attachments(call: Call): (Uint8Array | null)[] {
  return Array.from({ length: call.count }, () => call.attachment()?.slice() ?? null);
}

/** Some lists end with -1. */
function signedList(bytes: Uint8Array | null): number[] | null {
  return bytes && Array.from(new BigInt64Array(wordsOf(bytes).buffer), Number);
}

function imageDescription(bytes: Uint8Array): ImageDescription {
  const struct = asBuffer(bytes);
  const members = IMAGE_DESCRIPTION_LAYOUT.map(([member, offset, size]) => [
    member,
    size === 4 ? struct.readUInt32LE(offset) : Number(struct.readBigUInt64LE(offset)),
  ]);
  return Object.fromEntries(members);
}

function notify<Callback>(
  call: Call,
  make: (pointer: bigint, userData: bigint) => Callback,
): Notify<Callback> {
  const pointer = call.pointer();
  const userData = call.pointer();
  if (pointer !== 0n) return make(pointer, userData);
  return userData === 0n ? undefined : null;
}

function answerOut(call: Call): [capacity: number | undefined, wantsSize: boolean] {
  const capacity = call.number();
  const value = call.pointer();
  const size = call.pointer();
  call.onResult = (answer: Uint8Array): void => {
    call.store(value, answer);
    call.storeInteger(size, answer.length, 8);
  };
  return [value === 0n ? undefined : capacity, size !== 0n];
}

/** The host's value is an array of pointers, one for each device, that say where the binaries go. */
function binariesOut(call: Call, driver: Driver): number | undefined {
  const capacity = call.number();
  const targets = call.pointee();
  const size = call.pointer();
  call.onResult = (binaries: Uint8Array): void => {
    const sizes = wordsOf(driver.getProgramInfo(call.subject, CL_PROGRAM_BINARY_SIZES));
    let start = 0;
    for (const [index, length] of Array.from(sizes, Number).entries()) {
      call.store(
        (targets && wordsOf(targets)[index]) ?? 0n,
        binaries.subarray(start, start + length),
      );
      start += length;
    }
    call.storeInteger(size, sizes.byteLength, 8);
  };
  return targets ? capacity : undefined;
}

function listOut<Item>(call: Call, pack: (items: Item[]) => Uint8Array): Room {
  const capacity = call.number();
  const entries = call.pointer();
  const count = call.pointer();
  call.onResult = (items: Item[]): void => {
    call.store(entries, pack(items.slice(0, capacity)));
    call.storeInteger(count, items.length, 4);
  };
  return { capacity: entries === 0n ? null : capacity, wantsCount: count !== 0n };
}

function timesOut(call: Call, pointers: bigint[]): boolean {
  call.onResult = (times: bigint[]): void => {
    for (const [index, pointer] of pointers.entries()) call.storeInteger(pointer, times[index], 8);
  };
  return !pointers.includes(0n);
}

const number = (call: Call): [number] => [call.number()];
const numbers = (call: Call): [number[] | null] => [call.numbers()];

export const DECODERS: { [Name in Kind]: Decoder<Name> } = {
  handle: number,
  size: number,
  uint: number,
  int: (call) => [call.number() | 0],
  bool: (call) => [call.number() !== 0],
  address: (call) => [call.pointer()],
  host: (call) => {
    const address = call.pointer();
    return [address === 0n ? null : { address, byteLength: Number.MAX_SAFE_INTEGER }];
  },
  blocking: (call) => {
    if (call.number() !== 0) call.isBlocking = true;
    return [];
  },

  handles: (call) => [handles(call)],
  addresses: (call) => {
    call.count = call.number();
    const list = call.pointee();
    if (list) call.addresses = [...wordsOf(list)];
    return [agreeing(call.count, list && call.addresses)];
  },
  sizes: numbers,
  names: (call) => [
    agreeing(call.count, call.pointer() === 0n ? null : attachments(call).map(textOf)),
  ],
  pair: numbers,
  triple: numbers,
  dimensions: number,
  range: numbers,
  properties: numbers,
  partition: (call) => [signedList(call.pointee())],
  format: (call) => {
    const bytes = call.pointee();
    if (!bytes) return [null];
    const struct = asBuffer(bytes);
    return [{ channelOrder: struct.readUInt32LE(0), channelType: struct.readUInt32LE(4) }];
  },
  description: (call) => {
    const bytes = call.pointee();
    return [bytes && imageDescription(bytes)];
  },

  string: (call) => [textOf(call.pointee())],
  options: (call, around) => {
    const options = textOf(call.pointee());
    around.currentFolder = textOf(call.attachment()) ?? "/";
    return [options];
  },
  value: (call) => [call.number(), call.pointee()],
  input: (call) => {
    call.number();
    return [call.pointee()];
  },
  pattern: (call) => [call.pointee(), call.number()],
  il: (call) => {
    const il = call.pointee();
    call.number();
    return [il];
  },
  color: (call) => [call.pointee()],
  sources: (call) => {
    call.count = call.number();
    const [texts] = [call.pointer(), call.pointer()];
    return [agreeing(call.count, texts === 0n ? null : attachments(call))];
  },
  binaries: (call) => {
    const [lengths, binaries, statusPointer] = [call.pointer(), call.pointer(), call.pointer()];
    const list = lengths === 0n || binaries === 0n ? null : attachments(call);
    if (statusPointer === 0n) return [list, null];
    const statuses = new Int32Array(call.count);
    call.onEnd = (): void => call.store(statusPointer, bytesOf(statuses));
    return [list, statuses];
  },

  contextNotify: (call, { host }) => [
    notify(call, (pointer, userData) => (message: string) => {
      host.callWithBytes(pointer, Buffer.from(`${message}\0`), (text) => [text, 0, 0, userData]);
    }),
  ],
  buildNotify: (call, around) => [
    notify(
      call,
      (pointer, userData) => (program: Handle) => around.callBack(pointer, program, userData),
    ),
  ],
  destructor: (call, around) => {
    const { subject } = call;
    return [
      notify(call, (pointer, userData) => () => around.callBack(pointer, subject, userData)) ??
        null,
    ];
  },
  eventCallback: (call, { host }) => {
    const callback = notify(call, (pointer, userData) =>
      host.addEventCallback(pointer, call.subject, userData),
    );
    if (!callback) return [null];
    call.onEnd = (isRefused): void => {
      if (isRefused) callback.drop();
    };
    return [callback.run];
  },
  svmFree: (call, { host }) => {
    const { subject, count } = call;
    const addresses = bytesOf(BigUint64Array.from(call.addresses));
    const free = notify(
      call,
      (pointer, userData) => () =>
        host.runCommand(pointer, addresses, (list) => [subject, count, list, userData]),
    );
    return [free ?? undefined];
  },
  nativeKernel: (call, { host }) => {
    const pointer = call.pointer();
    const base = call.number();
    const args = call.attachment();
    const size = call.number();
    const mems = handles(call);
    const offsets = call.numbers()?.map((place) => place - base) ?? null;
    const run = (patched: Uint8Array): Promise<void> =>
      host.runCommand(pointer, patched, (address) => [address]);
    return [pointer === 0n ? null : run, args, size, mems, agreeing(call.count, offsets)];
  },

  infoOut: (call) => [call.number(), answerOut(call)[0]],
  strictInfoOut: (call) => [call.number(), ...answerOut(call)],
  programInfoOut: (call, { driver }) => {
    const name = call.number();
    return [name, name === CL_PROGRAM_BINARIES ? binariesOut(call, driver) : answerOut(call)[0]];
  },
  answerOut: (call) => [answerOut(call)[0]],
  handlesOut: (call) => [
    listOut(call, (items: Handle[]) => bytesOf(BigUint64Array.from(items, BigInt))),
  ],
  formatsOut: (call) => [
    listOut(call, (formats: ImageFormat[]) =>
      bytesOf(
        Uint32Array.from(formats.flatMap((format) => [format.channelOrder, format.channelType])),
      ),
    ),
  ],
  eventOut: (call) => {
    call.eventPointer = call.pointer();
    return [call.eventPointer !== 0n || call.isBlocking];
  },
  pitchesOut: (call) => {
    const [row, slice] = [call.pointer(), call.pointer()];
    call.onResult = (mapping: Mapping): void => {
      call.storeInteger(row, mapping.rowPitch, 8);
      call.storeInteger(slice, mapping.slicePitch, 8);
    };
    return [row !== 0n, slice !== 0n];
  },
  flagsOut: (call) => {
    const pointer = call.pointer();
    call.onResult = (flags: number): void => call.storeInteger(pointer, flags, 8);
    return [];
  },
  rangeOut: (call) => {
    const pointer = call.pointer();
    call.onResult = (sizes: number[]): void =>
      call.store(pointer, bytesOf(BigUint64Array.from(sizes, BigInt)));
    return [pointer !== 0n];
  },
  glObjectOut: (call) => {
    const pointers = [call.pointer(), call.pointer()];
    call.onResult = (values: number[]): void => {
      for (const [index, at] of pointers.entries()) call.storeInteger(at, values[index], 4);
    };
    return [];
  },
  timeOut: (call) => [timesOut(call, [call.pointer()])],
  timesOut: (call) => [timesOut(call, [call.pointer(), call.pointer()])],
};
