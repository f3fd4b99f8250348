/**
 * The kinds of parameter in the C API. A kind is a run of C parameters that belong together, such
 * as a count and its list, and stands for some arguments of a `Driver` method. Whatever crosses
 * between C and TypeScript needs code for each kind, and none for any entry point.
 */
import type { HostMemory } from "../devices/device.js";
import type {
  Handle,
  ImageDescription,
  ImageFormat,
  List,
  NativeKernel,
  Notify,
  Properties,
  Room,
  Sizes,
} from "../runtime/api-types.js";

/** `uint` has 32 bits and `word` has 64. */
export type CType = "uint" | "word" | "pointer";

export const C_PARAMETERS = {
  handle: ["word"],
  /** `size_t`, `cl_ulong` or a bit field. */
  size: ["word"],
  uint: ["uint"],
  int: ["uint"],
  bool: ["uint"],
  address: ["word"],
  host: ["pointer"],
  blocking: ["uint"],

  handles: ["uint", "pointer"],
  addresses: ["uint", "pointer"],
  /** One for each item of the list before it. */
  sizes: ["pointer"],
  names: ["pointer"],
  pair: ["pointer"],
  triple: ["pointer"],
  dimensions: ["uint"],
  /** One size for each of the `dimensions` before it. */
  range: ["pointer"],
  properties: ["pointer"],
  partition: ["pointer"],
  format: ["pointer"],
  description: ["pointer"],

  string: ["pointer"],
  /** Build options, whose relative paths start from the caller's current folder. */
  options: ["pointer"],
  value: ["word", "pointer"],
  input: ["word", "pointer"],
  pattern: ["pointer", "word"],
  il: ["pointer", "word"],
  color: ["pointer"],
  /** Count, strings, lengths. */
  sources: ["uint", "pointer", "pointer"],
  /** Lengths, binaries and statuses, one for each item of the list before it. */
  binaries: ["pointer", "pointer", "pointer"],

  /** Each of these is a function and its user data. */
  contextNotify: ["pointer", "pointer"],
  buildNotify: ["pointer", "pointer"],
  destructor: ["pointer", "pointer"],
  eventCallback: ["pointer", "pointer"],
  svmFree: ["pointer", "pointer"],
  /** Function, arguments, their size, count of buffers, buffers, their places in the arguments. */
  nativeKernel: ["pointer", "pointer", "word", "uint", "pointer", "pointer"],

  /** Name, capacity, value, size. */
  infoOut: ["uint", "word", "pointer", "pointer"],
  programInfoOut: ["uint", "word", "pointer", "pointer"],
  /** An `infoOut` that also tells whether the size is wanted. */
  strictInfoOut: ["uint", "word", "pointer", "pointer"],
  /** An `infoOut` whose name is not next to the rest. */
  answerOut: ["word", "pointer", "pointer"],
  /** Capacity, entries, count. */
  handlesOut: ["uint", "pointer", "pointer"],
  formatsOut: ["uint", "pointer", "pointer"],
  eventOut: ["pointer"],
  pitchesOut: ["pointer", "pointer"],
  flagsOut: ["pointer"],
  /** One size for each of the `dimensions` before it. */
  rangeOut: ["pointer"],
  /** The type and the name of an OpenGL object. */
  glObjectOut: ["pointer", "pointer"],
  timeOut: ["pointer"],
  timesOut: ["pointer", "pointer"],
} as const satisfies Record<string, readonly CType[]>;

export type Kind = keyof typeof C_PARAMETERS;

type Bytes = Uint8Array | null;

/** The arguments of a `Driver` method that each kind stands for. */
export interface KindArguments extends Record<Kind, unknown[]> {
  handle: [Handle];
  size: [number];
  uint: [number];
  int: [number];
  bool: [boolean];
  address: [bigint];
  host: [HostMemory | null];
  blocking: [];
  handles: [List<Handle>];
  addresses: [List<bigint>];
  sizes: [Sizes];
  names: [List<string | null>];
  pair: [Sizes];
  triple: [Sizes];
  dimensions: [number];
  range: [Sizes];
  properties: [Properties];
  partition: [Properties];
  format: [ImageFormat | null];
  description: [ImageDescription | null];
  string: [string | null];
  options: [string | null];
  value: [number, Bytes];
  input: [Bytes];
  pattern: [Bytes, number];
  il: [Bytes];
  color: [Bytes];
  sources: [List<Bytes>];
  binaries: [List<Bytes>, Int32Array | null];
  contextNotify: [Notify<(message: string) => void>];
  buildNotify: [Notify<(program: Handle) => void>];
  destructor: [(() => void) | null];
  eventCallback: [((status: number) => void) | null];
  svmFree: [(() => void | Promise<void>) | undefined];
  nativeKernel: [NativeKernel | null, Bytes, number, List<Handle>, List<number>];
  infoOut: [number, number | undefined];
  programInfoOut: [number, number | undefined];
  strictInfoOut: [number, number | undefined, boolean];
  answerOut: [number | undefined];
  handlesOut: [Room | undefined];
  formatsOut: [Room | undefined];
  eventOut: [boolean];
  pitchesOut: [boolean, boolean];
  flagsOut: [];
  rangeOut: [boolean];
  glObjectOut: [];
  timeOut: [boolean];
  timesOut: [boolean];
}

/** The members of `cl_image_desc`, each with its offset and its size in bytes. */
export const IMAGE_DESCRIPTION_LAYOUT: readonly [keyof ImageDescription, number, 4 | 8][] = [
  ["type", 0, 4],
  ["width", 8, 8],
  ["height", 16, 8],
  ["depth", 24, 8],
  ["arraySize", 32, 8],
  ["rowPitch", 40, 8],
  ["slicePitch", 48, 8],
  ["mipLevels", 56, 4],
  ["samples", 60, 4],
  ["memObject", 64, 8],
];

export const IMAGE_DESCRIPTION_BYTES = 72;
