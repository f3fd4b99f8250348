import { test } from "vitest";
import {
  bitsOf,
  check,
  integerOf,
  integerTypes,
  saturate,
  type TypeName,
  wrap,
} from "./support.js";

const magnitude = (x: bigint) => (x < 0n ? -x : x);
const least = (a: bigint, b: bigint) => (a < b ? a : b);
const most = (a: bigint, b: bigint) => (a > b ? a : b);

function references(type: TypeName): Record<string, (...args: bigint[]) => bigint | undefined> {
  const bits = bitsOf(type);
  const digits = (x: bigint) => BigInt.asUintN(bits, x).toString(2).padStart(bits, "0");
  const count = (x: bigint, pattern: RegExp) =>
    BigInt(digits(x).match(pattern)?.join("").length ?? 0);
  return {
    abs: (x) => magnitude(x),
    abs_diff: (a, b) => magnitude(a - b),
    min: least,
    max: most,
    clamp: (x, low, high) => (low <= high ? least(most(x, low), high) : undefined),
    add_sat: (a, b) => saturate(type, a + b),
    sub_sat: (a, b) => saturate(type, a - b),
    mad_sat: (a, b, c) => saturate(type, a * b + c),
    hadd: (a, b) => (a + b) >> 1n,
    rhadd: (a, b) => (a + b + 1n) >> 1n,
    mul_hi: (a, b) => (a * b) >> BigInt(bits),
    mad_hi: (a, b, c) => wrap(type, ((a * b) >> BigInt(bits)) + c),
    clz: (x) => count(x, /^0*/),
    ctz: (x) => count(x, /0*$/),
    popcount: (x) => count(x, /1/g),
    rotate: (x, by) => {
      const start = Number(BigInt.asUintN(bits, by) % BigInt(bits));
      return wrap(type, BigInt(`0b${digits(x).slice(start)}${digits(x).slice(0, start)}`));
    },
    bitselect: (a, b, mask) => (a & ~mask) | (b & mask),
  };
}

test.each(integerTypes)("the integer functions on %s", async (type) => {
  for (const [name, reference] of Object.entries(references(type))) {
    const result = name.startsWith("abs") ? integerOf(bitsOf(type), true) : type;
    await check(name, { result, params: Array(reference.length).fill(type), reference });
  }
});

test.each(integerTypes.filter((type) => bitsOf(type) < 64))("upsample of %s", async (type) => {
  const bits = bitsOf(type);
  await check("upsample", {
    result: integerOf(2 * bits, type.startsWith("u")),
    params: [type, integerOf(bits, true)],
    reference: (high: bigint, low: bigint) => high * 2n ** BigInt(bits) + low,
    length: 4,
  });
});

test.each(["int", "uint"] as const)("mul24 and mad24 of %s", async (type) => {
  const product = (a: bigint, b: bigint, c = 0n) =>
    most(magnitude(a), magnitude(b)) < 2n ** 23n ? wrap(type, a * b + c) : undefined;
  await check("mul24", { result: type, params: [type, type], reference: product });
  await check("mad24", { result: type, params: [type, type, type], reference: product });
});
