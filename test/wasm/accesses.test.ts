/** Loads, stores and atomics of every form, against a model that moves one value at a time. */
import { describe, expect, test } from "vitest";
import { intConst } from "../../src/compiler/ir/constants.js";
import { evaluate } from "../../src/compiler/ir/evaluate.js";
import { type AtomicOp, atomicOps } from "../../src/compiler/ir/ops.js";
import { bitWidth, byteSize, type Type } from "../../src/compiler/ir/types.js";
import type { LaneBuilder } from "../../src/compiler/spmd/lane-builder.js";
import {
  type LaneAddress,
  laneArguments,
  literal,
  type Operand,
  register,
} from "../../src/compiler/spmd/lane-ir.js";
import { range } from "../../src/compiler/wasm/formats.js";
import { Cells, compile, DATA, loadValue, randomBits } from "./support.js";

const integers = ["i8", "i16", "i32", "i64"] as const;
const ALL_ON = literal("i1", 1, true);
const [MASK, FIELDS, AREA] = [0, 128, 2048];
const SLOT = 128;

type Form = "linear" | "indexed" | "pointers";

/** Lane `l` is at `pointer + l * stride`, said in one of the three ways. */
function addressOf(builder: LaneBuilder, form: Form, pointer: Operand, stride: number) {
  const isLinear = literal("i1", Number(form === "linear"));
  const index = literal("i32", 0, true, form === "pointers" ? 0 : Math.sign(stride));
  const base = form === "pointers" ? builder.ramp(pointer, stride) : pointer;
  const address: LaneAddress = { isLinear, pointer, base, index };
  return { address, stride, scale: Math.abs(stride) };
}

describe.each(integers)("records of %s", (type) => {
  const cells = new Cells();
  const size = byteSize(type);
  const bits = randomBits(size);
  const random = (count: number) => range(count).map(() => bits(8 * size));
  /** A stride and the fields, in elements. */
  const layouts: [number, number[]][] = [
    [1, [0]],
    [-1, [0]],
    [2, [0]],
    [2, [0, 1]],
    [3, [0, 1, 2]],
    [-4, [0, 1, 2, 3]],
    [9, [0, 2, 3, 4, 5, 6, 8]],
  ];
  const ways = (["linear", "indexed", "pointers"] as const).flatMap((form) =>
    [4, 16].flatMap((lanes) =>
      ["unmasked", "full", "partial"].map((mask) => ({ form, lanes, mask })),
    ),
  );

  function check(op: "loadLanes" | "storeLanes", step: number, fields: number[]) {
    for (const [turn, { form, lanes, mask }] of ways.entries()) {
      const start = step < 0 ? -step * lanes : 1;
      const run = compile(lanes, (builder, data) => {
        const at = (offset: number) => builder.ptradd(data, offset);
        const slots = fields.map((_, field) => at(FIELDS + SLOT * field));
        const { address, ...spacing } = addressOf(
          builder,
          form,
          at(AREA + start * size),
          step * size,
        );
        const lanesOn = mask === "unmasked" ? ALL_ON : loadValue(builder, "i1", true, at(MASK));
        const isLoad = op === "loadLanes";
        const values = isLoad ? [] : slots.map((slot) => loadValue(builder, type, true, slot));
        const results = isLoad ? slots.map(() => register(type, true)) : [];
        const args = laneArguments(lanesOn, address, values);
        const offsets = fields.map((field) => field * size);
        builder.append({ op, results, args, offsets, ...spacing, exclusive: turn % 2 === 0 });
        for (const [field, result] of results.entries()) builder.store(slots[field], result);
      });
      const isOn = range(lanes).map((lane) => mask !== "partial" || lane % 3 === 1);
      const area = random(Math.abs(step) * lanes + 16);
      const columns = fields.map(() => random(lanes));
      cells.write("i32", DATA + MASK, isOn.map(BigInt));
      cells.write(type, DATA + AREA, area);
      for (const [field, column] of columns.entries())
        cells.write(type, DATA + FIELDS + SLOT * field, column);
      run();
      const story = `${form}, ${lanes} lanes, ${mask}`;
      for (const [field, offset] of fields.entries()) {
        const held = cells.read(type, DATA + FIELDS + SLOT * field, lanes);
        for (const lane of range(lanes).filter((each) => isOn[each])) {
          const element = start + lane * step + offset;
          if (op === "storeLanes") area[element] = columns[field][lane];
          else expect(held[lane], story).toBe(area[element]);
        }
      }
      expect(cells.read(type, DATA + AREA, area.length), story).toEqual(area);
    }
  }

  test.each([...layouts, [0, [0, 1]], [1, [0, 1, 2]]] as typeof layouts)(
    "are loaded at stride %i, fields %j",
    (step, fields) => check("loadLanes", step, fields),
  );
  test.each(layouts)("are stored at stride %i, fields %j", (step, fields) =>
    check("storeLanes", step, fields),
  );
});

describe.each([true, false])("atomics, with sharedMemory %s", (sharedMemory) => {
  const cells = new Cells(sharedMemory);

  function updated(operation: AtomicOp, type: Type, old: bigint, [operand, desired]: bigint[]) {
    if (operation === "xchg") return operand;
    if (operation === "cmpxchg") return old === operand ? desired : old;
    return evaluate(operation, type, [intConst(type, old), intConst(type, operand)]).bits;
  }

  const cases = atomicOps.flatMap((operation) =>
    [AREA, AREA + 1].map((cell) => ({ operation, cell })),
  );

  test.each(cases)("$operation at $cell takes the active lanes in turn", ({ operation, cell }) => {
    for (const type of operation === "xchg" ? ([...integers, "f32", "f64"] as const) : integers) {
      const run = compile(
        8,
        (builder, data) => {
          const at = (offset: number) => builder.ptradd(data, offset);
          const { address } = addressOf(builder, "indexed", at(cell), 0);
          const values = range(operation === "cmpxchg" ? 2 : 1).map((field) =>
            loadValue(builder, type, true, at(FIELDS + SLOT * field)),
          );
          const args = laneArguments(loadValue(builder, "i1", true, at(MASK)), address, values);
          const results = [register(type, true)];
          builder.append({ op: "atomic", operation, results, args, scale: 1, exclusive: false });
          builder.store(at(FIELDS), results[0]);
        },
        sharedMemory,
      );
      const bits = randomBits(operation.length);
      const [operands, desired] = range(2).map(() => range(8).map(() => bits(bitWidth(type))));
      const active = [0, 1, 3, 4, 7];
      let held = operands[1];
      cells.write(
        "i32",
        DATA + MASK,
        range(8).map((lane) => BigInt(active.includes(lane))),
      );
      cells.write(type, DATA + FIELDS, operands);
      cells.write(type, DATA + FIELDS + SLOT, desired);
      cells.write(type, DATA + cell, [held, 77n]);
      run();
      const olds = cells.read(type, DATA + FIELDS, 8);
      for (const lane of active) {
        expect(olds[lane], type).toBe(held);
        held = updated(operation, type, held, [operands[lane], desired[lane]]);
      }
      expect(cells.read(type, DATA + cell, 2), type).toEqual([held, 77n]);
    }
  });

  test("a volatile load needs no alignment, and a fence is valid", () => {
    const run = compile(
      1,
      (builder, data) => {
        const value = builder.load("f64", false, data, "volatile");
        builder.append({ op: "fence", results: [], args: [], scope: "device" });
        builder.store(builder.ptradd(data, 8), value, "volatile");
      },
      sharedMemory,
    );
    for (const address of [DATA, DATA + 3]) {
      cells.write("i64", address, [BigInt(address), 0n]);
      run(address);
      expect(cells.read("i64", address + 8, 1)).toEqual([BigInt(address)]);
    }
  });
});

describe("an address that is a multiple of 4 GiB away traps", () => {
  const cells = new Cells();
  const outOfBounds = /out of bounds/;

  function accessLanes(builder: LaneBuilder, isLoad: boolean, mask: Operand, address: LaneAddress) {
    const results = isLoad ? [register("i32", true)] : [];
    const args = laneArguments(mask, address, isLoad ? [] : [literal("i32", 1, true)]);
    const shape = { offsets: [0], stride: 4, scale: 4, exclusive: false };
    builder.append({ op: isLoad ? "loadLanes" : "storeLanes", results, args, ...shape });
  }

  test.each(["load", "store"])("in a %s of any form", (op) => {
    for (const form of ["scalar", "linear", "indexed", "pointers"] as const) {
      const run = compile(4, (builder, data, elements) => {
        const far = builder.ptradd(data, builder.binary("mul", elements, 4));
        if (form === "scalar") {
          if (op === "load") builder.load("i32", false, far, "ordinary");
          else builder.store(far, literal("i32", 1));
          return;
        }
        const { address } = addressOf(builder, form, far, 4);
        const index = builder.splat(builder.cast("trunc", elements, "i32"));
        const given = form === "indexed" ? { ...address, base: data, index } : address;
        accessLanes(builder, op === "load", ALL_ON, given);
      });
      run(DATA, 0);
      cells.write("i32", DATA, [0n]);
      for (const elements of [2 ** 30, -(2 ** 30), 2 ** 29]) {
        expect(() => run(DATA, elements), `${form} ${elements}`).toThrow(outOfBounds);
      }
      expect(cells.read("i32", DATA, 1)).toEqual([0n]);
    }
  });

  test("in an atomic, whose lock it leaves free", () => {
    const run = compile(1, (builder, data, bytes) => {
      const cell = builder.ptradd(builder.ptradd(data, bytes), 9);
      const { address } = addressOf(builder, "indexed", cell, 0);
      const args = laneArguments(literal("i1", 1), address, [literal("i32", 1)]);
      builder.append({
        op: "atomic",
        operation: "add",
        results: [],
        args,
        scale: 0,
        exclusive: false,
      });
    });
    cells.write("i32", DATA + 9, [0n]);
    for (const bytes of [2 ** 32, 2 ** 31]) expect(() => run(DATA, bytes)).toThrow(outOfBounds);
    run(DATA, 0);
    expect(cells.read("i32", DATA + 9, 1)).toEqual([1n]);
  });

  test("but not in a lane that is off, nor where an index brings it back", () => {
    const run = compile(4, (builder, data) => {
      const base = builder.ptradd(data, -(2 ** 32));
      const { address } = addressOf(builder, "indexed", base, 4);
      const index = literal("i32", 2 ** 30, true, 2 ** 28);
      const firstOnly = builder.compare("eq", index, 2 ** 30);
      for (const isLoad of [true, false])
        accessLanes(builder, isLoad, firstOnly, { ...address, index });
    });
    cells.write("i32", DATA, [0n, 0n]);
    run();
    expect(cells.read("i32", DATA, 2)).toEqual([1n, 0n]);
  });
});
