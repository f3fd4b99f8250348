import { expect, test } from "vitest";
import { runKernel } from "../support/run-kernel.js";
import { allTypes, apply, bitsOf, check, integerOf, randomValues, type Scalar } from "./support.js";

test.each(allTypes)("select of %s tests a scalar for zero and a vector's sign", async (type) => {
  for (const unsigned of [false, true]) {
    const mask = integerOf(bitsOf(type), unsigned);
    const cases = randomValues(mask, 32).map((c, i) => [...randomValues(type, 2, i), i ? c : 0n]);
    const common = { result: type, params: [type, type, mask], cases };
    await check("select", { ...common, reference: (a, b, c: bigint) => (c === 0n ? a : b) });
    const bySign = (a: Scalar, b: Scalar, c: bigint) =>
      BigInt.asIntN(bitsOf(type), c) < 0 ? b : a;
    await check("select", { ...common, reference: bySign, length: 8 });
  }
});

test("bitselect of floats works on their bits", async () => {
  const operand = (values: number[]) => ({ type: "double" as const, length: 2, values });
  const args = [operand([3, -5]), operand([-1, 1]), operand([-0, -0])];
  expect(await apply("bitselect", { type: "double", length: 2 }, args)).toEqual([-3, 5]);
});

test.each(["char", "long"] as const)("any and all of %s look at signs", async (type) => {
  const args = [{ type, length: 3, values: [1n, 0n, 127n, 1n, 0n, -2n, -1n, -128n, -2n] }];
  expect(await apply("any", { type: "int", length: 1 }, args)).toEqual([0n, 1n, 1n]);
  expect(await apply("all", { type: "int", length: 1 }, args)).toEqual([0n, 0n, 1n]);
});

test.each([
  ["char", 16, 2],
  ["float", 2, 8],
  ["ulong", 4, 4],
] as const)("shuffles of %s%i to %i components", async (type, from, length) => {
  const [x, y] = [1, 2].map((seed) => ({
    type,
    length: from,
    values: randomValues(type, from, seed),
  }));
  const maskType = integerOf(bitsOf(type), true);
  const mask = { type: maskType, length, values: randomValues(maskType, length, 3) };
  const pick = (all: Scalar[]) =>
    mask.values.map((i) => all[Number(BigInt(i) % BigInt(all.length))]);
  expect(await apply("shuffle", { type, length }, [x, mask])).toEqual(pick(x.values));
  expect(await apply("shuffle2", { type, length }, [x, y, mask])).toEqual(
    pick([...x.values, ...y.values]),
  );
});

test("vload and vstore step by their length, from any element", async () => {
  const data = Int16Array.from({ length: 12 }, (_, i) => i);
  const source = `kernel void test(global short *data) {
    short copy[7];
    vstore3(vload3(1, data + 1), 1, copy + 1);
    vstore3(vload3(0, copy + 4).zyx, 3, data - 1);
  }`;
  await runKernel(source, 1, [data]);
  expect([...data]).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 6, 5, 4, 11]);
});

test("aligned halves of three components step by four", async () => {
  const halves = new Uint16Array(8).fill(0x4000);
  const out = new Float32Array(6);
  const source = `kernel void test(global half *halves, global float *out) {
    vstorea_half3((float3)(1, -1, 0.5f), 1, halves);
    vstore3(vloada_half3(1, halves), 0, out);
    vstore3(vload_half3(1, halves), 1, out);
  }`;
  await runKernel(source, 1, [halves, out]);
  expect([...halves.subarray(3)]).toEqual([0x4000, 0x3c00, 0xbc00, 0x3800, 0x4000]);
  expect([...out]).toEqual([1, -1, 0.5, 2, 1, -1]);
});
