/** Boxes of bytes in linear memory: the geometry of every copy, fill and map. */
import type { Triple } from "../../compiler/cpu/launch.js";
import type { HostMemory, Region } from "../../devices/device.js";
import type { Sizes } from "../api-types.js";
import { invalidValue, isSize, notNull } from "../checks.js";

/** Bytes in a row, rows, and slices. */
export type Box = Triple;

/** Where a box lies, in a memory that is not named. */
export type Place = Omit<Region<never>, "memory">;

/** The start of a box of one row. */
export function linear<Memory>(memory: Memory, offset: number): Region<Memory> {
  return { memory, offset, rowPitch: 0, slicePitch: 0 };
}

export function packed(offset: number, [rowBytes, rows]: Box): Place {
  return { offset, rowPitch: rowBytes, slicePitch: rowBytes * rows };
}

/** From the box's first byte to just past its last. */
export function span({ rowPitch, slicePitch }: Place, [rowBytes, rows, slices]: Box): number {
  return (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes;
}

export function checkInside(place: Place, box: Box, size: number, what: string): void {
  const end = place.offset + span(place, box);
  if (!isSize(place.offset) || !isSize(box[0]) || !(end <= size)) {
    throw invalidValue(`bytes ${place.offset} to ${end} are not inside ${what} of ${size} bytes`);
  }
}

export function checkTriple(sizes: Sizes, what: string): Triple {
  const [x, y, z] = notNull(sizes, what);
  if (![x, y, z].every(isSize)) throw invalidValue(`${what} is not three sizes`);
  return [x, y, z];
}

export function checkExtent(sizes: Sizes): Triple {
  const extent = checkTriple(sizes, "the region");
  if (extent.includes(0)) throw invalidValue(`the region ${extent.join(" x ")} is empty`);
  return extent;
}

/** Fills in the pitches that are zero, and checks that rows and slices do not run into each other. */
export function pitched(box: Box, rowPitch: number, slicePitch: number): Place {
  const row = rowPitch || box[0];
  const slice = slicePitch || row * box[1];
  if (!isSize(row) || row < box[0]) {
    throw invalidValue(`the row pitch ${row} is less than a row of ${box[0]} bytes`);
  }
  if (!isSize(slice) || slice < row * box[1]) {
    throw invalidValue(`the slice pitch ${slice} is less than a slice of ${row * box[1]} bytes`);
  }
  return { offset: 0, rowPitch: row, slicePitch: slice };
}

/** One side of a call whose name ends in `Rect`. */
export function rectangle(origin: Sizes, box: Box, rowPitch: number, slicePitch: number): Place {
  const [x, y, z] = checkTriple(origin, "the origin");
  const place = pitched(box, rowPitch, slicePitch);
  if (place.slicePitch % place.rowPitch !== 0) {
    throw invalidValue(
      `the slice pitch ${place.slicePitch} is not a multiple of the row pitch ${place.rowPitch}`,
    );
  }
  return { ...place, offset: x + y * place.rowPitch + z * place.slicePitch };
}

/** Whether the box at two places of one memory has a byte in both. */
export function overlaps(a: Place, b: Place, box: Box): boolean {
  if (a.offset + span(a, box) <= b.offset || b.offset + span(b, box) <= a.offset) return false;
  const [rowBytes, rows, slices] = box;
  const rowStart = (place: Place, row: number): number =>
    place.offset + (row % rows) * place.rowPitch + Math.floor(row / rows) * place.slicePitch;
  // The rows of each are in ascending order, so they can be merged.
  for (let rowA = 0, rowB = 0; rowA < rows * slices && rowB < rows * slices; ) {
    const distance = rowStart(b, rowB) - rowStart(a, rowA);
    if (Math.abs(distance) < rowBytes) return true;
    if (distance > 0) rowA++;
    else rowB++;
  }
  return false;
}

export function sliceHost(host: HostMemory, offset: number, byteLength: number): HostMemory {
  if (host instanceof Uint8Array) return host.subarray(offset, offset + byteLength);
  return { address: host.address + BigInt(offset), byteLength };
}
