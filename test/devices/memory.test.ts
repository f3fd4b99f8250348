import { constants } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { systemAllocator } from "../../src/devices/cpu/memory.js";
import type { Command, Region } from "../../src/devices/device.js";
import { describeUnless, lackOfNative } from "../support/needs.js";
import { type Backend, backends, launch, openTestDevice } from "./support.js";

function at<Memory>(memory: Memory, offset = 0, rowPitch = 0, slicePitch = 0): Region<Memory> {
  return { memory, offset, rowPitch, slicePitch };
}

describeUnless(lackOfNative(), "allocation", () => {
  const { device, load, run } = openTestDevice({ WEFTCL_THREADS: "3" });

  test("memory comes from the allocator with room to spare, and goes back once", () => {
    const blocks = new Map<bigint, number>();
    const own = openTestDevice(
      {},
      {
        allocate(byteLength) {
          const address = systemAllocator.allocate(byteLength) as bigint;
          blocks.set(address, byteLength);
          return address;
        },
        free(address, byteLength) {
          expect(blocks.get(address)).toBe(byteLength);
          blocks.delete(address);
          systemAllocator.free(address, byteLength);
        },
      },
    );
    for (const size of [0, 1, 1000, 2 ** 20, 2 ** 22 + 1]) {
      const memory = own.device.allocate(size);
      const [[start, blockBytes]] = blocks;
      expect(memory.address % 128n).toBe(0n);
      expect(memory.address).toBeGreaterThanOrEqual(start);
      expect(Number(memory.address - start) + size + 128).toBeLessThanOrEqual(blockBytes);
      memory.release();
      memory.release();
      expect(blocks.size).toBe(0);
    }
  });

  test("a failure is an allocation error", () => {
    const full = openTestDevice({}, { allocate: () => undefined, free: () => {} });
    const failure = expect.objectContaining({ kind: "allocation" });
    expect(() => full.device.allocate(1)).toThrow(failure);
    expect(() => device.allocate(2 ** 52)).toThrow(failure);
    expect(() => systemAllocator.allocate(2 ** 52)).toThrow(failure);
  });

  test("large buffers start in different cache sets", () => {
    const buffers = Array.from({ length: 8 }, () => device.allocate(2 ** 22));
    expect(new Set(buffers.map(({ address }) => address % 4096n)).size).toBe(8);
    for (const buffer of buffers) buffer.release();
  });

  test("a view is empty once its memory is released", () => {
    const memory = device.allocate(2 ** 26);
    const view = memory.view(2 ** 25, 16);
    const floats = new Float32Array(view.buffer, view.byteOffset, 4);
    expect(() => memory.view(2 ** 26, 1)).toThrow(RangeError);
    memory.release();
    floats[0] = 1;
    expect([view.length, floats[0]]).toEqual([0, undefined]);
    expect(() => memory.view(0, 1)).toThrow("released");
  });

  const huge = 2 ** 32 + 2 ** 20;
  test("sizes over 4 GiB work", ({ skip }) => {
    skip(device.description.maxAllocationBytes <= huge, "needs more than 8 GiB of memory");
    const memory = device.allocate(huge);
    const to = at(memory, 8, 2 ** 32);
    run({ kind: "fill", pattern: Uint8Array.of(1, 2), to, box: [4, 2, 1] });
    const view = memory.view(2 ** 32 + 8, 4);
    expect([...view]).toEqual([1, 2, 1, 2]);
    if (huge > constants.MAX_LENGTH) expect(() => memory.view(0, huge)).toThrow("at most");
    memory.release();
    expect(view.length).toBe(0);
  });

  test("host memory is used in place when it is aligned", () => {
    const values = new BigUint64Array(4);
    const adopted = device.adopt(new Uint8Array(values.buffer, 16));
    run(launch(load("mix"), 1, adopted, 9));
    const byAddress = device.adopt({ address: adopted?.address ?? 0n, byteLength: 16 });
    expect(byAddress?.view(0, 1)[0]).toBe(9);
    adopted?.release();
    expect([...values]).toEqual([0n, 0n, 9n, 0n]);
    expect(device.adopt(new Uint8Array(values.buffer, 1))).toBeUndefined();
  });
});

function testTransfers(backend: Backend) {
  const { device, load, run } = backend.open(3);

  const shape = fc.record({
    kind: fc.constantFrom("write", "read", "copy", "fill"),
    patternBytes: fc.constantFrom(1, 3, 4, 12, 128),
    hasEqualBytes: fc.boolean(),
    rowBytes: fc.oneof(fc.integer({ min: 0, max: 300 }), fc.constantFrom(140_000, 700_001)),
    rows: fc.integer({ min: 1, max: 3 }),
    slices: fc.integer({ min: 1, max: 2 }),
    gaps: fc.array(fc.constantFrom(0, 0, 5), { minLength: 6, maxLength: 6 }),
  });

  test("they move the bytes of their box and no others", () => {
    const noise = Buffer.alloc(
      5e6,
      Uint8Array.from({ length: 251 }, (_, i) => i + 1),
    );
    const property = fc.property(shape, ({ kind, patternBytes, rows, slices, gaps, ...rest }) => {
      const rowBytes = Math.ceil(rest.rowBytes / patternBytes) * patternBytes;
      const [from, to] = [gaps.slice(0, 3), gaps.slice(3)].map(([offset, rowGap, sliceGap]) => {
        const slicePitch = (rowBytes + rowGap) * rows + sliceGap;
        const size = offset + slicePitch * slices + 8;
        const memory = device.allocate(size);
        return {
          ...at(memory, offset, rowBytes + rowGap, slicePitch),
          bytes: memory.view(0, size),
        };
      });
      from.bytes.set(noise.subarray(0, from.bytes.length));
      const expected = Buffer.from(to.bytes.fill(0));
      const pattern = rest.hasEqualBytes
        ? Buffer.alloc(patternBytes, 0xa7)
        : noise.subarray(0, patternBytes);
      for (let line = 0; line < rows * slices; line++) {
        const [source, target] = [from, to].map(
          (side) =>
            side.offset + (line % rows) * side.rowPitch + Math.floor(line / rows) * side.slicePitch,
        );
        if (kind === "fill") expected.fill(pattern, target, target + rowBytes);
        else expected.set(from.bytes.subarray(source, source + rowBytes), target);
      }
      const { error } = run({
        kind,
        pattern,
        box: [rowBytes, rows, slices],
        from: kind === "write" ? { ...from, memory: from.bytes } : from,
        to: kind === "read" ? { ...to, memory: to.bytes } : to,
      } as Command);
      expect([error, expected.equals(to.bytes)]).toEqual([undefined, true]);
      from.memory.release();
      to.memory.release();
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("small ones keep their place behind a launch", () => {
    const memory = device.allocate(8);
    const stream = device.createStream();
    const result = new Uint8Array(8);
    const box: [number, number, number] = [8, 1, 1];
    stream.submit({ kind: "fill", pattern: Uint8Array.of(0), to: at(memory), box }, () => {});
    stream.submit(launch(load("mix"), 1, memory, 3), () => {});
    run({ kind: "read", from: at(memory), to: at(result), box }, stream);
    expect(result[0]).toBe(3);
  });
}

for (const backend of backends) {
  describeUnless(backend.lack(), `${backend.name} transfers`, () => testTransfers(backend));
}
