/** Every operation on every type, scalar and wide, against the IR's own evaluation. */
import { describe, expect, test } from "vitest";
import { floatConst, floatValue, intConst } from "../../src/compiler/ir/constants.js";
import { evaluate } from "../../src/compiler/ir/evaluate.js";
import type { Func, Inst } from "../../src/compiler/ir/ir.js";
import { type PureOp, pureOps } from "../../src/compiler/ir/ops.js";
import { isWellTyped } from "../../src/compiler/ir/type-rules.js";
import { bitWidth, byteSize, isFloat, type Type } from "../../src/compiler/ir/types.js";
import type { LaneBuilder } from "../../src/compiler/spmd/lane-builder.js";
import { literal, type Operand } from "../../src/compiler/spmd/lane-ir.js";
import { range } from "../../src/compiler/wasm/formats.js";
import { Cells, compile, DATA, loadValue, randomBits, storedType, storeValue } from "./support.js";

const types: Type[] = ["i1", "i8", "i16", "i32", "i64", "f32", "f64", "ptr.global"];
const cells = new Cells();
/** The bytes between one operand's lanes and the next one's. */
const SLOT = 128;

function edgeValues(type: Type): bigint[] {
  if (type === "i1") return [0n, 1n];
  const width = BigInt(bitWidth(type));
  const sign = 1n << (width - 1n);
  if (!isFloat(type)) {
    const small = [0n, 1n, 2n, 7n, width - 1n, width, width + 3n, -1n, -2n, -7n];
    const large = [sign, sign - 1n, sign + 1n, 0x9e3779b97f4a7c15n, sign / 2n + (sign >> 25n) + 1n];
    return [...small, ...large].map((value) => intConst(type, value).bits);
  }
  const numbers = [0, 0.5, 1, 2.5, 1 / 3, 127.9, 65535.5, 2 ** 31, 2 ** 63, Infinity, Number.NaN];
  const greatest = floatConst(type, Infinity).bits - 1n;
  const magnitudes = [1n, greatest, ...numbers.map((value) => floatConst(type, value).bits)];
  return magnitudes.flatMap((bits) => [bits & ~sign, bits | sign]);
}

interface Signature {
  op: PureOp;
  result: Type;
  operands: Type[];
}

function signaturesOf(op: PureOp): Signature[] {
  return types
    .flatMap((a): Type[][] => [[a], [a, a], [a, a, a], ["i1", a, a], [a, "i64"]])
    .filter((list, index, all) => all.findIndex((other) => `${other}` === `${list}`) === index)
    .flatMap((operands) => types.map((result) => ({ op, result, operands })))
    .filter(({ result, operands }) => {
      const inst = { op, type: result, args: operands.map((type) => intConst(type, 0)) };
      return isWellTyped(inst as unknown as Inst, {} as Func);
    });
}

function combinations(lists: bigint[][]): bigint[][] {
  return lists.reduce<bigint[][]>(
    (rows, list) => rows.flatMap((row) => list.map((value) => [...row, value])),
    [[]],
  );
}

/** The IR leaves open a NaN's bits, and a conversion to an integer that is out of range. */
function isAllowed({ op, result, operands }: Signature, row: bigint[], actual: bigint) {
  const args = row.map((bits, index) => intConst(operands[index], bits));
  const expected = evaluate(op, result, args);
  if (actual === expected.bits) return true;
  if (op === "fptosi" || op === "fptoui") {
    const least = op === "fptosi" ? -(2 ** (bitWidth(result) - 1)) : 0;
    const whole = Math.trunc(floatValue(args[0]));
    return !(whole >= least && whole < least + 2 ** bitWidth(result));
  }
  if (!isFloat(result) || ["fneg", "fabs", "select", "bitcast"].includes(op)) return false;
  return [expected, intConst(result, actual)].map(floatValue).every(Number.isNaN);
}

type Make = (builder: LaneBuilder, args: Operand[]) => Operand;

/** Gives the result for each row of operands. */
function runRows(signature: Signature, lanes: number, rows: bigint[][], make?: Make) {
  const { op, result, operands } = signature;
  const wide = lanes > 1;
  const run = compile(lanes, (builder, data) => {
    const slot = (index: number) => builder.ptradd(data, SLOT * index);
    const args = operands.map((type, index) => loadValue(builder, type, wide, slot(index + 1)));
    const value = make?.(builder, args) ?? builder.compute(op, result, wide, args);
    // Unused bits of a small integer would show in a larger one.
    storeValue(builder, slot(0), byteSize(result) < 4 ? builder.cast("zext", value, "i32") : value);
  });
  return range(Math.ceil(rows.length / lanes)).flatMap((vector) => {
    const batch = rows.slice(vector * lanes, (vector + 1) * lanes);
    operands.forEach((type, index) => {
      const column = batch.map((row) => row[index]);
      cells.write(storedType(type), DATA + SLOT * (index + 1), column);
    });
    run();
    return cells.read(byteSize(result) < 4 ? "i32" : result, DATA, batch.length);
  });
}

function check(signature: Signature, lanes: number, rows: bigint[][], make?: Make) {
  const actual = runRows(signature, lanes, rows, make);
  const wrong = rows.findIndex((row, index) => !isAllowed(signature, row, actual[index]));
  const hex = (values: bigint[] = []) => values.map((bits) => bits?.toString(16));
  const { operands, result } = signature;
  const story = `${operands} to ${result}, ${lanes} lanes: ${hex(rows[wrong])} gave ${hex([actual[wrong]])}`;
  expect(wrong, story).toBe(-1);
}

// The optimizer resolves these.
const ops = pureOps.filter((op) => !/^(mad|rsqrt|spacecast|fromhalf|tohalf|near_.*)$/.test(op));

test.each(ops)("%s", (op) => {
  const signatures = signaturesOf(op);
  expect(signatures).not.toEqual([]);
  for (const signature of signatures) {
    const rows = combinations(signature.operands.map(edgeValues));
    for (const lanes of [1, 8]) check(signature, lanes, rows);
  }
});

const byOneValue = ["shl", "lshr", "ashr", "rotl", "sdiv", "udiv", "srem", "urem"] as const;

test.each(byOneValue)("%s by a literal, and by one value for all lanes", (op) => {
  for (const signature of signaturesOf(op)) {
    const { result: type } = signature;
    for (const second of edgeValues(type).slice(0, 11)) {
      const rows = combinations([edgeValues(type), [second]]);
      const byLiteral: Make = (builder, [a]) =>
        builder.compute(op, type, a.wide, [a, literal(type, second, a.wide)]);
      check(signature, 1, rows, byLiteral);
      check(signature, 4, rows, byLiteral);
      check(signature, 4, rows, (builder, [a, b]) =>
        builder.binary(op, a, builder.reduce("firstLane", b)),
      );
    }
  }
});

test.each(["shl", "lshr", "ashr", "rotl"] as const)("%s by each count", (op) => {
  const rows = combinations([[0x9e3779b9n, 0x7fffffffn], range(34).map(BigInt)]);
  check({ op, result: "i32", operands: ["i32", "i32"] }, 16, rows);
});

describe.each(["f32", "f64"] as const)("on %s", (type) => {
  const width = bitWidth(type);
  const fractionBits = type === "f32" ? 23n : 52n;
  const bias = type === "f32" ? 127 : 1023;

  test("fma rounds once: near ties, in cancellation, and at both ends of the range", () => {
    const bits = randomBits(width);
    const below = (limit: number) => Number(bits(30)) % limit;
    const number = (exponent: number) => {
      // Few bits, at the top and at the bottom, make ties and near ties.
      const sparse = (bits(3) << (fractionBits - 3n)) | (bits(2) << BigInt(below(width / 2)));
      const fraction = below(3) === 0 ? bits(Number(fractionBits)) : sparse;
      const field = BigInt(Math.min(Math.max(exponent + bias, 0), 2 * bias));
      return (bits(1) << BigInt(width - 1)) | (field << fractionBits) | fraction;
    };
    const rows = range(24_000).map((index) => {
      const ofProduct = [0, bias, -bias, -bias - width / 2][index % 4] + below(width) - width / 2;
      const ofFirst = below(2 * bias) - bias;
      const [a, b] = [number(ofFirst), number(ofProduct - ofFirst)];
      if (below(4) > 0) return [a, b, number(ofProduct + below(4 * width) - 2 * width)];
      const product = evaluate("fmul", type, [intConst(type, a), intConst(type, b)]);
      return [a, b, product.bits ^ (1n << BigInt(width - 1)) ^ bits(2)];
    });
    const signature: Signature = { op: "fma", result: type, operands: [type, type, type] };
    for (const lanes of [1, 4]) check(signature, lanes, rows);
  });

  test.each([false, true])("a choice between compared values keeps their bits (%s)", (swap) => {
    const rows = combinations([edgeValues(type), edgeValues(type)]);
    const actual = runRows(
      { op: "select", result: type, operands: [type, type] },
      4,
      rows,
      (builder, [a, b]) => builder.select(builder.compare("flt", a, b), swap ? b : a, swap ? a : b),
    );
    const expected = rows.map(([a, b]) => {
      const isLess = floatValue(intConst(type, a)) < floatValue(intConst(type, b));
      return isLess === swap ? b : a;
    });
    expect(actual).toEqual(expected);
  });
});

test("a mask from lanes of one width chooses among lanes of any other", () => {
  const widths: Type[] = ["i8", "i32", "i64"];
  for (const [compared, chosen] of widths.flatMap((a) => widths.map((b) => [a, b]))) {
    const rows = combinations([edgeValues(compared), [5n], [6n]]);
    const signature: Signature = {
      op: "select",
      result: chosen,
      operands: [compared, chosen, chosen],
    };
    const actual = runRows(signature, 16, rows, (builder, [x, a, b]) => {
      const isSmall = builder.compare("ult", x, 8);
      const isLarge = builder.binary("and", builder.compare("ne", x, 8), builder.not(isSmall));
      return builder.select(isSmall, a, builder.select(isLarge, b, literal(chosen, 0, true)));
    });
    expect(actual).toEqual(rows.map(([x]) => (x < 8n ? 5n : x > 8n ? 6n : 0n)));
  }
});

test.each(["i8", "i32", "i64"] as const)("lanes of %s become scalars", (type) => {
  const values = range(8).map((lane) => BigInt(200 + lane));
  const run = compile(8, (builder, data) => {
    const vector = loadValue(builder, type, true, data);
    const mask = loadValue(builder, "i1", true, builder.ptradd(data, SLOT));
    const scalars = [
      builder.reduce("firstLane", vector),
      builder.reduce("sum", vector),
      builder.compute("lastActive", type, false, [vector, mask]),
      builder.reduce("all", mask),
      builder.reduce("any", builder.not(mask)),
    ];
    scalars.forEach((scalar, index) => {
      builder.store(
        builder.ptradd(data, 2 * SLOT + 8 * index),
        builder.cast("zext", scalar, "i64"),
      );
    });
  });
  cells.write(type, DATA, values);
  for (let lanesOn = 1; lanesOn < 256; lanesOn++) {
    cells.write(
      "i32",
      DATA + SLOT,
      range(8).map((lane) => BigInt((lanesOn >> lane) & 1)),
    );
    run();
    const last = values[31 - Math.clz32(lanesOn)];
    const isFull = BigInt(lanesOn === 255);
    const expected = [200n, intConst(type, 1628).bits, last, isFull, 1n - isFull];
    expect(cells.read("i64", DATA + 2 * SLOT, 5)).toEqual(expected);
  }
});
