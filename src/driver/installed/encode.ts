/** Turns the arguments of a `Driver` method into C's, kind by kind. */

import type { HostMemory } from "../../devices/device.js";
import { koffi } from "../../devices/ffi.js";
import type { Handle, List, Sizes } from "../../runtime/api-types.js";
import { CL_INVALID_VALUE } from "../../runtime/constants.js";
import { ClError } from "../../runtime/error.js";
import {
  IMAGE_DESCRIPTION_BYTES,
  IMAGE_DESCRIPTION_LAYOUT,
  type Kind,
  type KindArguments,
} from "../parameters.js";
import { contextNotify, destructor, nativeKernel, svmFree } from "./callbacks.js";

/** The state of one C call. */
export class Frame {
  /** Where C writes an event, flags or times, and then the pitches of a mapping. */
  private outputWords?: BigUint64Array;
  /** Arrays that the arguments hold only by address. */
  readonly borrowed: unknown[] = [];
  /** What to undo if the driver refuses the call. */
  readonly onRefusal: (() => void)[] = [];

  get outputs(): BigUint64Array {
    this.outputWords ??= new BigUint64Array(3);
    return this.outputWords;
  }

  addresses(arrays: readonly (Uint8Array | null)[]): BigUint64Array {
    this.borrowed.push(arrays);
    return BigUint64Array.from(arrays, (array) => (array ? koffi().address(array) : 0n));
  }
}

/** The kinds that need more than one C call, or none, are handled by `bind.ts` and `index.ts`. */
export type QueryKind =
  "infoOut" | "programInfoOut" | "strictInfoOut" | "answerOut" | "handlesOut" | "formatsOut";

type Encoders = {
  [Name in Exclude<Kind, QueryKind>]: (frame: Frame, ...args: KindArguments[Name]) => unknown[];
};

function words(values: readonly (number | bigint)[] | null): BigUint64Array | null {
  return values && BigUint64Array.from(values, BigInt);
}

function counted(list: List<Handle | bigint>): [number, BigUint64Array | null] {
  if (list === null) return [1, null];
  return [list.length, list.length === 0 ? null : words(list)];
}

/** The driver reads as many as it expects, so a short list must not reach it. */
function padded(sizes: Sizes, length: number): BigUint64Array | null {
  return words(sizes && Array.from({ length }, (_, index) => sizes[index] ?? 0));
}

function atLeast(size: number, bytes: Uint8Array | null): Uint8Array | null {
  if (bytes && bytes.length < size) {
    throw new ClError(CL_INVALID_VALUE, `the value has ${bytes.length} bytes, not ${size}`);
  }
  return bytes;
}

function hostPointer(host: HostMemory | null): Uint8Array | bigint | null {
  return host === null || host instanceof Uint8Array ? host : host.address;
}

function terminated(text: string | null): Uint8Array | null {
  return text === null ? null : Buffer.from(`${text}\0`);
}

function lengths(arrays: readonly (Uint8Array | null)[]): BigUint64Array | null {
  return words(arrays.map((array) => array?.length ?? 0));
}

/** Any pointer but null: user data that comes without a function. */
const STRAY_USER_DATA = 1n;

const same = (_frame: Frame, value: unknown): unknown[] => [value];

export const ENCODERS: Encoders = {
  handle: same,
  size: same,
  uint: same,
  int: (_, value) => [value >>> 0],
  bool: (_, value) => [Number(value)],
  address: same,
  host: (_, host) => [hostPointer(host)],
  blocking: () => [0],

  handles: (_, list) => counted(list),
  addresses: (_, list) => counted(list),
  sizes: (_, sizes) => [words(sizes)],
  names: (frame, names) => [names?.length ? frame.addresses(names.map(terminated)) : null],
  pair: (_, sizes) => [padded(sizes, 2)],
  triple: (_, sizes) => [padded(sizes, 3)],
  dimensions: same,
  range: (_, sizes) => [padded(sizes, 3)],
  properties: (_, list) => [words(list && [...list, 0])],
  partition: (_, list) => [words(list && [...list, 0])],
  format: (_, format) => [format && Uint32Array.of(format.channelOrder, format.channelType)],
  description: (_, description) => {
    if (!description) return [null];
    const struct = Buffer.alloc(IMAGE_DESCRIPTION_BYTES);
    for (const [member, offset, size] of IMAGE_DESCRIPTION_LAYOUT) {
      if (size === 4) struct.writeUInt32LE(description[member], offset);
      else struct.writeBigUInt64LE(BigInt(description[member]), offset);
    }
    return [struct];
  },

  string: (_, text) => [terminated(text)],
  options: (_, text) => [terminated(text)],
  value: (_, size, bytes) => [size, atLeast(size, bytes)],
  input: (_, bytes) => [bytes?.length ?? 0, bytes],
  pattern: (_, bytes, size) => [atLeast(size, bytes), size],
  il: (_, bytes) => [bytes, bytes?.length ?? 0],
  color: (_, bytes) => [atLeast(16, bytes)],
  sources: (frame, sources) => {
    if (!sources?.length) return [sources ? 0 : 1, null, null];
    // C takes a length of 0 to mean that the text is terminated.
    const texts = sources.map((source) => (source?.length === 0 ? terminated("") : source));
    return [sources.length, frame.addresses(texts), lengths(sources)];
  },
  binaries: (frame, binaries, statuses) =>
    binaries ? [lengths(binaries), frame.addresses(binaries), statuses] : [null, null, statuses],

  contextNotify: (frame, notify) => [
    notify ? contextNotify(notify, frame.onRefusal) : null,
    notify === null ? STRAY_USER_DATA : null,
  ],
  // Without a function the build is over when the call returns, and `index.ts` then notifies.
  buildNotify: (_, notify) => [null, notify === null ? STRAY_USER_DATA : null],
  destructor: (frame, callback) => [callback && destructor(callback, frame.onRefusal), null],
  // `EventWatcher` runs these. Only a null one gets here, for the driver to refuse.
  eventCallback: () => [null, null],
  svmFree: (frame, free) => [free ? svmFree(free, frame.onRefusal) : null, null],
  nativeKernel: (frame, run, args, size, mems, offsets) => {
    const base = args?.length ? koffi().address(args) : 0n;
    const places = offsets?.length ? offsets.map((offset) => base + BigInt(offset)) : null;
    const pointer = run && nativeKernel(run, size, frame.onRefusal);
    return [pointer, atLeast(size, args), size, ...counted(mems), words(places)];
  },

  eventOut: (frame, wanted) => [wanted ? frame.outputs : null],
  pitchesOut: (frame, wantRow, wantSlice) => [
    wantRow ? frame.outputs.subarray(1) : null,
    wantSlice ? frame.outputs.subarray(2) : null,
  ],
  flagsOut: (frame) => [frame.outputs],
  rangeOut: (frame, wanted) => [wanted ? frame.outputs : null],
  glObjectOut: (frame) => [frame.outputs, frame.outputs.subarray(1)],
  timeOut: (frame, wanted) => [wanted ? frame.outputs : null],
  timesOut: (frame, wanted) => (wanted ? [frame.outputs, frame.outputs.subarray(1)] : [null, null]),
};

/** How many arguments of the method a kind takes, where that is not one. */
export const ARGUMENT_COUNTS: Partial<Record<Kind, number>> = {
  blocking: 0,
  flagsOut: 0,
  glObjectOut: 0,
  value: 2,
  pattern: 2,
  binaries: 2,
  pitchesOut: 2,
  nativeKernel: 5,
};
