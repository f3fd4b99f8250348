/** Parts of a buffer, as callers name them and as drivers do. */
import { CL_INVALID_VALUE, ClError } from "../driver/index.js";
import { checkInteger } from "./checks.js";

/** A run of a buffer's elements. The default is from `offset` 0 to the end. */
export interface Part {
  offset?: number;
  length?: number;
}

export interface ByteRange {
  start: number;
  size: number;
  /** In elements. */
  length: number;
}

export function locatePart(part: Part, bufferLength: number, elementBytes: number): ByteRange {
  const { offset = 0 } = part;
  checkInteger("the offset", offset, 0, bufferLength);
  const length = checkInteger("the length", part.length ?? bufferLength - offset, 0);
  if (offset + length > bufferLength) {
    const reason = `${length} elements at offset ${offset} do not fit a buffer of ${bufferLength}`;
    throw new ClError(CL_INVALID_VALUE, reason);
  }
  return { start: offset * elementBytes, size: length * elementBytes, length };
}
