/**
 * Program binaries. One holds preprocessed source or SPIR-V, and options, and nothing that depends
 * on a device or on the compiler's insides, so every later release can load it.
 *
 * Format 1, little-endian: the 8 bytes of `MAGIC`; the format, the payload's length and its FNV-1a
 * checksum, 4 bytes each; then the payload, which is `Binary` as JSON in UTF-8.
 *
 * Format 2 is the same, but may have units of SPIR-V. A binary that has none is of format 1.
 */
import type { SpirvUnit } from "../../compiler/spirv/read.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { concatenate, int32 } from "../info.js";

export const binaryTypes = {
  object: cl.CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
  library: cl.CL_PROGRAM_BINARY_TYPE_LIBRARY,
  executable: cl.CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
} as const;

export interface SourceUnit {
  readonly options: string;
  /** Preprocessed, so it needs no other file. */
  readonly source: string;
}

export interface IlUnit extends SpirvUnit {
  readonly options: string;
}

/** A translation unit. */
export type Unit = SourceUnit | IlUnit;

/** The bits of each constant are in decimal, after its id. */
type StoredUnit = SourceUnit | { options: string; words: number[]; constants: [number, string][] };

export interface Binary {
  readonly type: keyof typeof binaryTypes;
  readonly units: readonly Unit[];
}

const MAGIC = "WeftCL\0\n";
const formats = { source: 1, il: 2 };
const HEADER_BYTES = 20;

function checksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) {
    hash = Math.imul(hash ^ bytes[index], 0x01000193);
  }
  return hash >>> 0;
}

function store(unit: Unit): StoredUnit {
  const { options } = unit;
  if ("source" in unit) return { options, source: unit.source };
  const constants = [...unit.constants].map(([id, bits]): [number, string] => [id, `${bits}`]);
  return { options, words: Array.from(unit.words), constants };
}

/** Throws if the unit is not well formed. */
function restore(unit: StoredUnit): Unit {
  const { options } = unit;
  const isWellFormed =
    "source" in unit ? typeof unit.source === "string" : Array.isArray(unit.words);
  if (!isWellFormed || typeof options !== "string") throw new TypeError("not a unit");
  if ("source" in unit) return unit;
  const constants = new Map(unit.constants.map(([id, bits]) => [id, BigInt(bits)]));
  return { options, words: Uint32Array.from(unit.words), constants };
}

/** The payload. It determines the program's code, so devices key their caches by it too. */
export function binaryText({ type, units }: Binary): string {
  return JSON.stringify({ type, units: units.map(store) });
}

export function encodeBinary(binary: Binary): Uint8Array {
  const encoder = new TextEncoder();
  const payload = encoder.encode(binaryText(binary));
  const format = binary.units.every((unit) => "source" in unit) ? formats.source : formats.il;
  const fields = int32(format, payload.length, checksum(payload));
  return concatenate([encoder.encode(MAGIC), fields, payload]);
}

/** By its format alone, so the bytes may be anything. */
export function holdsIl(bytes: Uint8Array): boolean {
  return bytes[MAGIC.length] === formats.il;
}

function invalidBinary(reason: string): ClError {
  return new ClError(cl.CL_INVALID_BINARY, `${reason}; build the program from its source`);
}

export function decodeBinary(bytes: Uint8Array): Binary {
  const decoder = new TextDecoder();
  if (bytes.length < HEADER_BYTES || decoder.decode(bytes.subarray(0, MAGIC.length)) !== MAGIC) {
    throw invalidBinary("this is not a program binary of WeftCL");
  }
  const fields = new DataView(bytes.buffer, bytes.byteOffset + MAGIC.length);
  const [format, length, sum] = [0, 4, 8].map((offset) => fields.getUint32(offset, true));
  if (!Object.values(formats).includes(format)) {
    throw invalidBinary(`the binary has format ${format}, which this release does not know`);
  }
  const payload = bytes.subarray(HEADER_BYTES);
  const isIntact = payload.length === length && checksum(payload) === sum;
  const binary = isIntact ? parsePayload(decoder.decode(payload)) : undefined;
  if (!binary) throw invalidBinary("the binary is damaged or cut short");
  return binary;
}

function parsePayload(text: string): Binary | undefined {
  try {
    const { type, units }: { type: Binary["type"]; units: StoredUnit[] } = JSON.parse(text);
    const isWellFormed = Object.hasOwn(binaryTypes, type) && units.length > 0;
    return isWellFormed ? { type, units: units.map(restore) } : undefined;
  } catch {
    return undefined;
  }
}
