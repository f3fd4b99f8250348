import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { iota, platform, sharedContext } from "./support.js";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");
const context = await sharedContext();

/** Finalizers run in a later turn, and what they drop takes another collection. */
async function collect() {
  for (let round = 0; round < 4; round++) {
    await nextTurn();
    gc();
  }
}

/** Gives what `keep` makes of a mapping, and a weak reference to its buffer. */
async function mapAndDrop(keep, owner = context) {
  const buffer = owner.createBuffer(iota(64));
  return { kept: await keep(await buffer.map()), buffer: new WeakRef(buffer) };
}

async function unmapped(mapping) {
  await mapping.unmap();
  return mapping.array;
}

test.each([
  ["a mapping's array", ({ array }) => array, iota(64)],
  ["a view made from it", ({ array }) => array.subarray(0, 8), iota(8)],
])("%s keeps its buffer and its context from the collector", async (_, keep, expected) => {
  const { kept, buffer } = await mapAndDrop(keep, await createContext({ platform }));
  await collect();
  expect(kept).toEqual(expected);
  expect(buffer.deref().released).toBe(false);
  buffer.deref().context.release();
});

test("an array that is held after its unmapping keeps its buffer", async () => {
  const { kept, buffer } = await mapAndDrop(unmapped);
  await collect();
  expect(kept).toHaveLength(64);
  expect(buffer.deref().released).toBe(false);
});

test.each([
  ["unmapped", async (mapping) => void (await mapping.unmap())],
  ["released while mapped", undefined],
])("a buffer that was %s is collected", async (_, unmap) => {
  const { buffer } = await mapAndDrop(unmap ?? (() => {}));
  if (!unmap) buffer.deref().release();
  await collect();
  expect(buffer.deref()).toBeUndefined();
});
