import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf } from "../../src/icd/server/staging.js";

test("a box's pieces fit the limit, and hold each of its bytes once", () => {
  const side = fc.integer({ min: 1, max: 9 });
  const check = ([width, rows, slices], limit) => {
    const visits = new Uint8Array(width * rows * slices);
    for (const { origin, box } of piecesOf([width, rows, slices], limit)) {
      expect(box[0] * box[1] * box[2]).toBeLessThanOrEqual(limit);
      for (let z = origin[2]; z < origin[2] + box[2]; z++) {
        for (let y = origin[1]; y < origin[1] + box[1]; y++) {
          for (let x = origin[0]; x < origin[0] + box[0]; x++) visits[x + width * (y + rows * z)]++;
        }
      }
    }
    expect([...new Set(visits)]).toEqual([1]);
  };
  const limits = fc.integer({ min: 1, max: 200 });
  fc.assert(fc.property(fc.tuple(side, side, side), limits, check), { seed: 1 });
});
