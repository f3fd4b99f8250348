import { expect, test } from "vitest";
import { type Context, createContext } from "../../src/index.js";
import { arange, full, toDevice } from "../../src/lib/array/index.js";
import { expectSame, named, onEachTarget, posingAs, randomBits } from "./support.js";

/** Around the sizes of a run, a tile and a chunk, and past one run of a CPU's sort. */
const LENGTHS = [0, 1, 7, 1025, 4096, 4097, 40_003];
const ALL_TYPES = [
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
];

function runningTotals(data, combine, identity, exclusive = false) {
  const totals = new data.constructor(data.length + 1);
  totals[0] = identity;
  for (const [i, value] of data.entries()) totals[i + 1] = combine(totals[i], value);
  return exclusive ? totals.slice(0, -1) : totals.slice(1);
}

function testEveryLength(context: Context) {
  test.each(LENGTHS)("%i integers are summed, scanned, filtered and sorted", async (length) => {
    const data = randomBits(Int32Array, length);
    const x = toDevice(context, data);
    expect(await x.sum()).toBe(data.reduce((a, b) => a + b, 0));
    const totals = runningTotals(data, (a, b) => a + b, 0);
    expectSame(await (await x.scan()).read(), totals);
    const positive = data.filter((value) => value > 0);
    expectSame(await (await x.filter(x.gt(0))).read(), positive);
    expectSame(await (await x.sort()).read(), data.toSorted());
  });

  test.each([false, true])("equal keys keep their order (descending: %s)", async (descending) => {
    const ordered = [-Infinity, -1.5, -1e-40, -0, 0, 1e-40, 2, Infinity, NaN];
    const ranks = randomBits(Uint16Array, 40_003).map((bits) => bits % ordered.length);
    const keys = Float32Array.from(ranks, (rank) => ordered[rank]);
    // Every other NaN gets a sign and a payload.
    const bits = new Uint32Array(keys.buffer);
    for (let i = 0; i < keys.length; i += 2) if (Number.isNaN(keys[i])) bits[i] = 0xffc00000 + i;

    const indices = Int32Array.from(keys.keys());
    const order = indices.toSorted((a, b) => (ranks[a] - ranks[b]) * (descending ? -1 : 1));
    const x = toDevice(context, keys);
    const sorted = await x.sortWith(toDevice(context, indices), { descending });
    expectSame(await sorted.values.read(), order);
    const moved = Uint32Array.from(order, (index) => bits[index]);
    expectSame(await sorted.keys.buffer.as(Uint32Array).read(), moved);
    expectSame(await x.read(), keys);
  });
}

await onEachTarget(({ context, buildsSlowly, hasDoubles }) => {
  testEveryLength(context);
  if (buildsSlowly) return;

  const types = ALL_TYPES.filter((type) => hasDoubles || type !== Float64Array);
  test.each(named(types))("%s is sorted", async (_, type) => {
    const data = randomBits(type, 3001).filter((value) => !Number.isNaN(value));
    expectSame(await (await toDevice(context, data).sort()).read(), data.toSorted());
  });

  test("an extreme is found at either end of a type's range", async () => {
    expect(await toDevice(context, Int8Array.of(-128, -127)).max()).toBe(-127);
    const greatest = 2n ** 64n - 1n;
    expect(await toDevice(context, BigUint64Array.of(greatest)).min()).toBe(greatest);
  });

  test("integers are reduced in 64 bits, and scanned in their own", async () => {
    const bytes = full(context, Uint8Array, 5000, 200);
    expect(await bytes.sum()).toBe(1_000_000);
    expect((await (await bytes.scan()).read()).at(-1)).toBe(1_000_000 % 256);
    expect(await full(context, Int8Array, 5, -100).reduce("product")).toBe(-1e10);
    expect(await full(context, BigInt64Array, 3, 2n ** 62n).sum()).toBe(-(2n ** 62n));
  });

  test("an exclusive scan starts with the identity, and works in place", async () => {
    const data = randomBits(Int32Array, 9000);
    const x = toDevice(context, data);
    await x.scan({ operator: "min", exclusive: true, into: x.buffer });
    expectSame(await x.read(), runningTotals(data, Math.min, 2 ** 31 - 1, true));
  });

  test("NaN and infinity reach the result", async () => {
    const x = toDevice(context, Float32Array.of(1, Infinity, 2, NaN, 3));
    expect(await x.min()).toBeNaN();
    expect([...(await (await x.scan()).read())]).toEqual([1, Infinity, Infinity, NaN, NaN]);
  });

  test("sums of 16 million floats stay accurate", async () => {
    const length = 2 ** 24 + 5;
    const tenth = Math.fround(0.1);
    using tenths = await full(context, Float32Array, length, tenth).compute();
    expect(Math.abs((await tenths.sum()) / (length * tenth) - 1)).toBeLessThan(5e-7);
    const totals = await (await tenths.scan({ into: tenths.buffer })).read();
    let worst = 0;
    for (let i = 0; i < length; i++) worst = Math.max(worst, Math.abs(totals[i] / (i + 1) - tenth));
    expect(worst / tenth).toBeLessThan(1e-5);
  });

  test("an empty array has a sum but no least element, and a filter can give one", async () => {
    const x = arange(context, Int32Array, 10);
    const none = await x.filter(x.gt(10));
    expect([none.length, await none.sum(), await none.reduce("product")]).toEqual([0, 0, 1]);
    await expect(none.min()).rejects.toThrow("the array is empty");
    const { keys, values } = await none.sortWith(none.cast(Float32Array));
    expect([await keys.read(), await values.read()]).toEqual([
      new Int32Array(),
      new Float32Array(),
    ]);
  });
});

// The kernels meant for GPUs are plain OpenCL C, so a CPU can run them too.
testEveryLength(posingAs(await createContext(), { type: "gpu", maxWorkGroupSize: 100 }));
