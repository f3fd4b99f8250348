/** Info queries: a table has a row for each name, and a row gives the bytes that C expects. */
import * as cl from "./constants.js";
import { ClError } from "./error.js";
import type { ClObject } from "./object.js";

export type InfoTable<Subject> = Readonly<Record<number, (subject: Subject) => Uint8Array>>;

export type Version = readonly [major: number, minor: number, patch: number];

export interface NameVersion {
  name: string;
  version: Version;
}

export function answerInfo<Subject>(
  table: InfoTable<Subject>,
  subject: Subject,
  name: number,
  capacity: number | undefined,
): Uint8Array {
  const row = table[name];
  if (!row) throw new ClError(cl.CL_INVALID_VALUE, `${hex(name)} is not a query of this call`);
  const answer = row(subject);
  checkCapacity(answer.length, capacity);
  return answer;
}

export function checkCapacity(needed: number, capacity: number | undefined): void {
  if (capacity !== undefined && capacity < needed) {
    throw new ClError(
      cl.CL_INVALID_VALUE,
      `the answer takes ${needed} bytes, but there is room for only ${capacity}`,
    );
  }
}

export function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}

/** `cl_int`, `cl_uint` and the enumerations. */
export function int32(...values: number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(values).buffer);
}

export function bool(value: boolean): Uint8Array {
  return int32(value ? cl.CL_TRUE : cl.CL_FALSE);
}

/** `size_t`, `cl_ulong`, bit fields, properties and pointers. */
export function int64(...values: readonly (number | bigint)[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(values, BigInt).buffer);
}

export function handles(...objects: readonly (ClObject | undefined)[]): Uint8Array {
  return int64(...objects.map((object) => object?.handle ?? 0));
}

export function text(value: string): Uint8Array {
  return new TextEncoder().encode(`${value}\0`);
}

export function version([major, minor, patch]: Version): Uint8Array {
  const minorShift = cl.CL_VERSION_PATCH_BITS;
  const majorShift = minorShift + cl.CL_VERSION_MINOR_BITS;
  return int32((major << majorShift) | (minor << minorShift) | patch);
}

export function names(entries: readonly NameVersion[]): Uint8Array {
  return text(entries.map((entry) => entry.name).join(" "));
}

export function nameVersions(entries: readonly NameVersion[]): Uint8Array {
  const padded = (name: string): Uint8Array =>
    text(name.padEnd(cl.CL_NAME_VERSION_MAX_NAME_SIZE - 1, "\0"));
  return concatenate(entries.flatMap((entry) => [version(entry.version), padded(entry.name)]));
}

export function concatenate(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
