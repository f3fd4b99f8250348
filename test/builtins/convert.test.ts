import { expect, test } from "vitest";
import { runKernel } from "../support/run-kernel.js";
import { halfValue, type Mode, modes, roundToFormat, roundToInteger } from "./rounding.js";
import {
  allTypes,
  check,
  edgesOf,
  floatTypes,
  fromArray,
  integerTypes,
  isFloat,
  randomValues,
  rangeOf,
  type Scalar,
  saturate,
  type TypeName,
  toArray,
  wrap,
} from "./support.js";

/** Around each integer type's limits, and the ties of each floating-point format. */
function operands(type: TypeName): Scalar[] {
  const powers = [0, 7, 8, 11, 15, 16, 24, 25, 31, 32, 53, 54, 63, 64];
  const near = isFloat(type)
    ? [...powers, -14, -24, -25, -126, -150, 128].flatMap((power) => [
        ...[-1.5, -0.5, 0, 0.5].map((offset) => 2 ** power + offset),
        ...[11, 12, 24, 25, 52].flatMap((bit) =>
          [-1, 1, 3].map((n) => 2 ** power * (1 + n / 2 ** bit)),
        ),
      ])
    : powers.flatMap((power) => [-1n, 0n, 1n, 3n].map((offset) => 2n ** BigInt(power) + offset));
  const signed = near.flatMap((x) => [x, -x]).map((x) => (isFloat(type) ? x : wrap(type, x)));
  const values = [...edgesOf(type), ...signed, ...randomValues(type, 32)];
  return fromArray(type, toArray(type, values)).filter(
    (value, index, all) => all.findIndex((other) => Object.is(other, value)) === index,
  );
}

function toInteger(x: Scalar, type: TypeName, mode: Mode, saturated: boolean) {
  if (typeof x === "bigint") return saturated ? saturate(type, x) : wrap(type, x);
  if (!Number.isFinite(x) && !saturated) return undefined;
  if (!Number.isFinite(x)) return Number.isNaN(x) ? 0n : rangeOf(type)[Number(x > 0)];
  const whole = roundToInteger(x, mode);
  return saturated || saturate(type, whole) === whole ? saturate(type, whole) : undefined;
}

const suffixes = (plain: Mode) => [["", plain], ...modes.map((mode) => [`_${mode}`, mode])];

test.each(allTypes)("conversions from %s", async (from) => {
  const common = { params: [from], cases: operands(from).map((x) => [x]) };
  for (const result of floatTypes) {
    for (const [suffix, mode] of suffixes("rte")) {
      const reference = (x: Scalar) => roundToFormat(x, result, mode);
      await check(`convert_${result}${suffix}`, { ...common, result, reference });
    }
  }
  for (const result of integerTypes) {
    for (const [suffix, mode] of suffixes("rtz").slice(0, isFloat(from) ? 5 : 1)) {
      for (const saturated of ["", "_sat"]) {
        const reference = (x: Scalar) => toInteger(x, result, mode, saturated !== "");
        await check(`convert_${result}${saturated}${suffix}`, { ...common, result, reference });
      }
    }
  }
});

test("a vector is converted by component", async () => {
  const reference = (x: number) => toInteger(x, "uchar", "rte", true);
  await check("convert_uchar3_sat_rte", {
    result: "uchar",
    params: ["float"],
    reference,
    length: 3,
  });
});

test("vload_half is exact", async () => {
  const fractions = [0, 1, 0x155, 0x200, 0x3ff];
  const halves = Uint16Array.from(
    { length: 64 * fractions.length },
    (_, i) => ((i % 64) << 10) | fractions[i >> 6],
  );
  const out = new Float32Array(halves.length);
  const source = `kernel void test(global float *out, constant half *in) {
    out[get_global_id(0)] = vload_half(get_global_id(0), in);
  }`;
  await runKernel(source, halves.length, [out, halves]);
  expect([...out]).toEqual([...halves].map(halfValue));
});

test.each(floatTypes)("vstore_half of %s rounds in each mode", async (type) => {
  const values = [...operands(type), 65504, 65519, 65520];
  for (const [suffix, mode] of suffixes("rte")) {
    const out = new Uint16Array(values.length);
    const source = `kernel void test(global half *out, global ${type} *in) {
      vstore_half${suffix}(in[get_global_id(0)], get_global_id(0), out);
    }`;
    await runKernel(source, values.length, [out, toArray(type, values)]);
    expect([...out].map(halfValue)).toEqual(values.map((x) => roundToFormat(x, "half", mode)));
  }
});
