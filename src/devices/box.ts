/** The boxes of bytes that transfers move. */
import type { Triple } from "../compiler/cpu/launch.js";
import type { Region } from "./device.js";

type Pitches = Pick<Region<unknown>, "rowPitch" | "slicePitch">;

export function isEmpty(size: Triple): boolean {
  return size[0] === 0 || size[1] === 0 || size[2] === 0;
}

/** Rows that follow each other without a gap, on both sides, make one long row. */
export function joinRows([rowBytes, rows, slices]: Triple, to: Pitches, from: Pitches): Triple {
  if (rows > 1 && (to.rowPitch !== rowBytes || from.rowPitch !== rowBytes)) {
    return [rowBytes, rows, slices];
  }
  const sliceBytes = rowBytes * rows;
  const areSlicesJoined = to.slicePitch === sliceBytes && from.slicePitch === sliceBytes;
  return areSlicesJoined ? [sliceBytes * slices, 1, 1] : [sliceBytes, 1, slices];
}
