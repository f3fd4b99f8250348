import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Triple } from "../../src/compiler/cpu/launch.js";
import { addressOf } from "../../src/devices/cpu/native.js";
import { copyOnHost, piecesOf, sheetsOf } from "../../src/devices/cuda/boxes.js";
import type { Region } from "../../src/devices/device.js";
import { lackOfKoffi } from "../support/needs.js";
import { at, device, download, onGpu, read, run, upload, write } from "./cuda-support.js";

type Layout = Omit<Region<unknown>, "memory">;

const SIZE = 8192;
const SETTINGS = { seed: 4, numRuns: 200 };

const gap = fc.constantFrom(0, 0, 1, 7, 32);
const gaps = fc.tuple(gap, gap, gap);
const boxes = fc.tuple(...[40, 6, 5].map((max) => fc.integer({ min: 1, max })));

function layoutOf([rowBytes, rows]: number[], [offset, rowGap, sliceGap]: number[]): Layout {
  const rowPitch = rowBytes + rowGap;
  return { offset, rowPitch, slicePitch: rowPitch * rows + sliceGap };
}

function noise(length: number, salt = 0) {
  return new Uint8Array(length).map((_, i) => Math.imul(i + salt, 0x9e3779b1) >>> 24);
}

function* offsetsOf([rowBytes, rows, slices]: number[], layout: Layout) {
  for (let z = 0; z < slices; z++) {
    for (let y = 0; y < rows; y++) {
      const start = layout.offset + z * layout.slicePitch + y * layout.rowPitch;
      for (let x = 0; x < rowBytes; x++) yield start + x;
    }
  }
}

function expectSame(actual: Uint8Array, expected: Uint8Array) {
  expect(actual.findIndex((byte, i) => byte !== expected[i])).toBe(-1);
}

/** `copy` gives the target's bytes afterwards. */
function checkCopies(
  copy: (to: Region<Uint8Array>, from: Region<Uint8Array>, box: Triple) => Uint8Array,
) {
  const property = fc.property(boxes, gaps, gaps, (box, toGaps, fromGaps) => {
    const to = { memory: noise(SIZE, 1), ...layoutOf(box, toGaps) };
    const from = { memory: noise(SIZE, 99_999), ...layoutOf(box, fromGaps) };
    const expected = to.memory.slice();
    const sources = [...offsetsOf(box, from)];
    for (const [i, offset] of [...offsetsOf(box, to)].entries()) {
      expected[offset] = from.memory[sources[i]];
    }
    expectSame(copy(to, from, box as Triple), expected);
  });
  fc.assert(property, SETTINGS);
}

test.for([7, 64, SIZE])("pieces of at most %i bytes cover a box exactly", (limit, { skip }) => {
  const lack = lackOfKoffi();
  skip(lack !== undefined, lack);
  checkCopies((to, from, box) => {
    for (const piece of piecesOf(sheetsOf(to, from, box), limit)) {
      expect(piece.rowBytes * piece.rowCount).toBeLessThanOrEqual(limit);
      copyOnHost(piece);
    }
    return to.memory;
  });
});

describe.skipIf(!device)(onGpu("transfers"), () => {
  const onDevice = (region: Region<Uint8Array>) => ({ ...region, memory: upload(region.memory) });

  function pinned(region: Region<Uint8Array>) {
    const memory = device.allocateHost(SIZE).view(0, SIZE);
    memory.set(region.memory);
    return { ...region, memory };
  }

  const hosts = [
    ["ordinary", (region: Region<Uint8Array>) => region],
    ["pinned", pinned],
  ] as const;

  test.each(hosts)("boxes are written from %s memory", (_name, onHost) => {
    checkCopies((target, source, box) => {
      const to = onDevice(target);
      run({ kind: "write", to, from: onHost(source), box });
      return download(to.memory);
    });
  });

  test.each(hosts)("boxes are read to %s memory", (_name, onHost) => {
    checkCopies((target, source, box) => {
      const to = onHost(target);
      run({ kind: "read", to, from: onDevice(source), box });
      return to.memory;
    });
  });

  test("boxes are copied", () => {
    checkCopies((target, source, box) => {
      const to = onDevice(target);
      run({ kind: "copy", to, from: onDevice(source), box });
      return download(to.memory);
    });
  });

  function checkFill(pattern: Uint8Array, box: Triple, layout: Layout) {
    const expected = noise(layout.offset + layout.slicePitch * box[2] + 64);
    const memory = upload(expected);
    let count = 0;
    for (const offset of offsetsOf(box, layout)) {
      expected[offset] = pattern[count++ % pattern.length];
    }
    run({ kind: "fill", pattern, to: { memory, ...layout }, box });
    expectSame(download(memory), expected);
    memory.release();
  }

  test("boxes are filled with patterns of any length", () => {
    const lengths = fc.constantFrom(1, 2, 3, 4, 8, 12, 128);
    const property = fc.property(boxes, gaps, lengths, ([count, rows, slices], spaces, length) => {
      const box: Triple = [count * length, rows, slices];
      checkFill(noise(length, 5), box, layoutOf(box, spaces));
    });
    fc.assert(property, SETTINGS);
  });

  test.each([3, 16])("a long row is filled with a pattern of %i bytes", (length) => {
    const box: Triple = [100_001 * length, 1, 1];
    checkFill(noise(length, 5), box, layoutOf(box, [length, 0, 0]));
  });

  test("a write sees what the read before it brought, past the room for staging", () => {
    const data = noise(70 * 2 ** 20 + 3);
    const [first, second] = [upload(data), device.allocate(data.length)];
    const between = new Uint8Array(data.length);
    run(read(first, between), write(second, between));
    expectSame(download(second), data);
  });

  test("memory that is partly pinned keeps the order of commands", () => {
    const page = 4096;
    const host = new Uint8Array(3 * page);
    const start = addressOf(host);
    const skip = page - (start % page);
    const unpin = device.pin(BigInt(start + skip), page);
    expect(typeof unpin).toBe("function");
    const data = noise(page);
    const [source, target] = [upload(data), device.allocate(host.length)];
    run(read(source, host.subarray(skip, skip + page)), write(target, host));
    unpin?.();
    expectSame(download(target).subarray(skip, skip + page), data);
  });

  test("rows may lie more than 2 GiB apart", () => {
    const memory = device.allocate(2 ** 31 + 16);
    const [data, back] = [noise(8), new Uint8Array(4)];
    run(
      { kind: "write", from: at(data, 0, 4), to: at(memory, 0, 2 ** 31), box: [4, 2, 1] },
      { kind: "read", from: at(memory, 2 ** 31), to: at(back), box: [4, 1, 1] },
    );
    memory.release();
    expectSame(back, data.subarray(4));
  });
});
