import { expect, test, vi } from "vitest";
import { createContext } from "../../src/index.js";
import { arange, fromBuffer, full, toDevice } from "../../src/lib/array/index.js";
import { named, onEachTarget } from "./support.js";

const INTEGER_TYPES = [
  Int8Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
];
const integers = (type, values: bigint[]) =>
  type.BYTES_PER_ELEMENT === 8
    ? type.from(values)
    : type.from(values, (value) => Number(BigInt.asIntN(32, value)));

const magnitude = (value: bigint) => (value < 0n ? -value : value);

/** On unbounded integers. Storing the result wraps it. */
const INTEGER_OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? 0n : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  minimum: (a, b) => (a + b - magnitude(a - b)) / 2n,
  maximum: (a, b) => (a + b + magnitude(a - b)) / 2n,
  neg: (a) => -a,
  abs: magnitude,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b, bits) => a << (b & (bits - 1n)),
  shr: (a, b, bits) => a >> (b & (bits - 1n)),
  lt: (a, b) => BigInt(a < b),
};

const EXACT_FLOAT_OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  rem: (a, b) => a % b,
  minimum: Math.min,
  maximum: Math.max,
  neg: (a) => -a,
  abs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

const pairsOf = <Value>(values: Value[]) => [
  values.flatMap((value) => values.map(() => value)),
  values.flatMap(() => values),
];

await onEachTarget(({ context, buildsSlowly, hasDoubles }) => {
  /** Tries every operation on every pair, in one kernel: each gets a part of the array. */
  async function applyAll(names: string[], first, second) {
    const repeat = (data) =>
      toDevice(context, data.constructor.from(names.flatMap(() => [...data])));
    const [a, b] = [repeat(first), repeat(second)];
    const part = arange(context, Int32Array, a.length).div(first.length);
    const all = await names
      .reduce((rest, name, k) => a[name](b).cast(a.type).where(part.eq(k), rest), a)
      .read();
    return names.map((_, k) => all.slice(k * first.length, (k + 1) * first.length));
  }

  test.each(named(buildsSlowly ? [Int32Array] : INTEGER_TYPES))("%s wraps", async (_, type) => {
    const bits = BigInt(8 * type.BYTES_PER_ELEMENT);
    const top = 1n << (bits - 1n);
    const [a, b] = pairsOf([0n, 1n, -1n, 7n, -100n, 67n, top, top - 1n]).map((values) =>
      integers(type, values),
    );
    const results = await applyAll(Object.keys(INTEGER_OPERATIONS), a, b);
    for (const [k, [name, apply]] of Object.entries(INTEGER_OPERATIONS).entries()) {
      const exact = [...a].map((value, i) => apply(BigInt(value), BigInt(b[i]), bits));
      expect(results[k], name).toEqual(integers(type, exact));
    }
  });

  const floatTypes = hasDoubles && !buildsSlowly ? [Float32Array, Float64Array] : [Float32Array];
  test.each(named(floatTypes))("%s agrees with JavaScript", async (_, type) => {
    const [a, b] = pairsOf([0, -0, 0.1, -2.5, 7, Infinity, -Infinity, NaN]).map((values) =>
      type.from(values),
    );
    const results = await applyAll(Object.keys(EXACT_FLOAT_OPERATIONS), a, b);
    for (const [k, [name, apply]] of Object.entries(EXACT_FLOAT_OPERATIONS).entries()) {
      expect([...results[k]], name).toEqual([...a.map((value, i) => Number(apply(value, b[i])))]);
    }
  });

  test("a chain and its sum are one program, whatever its scalars", async () => {
    const x = toDevice(context, Float32Array.of(1, 2, 3));
    const build = vi.spyOn(context, "build");
    expect(await x.mul(2).add(x).sub(1).sum()).toBe(15);
    expect(await x.mul(5).add(x).sub(2).sum()).toBe(30);
    expect(build).toHaveBeenCalledOnce();
    build.mockRestore();
  });

  if (buildsSlowly) return;

  test("the maths functions are close to JavaScript's", async () => {
    const a = Float32Array.of(0.25, 1, 2.5, 3.5, 9);
    const b = a.toReversed();
    const { sqrt, exp, log, sin, cos, pow } = Math;
    const functions = { sqrt, exp, log, sin, cos, pow, div: (x, y) => x / y };
    const results = await applyAll([...Object.keys(functions), "round"], a, b);
    for (const [k, apply] of Object.values(functions).entries()) {
      for (const [i, found] of results[k].entries()) {
        const exact = apply(a[i], b[i]);
        expect(Math.abs(found - exact)).toBeLessThanOrEqual(2e-6 * Math.abs(exact));
      }
    }
    expect([...results.at(-1)]).toEqual([0, 1, 2, 4, 9]);
  });

  test("fusing does not change a rounding", async () => {
    const x = toDevice(context, Float32Array.of(1 + 2 ** -12));
    expect([...(await x.mul(x).sub(1).read())]).toEqual([2 ** -11]);
  });

  test("casts saturate floats and wrap integers", async () => {
    const x = toDevice(context, Float32Array.of(-1.9, 1.9, 300, -1e30, NaN));
    expect([...(await x.cast(Int8Array).read())]).toEqual([-1, 1, 127, -128, 0]);
    expect([...(await x.cast(Int32Array).cast(Uint8Array).read())]).toEqual([255, 1, 44, 0, 0]);
  });

  test("halves go to bits and back", async () => {
    const halves = toDevice(context, Float32Array.of(1, -2, 0.1, 1e6)).toHalf();
    expect([...(await halves.read())]).toEqual([0x3c00, 0xc000, 0x2e66, 0x7c00]);
    expect([...(await halves.fromHalf().read())]).toEqual([1, -2, 0.0999755859375, Infinity]);
  });

  test("map takes OpenCL C", async () => {
    const x = toDevice(context, Int32Array.of(1, 50, 9));
    const clamped = x.map("clamp(a, b, c)", 5, full(context, Int32Array, 3, 20));
    expect([...(await clamped.read())]).toEqual([5, 20, 9]);
    await expect(x.map("nonsense(a)").read()).rejects.toThrow("nonsense");
  });

  test("a chain of 20,000 operations grows on either side", async () => {
    const x = toDevice(context, Int32Array.of(1, 2, 3));
    let total = x;
    for (let k = 1; k <= 10_000; k++) total = k <= 5000 ? total.add(x.mul(k)) : x.mul(k).add(total);
    expect([...(await total.read())]).toEqual([1, 2, 3].map((value) => value * 50_005_001));
  });

  test("shared values are computed once, also across kernels", async () => {
    let [a, b] = [full(context, Uint32Array, 2, 0), toDevice(context, Uint32Array.of(1, 2))];
    let [first, second] = [0, 1];
    for (let k = 0; k < 300; k++) {
      [a, b] = [b, a.add(b)];
      [first, second] = [second, (first + second) >>> 0];
    }
    expect([...(await b.read())]).toEqual([second, (2 * second) >>> 0]);
  });

  test("more arrays than a kernel has parameters can be added", async () => {
    const arrays = Array.from({ length: 150 }, (_, k) => toDevice(context, Int32Array.of(k)));
    expect([...(await arrays.reduce((total, next) => total.add(next)).read())]).toEqual([11_175]);
  });

  test("arrays share memory with buffers", async () => {
    const buffer = context.createBuffer(Uint8ClampedArray.of(1, 2, 200));
    const x = fromBuffer(buffer);
    const doubled = await x.add(x).compute({ into: x.buffer });
    doubled.release();
    x.release();
    expect([...(await buffer.read())]).toEqual([2, 4, 144]);
    expect(doubled.buffer).toBe(buffer);
    expect(() => x.neg().buffer).toThrow("await array.compute()");
  });

  test("a call outlives the release of its array, and leaves no memory behind", async () => {
    const x = toDevice(context, Int32Array.of(3, 1, 2));
    const createBuffer = vi.spyOn(context, "createBuffer");
    const sorting = x.neg().sort();
    const later = x.add(1);
    x.release();
    const sorted = await sorting;
    expect([...(await sorted.read())]).toEqual([-3, -2, -1]);
    const kept = createBuffer.mock.results.filter(({ value }) => !value.released);
    createBuffer.mockRestore();
    expect(kept.map(({ value }) => value)).toEqual([sorted.buffer]);
    sorted.release();
    expect(sorted.buffer.released).toBe(true);
    await expect(later.read()).rejects.toThrow("an operand of the array has been released");
  });
});

test("a refusal names the argument", async () => {
  using context = await createContext();
  using other = await createContext();
  const x = toDevice(context, Int32Array.of(1, 2, 3));
  const short = toDevice(context, Int32Array.of(1, 2));
  const floats = x.cast(Float32Array);
  const refusals: [() => unknown, string][] = [
    [() => x.add(short), "the operand of 'add' has 2 elements, but the array has 3"],
    [() => x.add(floats), "must be a device array of Int32Array, not a device array of Float32"],
    [() => x.add(arange(other, Int32Array, 3)), "the operand of 'add' belongs to another context"],
    [() => x.mul(0.5), "the operand of 'mul' must be an integer from -2147483648 to 2147483647"],
    [() => x.sub(), "the operand of 'sub' must be"],
    [() => floats.mul(1e40), "within the range of a float"],
    [() => x.sqrt(), "'sqrt' needs an array of floats"],
    [() => floats.xor(1), "'xor' needs an array of integers"],
    [() => x.cast("float"), "'type' must be"],
    [() => x.cast(Uint8ClampedArray), "'type' must be"],
    [() => x.where(x, 0), "'mask' must be a device array of Uint8Array"],
    [() => x.filter(short.gt(1)), "'mask' has 2 elements"],
    [() => x.sortWith(short), "'values' has 2 elements"],
    [() => x.sort({ decending: true }), "there is no option 'decending'"],
    [() => x.scan({ exclusive: "no" }), "'exclusive' must be true or false"],
    [() => x.reduce("mean"), "'operator' must be one of sum, product, min, max"],
    [() => x.scan({ into: short.buffer }), "'into' has 2 elements"],
    [() => floats.compute({ into: x.buffer }), "'into' must be a buffer of Float32Array"],
    [() => toDevice(context, [1, 2]), "'data' must be a typed array"],
    [() => toDevice(Int32Array.of(1)), "the context must be"],
    [() => fromBuffer(Int32Array.of(1)), "'buffer' must be a buffer"],
    [() => arange(context, Int32Array, 2 ** 31), "'length' must be an integer from 0"],
    [() => full(context, Uint8Array, 1, 256), "'value' must be an integer from 0 to 255"],
  ];
  for (const [call, message] of refusals) {
    await expect((async () => call())()).rejects.toThrow(message);
  }
});
