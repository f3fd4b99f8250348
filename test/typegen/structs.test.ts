import { readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFile } from "../../src/typegen/compile-file.js";
import { writeModule } from "../../src/typegen/write-module.js";
import { onEachTarget } from "../lib/support.js";
import { project } from "./support.js";

const { path } = project();
const text = readFileSync(path("layouts.cl"), "utf8");
const compiled = compileFile(path("layouts.cl"), text, "-D STEP=1 -Werror");
writeFileSync(path("layouts.js"), writeModule(compiled.program, "javascript"));
const { default: layouts, Shape, Point, Word, Other } = await import(path("layouts.js"));

const shape = (tag: number) => ({
  tag,
  big: 2n ** 60n,
  corners: [
    { flag: -1, at: [1, 2, 3] },
    { flag: 0, at: Float32Array.of(10, 20, 30) },
  ],
  grid: [
    [1, -2, 3],
    [4, 5, 6],
  ],
  word: { real: 0.5 },
  packed: { first: 3, second: 100_000 },
  whole: 5,
  pair: [0.1, 1e300],
});

const advanced = (tag: number) => ({
  tag: tag + 1,
  big: 2n ** 60n - 1n,
  corners: [
    { flag: -1, at: [1, 2, 3] },
    { flag: 128 / 16, at: [11, 22, 33] },
  ],
  grid: [
    [1, -2, 3],
    [4, 5, -2],
  ],
  word: { real: 1, bits: 0x3f800000, bytes: [0, 0, 0x80, 0x3f] },
  packed: { first: 3, second: 99_997 },
  whole: 0x60005,
  low: 5,
  high: 6,
  pair: [1e300, 0.1],
});

await onEachTarget(({ context }) => {
  const built = context.build(layouts);
  const kernel = async (name: string) => (await built).kernel(name);

  test("a kernel finds every field where the host put it", async () => {
    using shapes = context.createBuffer(Shape, [shape(1), shape(2), shape(3)]);
    (await kernel("advance")).run({ shapes, by: -1 }, { global: shapes.length });
    expect(await shapes.read()).toEqual([1, 2, 3].map(advanced));
  });

  test("parts count structs, and what was read can be written", async () => {
    using shapes = context.createBuffer(Shape, 4);
    shapes.write([advanced(7), advanced(8)], { offset: 2 });
    shapes.write([]);
    expect(await shapes.read({ offset: 3 })).toEqual([advanced(8)]);
    expect(await shapes.read({ length: 0 })).toEqual([]);
    await expect(shapes.read({ offset: 3, length: 2 })).rejects.toThrow(
      "2 elements at offset 3 do not fit a buffer of 4",
    );
  });

  test("a const pointer takes an array of objects, and a value an object", async () => {
    const points = [1, 2].map((flag) => ({ flag, at: [0, 10 * flag, 0] }));
    const out = new Float32Array(2);
    const args = { points, origin: { flag: 0, at: [0, 5, 0] }, axis: [0, 2, 0], out };
    await (await kernel("project")).run(args, { global: 2 });
    expect([...out]).toEqual([11, 32]);
  });

  test("a program gives its structs' layouts by name", async () => {
    const program = await built;
    using other = context.createBuffer(program.structType("Other"), [{ count: 41 }]);
    program.kernel("count").run({ other }, { global: 1 });
    expect(await other.read()).toEqual([{ count: 42 }]);
    expect(program.structType("Point")).toEqual(Point);
    expect(() => program.structType("Pont")).toThrow(/no kernel takes a struct 'Pont'.*Point/);
  });

  test("a union keeps any bits from a read to a write", async () => {
    const signallingNaN = 0x7f800001;
    const random = fc.sample(fc.integer({ min: 0, max: 2 ** 32 - 1 }), { seed: 1, numRuns: 200 });
    const bits = [signallingNaN, 0xffc12345, 0x80000000, ...random];
    using words = context.createBuffer(
      Word,
      bits.map((value) => ({ bits: value })),
    );
    words.write(await words.read());
    expect([...(await words.bytes.as(Uint32Array).read())]).toEqual(bits);
  });

  test.each([
    [[{ ...shape(1), tag: 256 }], "field 'tag' of element 0 of the buffer's contents must be"],
    [[shape(1), { ...shape(1), tga: 1 }], "element 1 of the buffer's contents has no field 'tga'"],
    [[{ tag: 1 }], "lacks its field 'big'"],
    [[{ ...shape(1), low: 4, high: 0 }], "is a union, and takes one field, or several that agree"],
    [[{ ...shape(1), word: {} }], "is a union, and takes one field"],
    [[{ ...shape(1), pair: [1] }], "must have 2 elements, not 1"],
    [[], "a buffer's length must be an integer of at least 1, not 0"],
    [shape(1), "must be an array of objects, or a length"],
  ])("wrong contents are refused: %#", (contents, message) => {
    expect(() => context.createBuffer(Shape, contents)).toThrow(message);
  });

  test("a launch refuses other structs, and objects that it could not write back", async () => {
    const count = await kernel("count");
    const run = (other) => count.run({ other }, { global: 1 });
    await expect(run(context.createBuffer(Word, 1))).rejects.toThrow("has another layout");
    await expect(run([{ count: 1 }])).rejects.toThrow("so it must be a buffer of structs");
    const released = context.createBuffer(Other, 1);
    released.release();
    await expect(run(released)).rejects.toThrow("has been released");
  });
});
