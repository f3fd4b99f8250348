import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../../src/devices/heap.js";
import { HandleSlots } from "../../src/icd/server/handle-slots.js";

const START = 2 ** 46;
const SIZE = 2 ** 32;

test("blocks are aligned and apart, no live page is discarded, and all merges back", () => {
  const size = fc.oneof(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: SIZE / 4 }));
  const steps = fc.array(fc.record({ size, frees: fc.option(fc.nat(), { freq: 2 }) }), {
    minLength: 50,
    maxLength: 200,
  });
  const property = fc.property(steps, (steps) => {
    const live: { start: number; size: number }[] = [];
    const expectUnused = (start: number, size: number) => {
      expect(start >= START && start + size <= START + SIZE).toBe(true);
      expect(
        live.filter((block) => block.start < start + size && start < block.start + block.size),
      ).toEqual([]);
    };
    const heap = new Heap(START, SIZE, expectUnused);
    const free = (index: number) => {
      const [block] = live.splice(index, 1);
      heap.free(BigInt(block.start), block.size);
    };
    for (const { size, frees } of steps) {
      if (frees !== null && live.length > 0) free(frees % live.length);
      const address = heap.allocate(size);
      if (address === undefined) continue;
      expect(address % 128n).toBe(0n);
      expectUnused(Number(address), size);
      live.push({ start: Number(address), size });
    }
    while (live.length > 0) free(0);
    expect(heap.allocate(SIZE)).toBe(BigInt(START));
    expect(heap.allocate(1)).toBeUndefined();
  });
  fc.assert(property, { seed: 3, numRuns: 25 });
});

test("a large freed block gives its pages back, and a small one keeps them", () => {
  let discarded = 0;
  const heap = new Heap(START, SIZE, () => discarded++);
  for (const [size, total] of [
    [2 ** 20, 0],
    [2 ** 30, 1],
  ]) {
    heap.free(heap.allocate(size) as bigint, size);
    expect(discarded).toBe(total);
  }
});

test.each([
  ["keeps them from the second time on", 2 ** 29, 1],
  ["gives them back each time past the limit", 2 ** 31, 3],
])("making and freeing large blocks in turn %s", (_, size, expected) => {
  let discarded = 0;
  const heap = new Heap(START, SIZE, () => discarded++, 2 ** 30);
  for (let turn = 0; turn < 3; turn++) heap.free(heap.allocate(size) as bigint, size);
  expect(discarded).toBe(expected);
});

test("handles are reused late and oldest first, from a bounded set of slots", () => {
  let slots = 0;
  const handles = new HandleSlots(START, (count) => {
    slots = count;
  });
  const freedAt = new Map<number, number>();
  const ages = new Set<number>();
  for (let cycle = 0; cycle < 300_000; cycle++) {
    const handle = handles.allocate();
    ages.add(cycle - (freedAt.get(handle) ?? Number.NEGATIVE_INFINITY));
    handles.free(handle);
    freedAt.set(handle, cycle);
  }
  expect(Math.min(...ages)).toBeGreaterThanOrEqual(2 ** 15);
  expect(slots).toBeLessThanOrEqual(2 ** 17);
});
