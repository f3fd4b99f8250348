import { test } from "vitest";
import { bitsOf, casesFor, check, integerOf, integerTypes, saturate, wrap } from "./support.js";

test.each(integerTypes)("the extended bit operations on %s", async (type) => {
  const bits = bitsOf(type);
  const sizes = [0, 1, 3, bits / 2, bits - 1, bits];
  const fields = sizes.flatMap((offset) =>
    sizes.filter((count) => offset + count <= bits).map((count) => [BigInt(offset), BigInt(count)]),
  );
  const withFields = (cases: (number | bigint)[][]) =>
    cases.flatMap((values) => fields.map((field) => [...values, ...field]));

  await check("bit_reverse", {
    result: type,
    params: [type],
    length: 3,
    reference: (x: bigint) => {
      const digits = [...BigInt.asUintN(bits, x).toString(2).padStart(bits, "0")];
      return wrap(type, BigInt(`0b${digits.reverse().join("")}`));
    },
  });
  await check("bitfield_insert", {
    result: type,
    params: [type, type, "uint", "uint"],
    cases: withFields(casesFor([type, type])),
    reference: (base: bigint, insert: bigint, offset: bigint, count: bigint) => {
      const field = (x: bigint) => BigInt.asUintN(Number(count), x) << offset;
      return wrap(type, base - field(base >> offset) + field(insert));
    },
  });
  for (const sign of ["signed", "unsigned"]) {
    const extend = sign === "signed" ? BigInt.asIntN : BigInt.asUintN;
    await check(`bitfield_extract_${sign}`, {
      result: integerOf(bits, sign === "unsigned"),
      params: [type, "uint", "uint"],
      cases: withFields(casesFor([type])),
      reference: (base: bigint, offset: bigint, count: bigint) =>
        extend(Number(count), base >> offset),
    });
  }
});

test.each(["uu", "ss", "us", "su"])("the dot products of bytes, with signs %s", async (signs) => {
  const result = signs === "uu" ? "uint" : "int";
  const [first, second] = [...signs].map((sign) => integerOf(8, sign === "u"));
  const dot = (a: bigint, b: bigint) =>
    [0n, 8n, 16n, 24n].reduce((sum, at) => sum + wrap(first, a >> at) * wrap(second, b >> at), 0n);
  const suffix = `4x8packed_${signs}_${result}`;
  await check(`dot_${suffix}`, { result, params: ["uint", "uint"], reference: dot });
  await check(`dot_acc_sat_${suffix}`, {
    result,
    params: ["uint", "uint", result],
    reference: (a: bigint, b: bigint, sum: bigint) => saturate(result, dot(a, b) + sum),
  });
});
