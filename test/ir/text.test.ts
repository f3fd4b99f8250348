import { describe, expect, test } from "vitest";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { printFunc, printModule } from "../../src/compiler/ir/print.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";

const everyForm = `flush_subnormals

global @table: ptr.constant internal size 8 align 8 data "00000000000000ff" [0: @"odd; name" + -4]
global @"odd; name": ptr.global import size 4 align 4
global @tile: ptr.local internal size 64 align 16

func @later(%0: f64, %1: i1): f64 import

func @entry(): void export {
b0:
  %0: ptr.private = alloca size 16 align 8
  %1: ptr.constant = launch arguments
  %2: i64 = workitem global_id i32 0
  %3: f32 = load %1 align 4 volatile
  %4: f32 = mad %3, f32 0.1, f32 -0
  %5: f32 = fma f32 0x7fc00001, f32 -Infinity, f32 1e-45
  jump b1
b1:
  %6: i32 = phi [b0: i32 undef], [b1: %7]
  %7: i32 = add nsw %6, i32 -1
  %8: i32 = atomic cmpxchg @tile, %6, %7
  %9: f64 = call @later f64 1e+300, i1 1
  store %0, %9 align 8
  barrier
  fence
  %10: i1 = slt %7, %8
  branch %10, b1, b2 unroll Infinity
b2:
  return
}

kernel @entry {"name":"k","args":[],"argumentBytes":4,"attributes":"a \\"b; c\\""}
`;

describe("the text form", () => {
  test("reads back as it was printed", () => {
    const module = parseModule(everyForm);
    verifyModule(module);
    expect(printModule(module)).toBe(everyForm);
  });

  test("renumbers values and blocks, and drops comments", () => {
    const { funcs } = parseModule(`
      func @f(%x: i32): i32 export { ; doubles
      start:
        %twice: i32 = shl %x, i32 0x1
        return %twice
      }`);
    expect(printFunc(funcs[0])).toBe(
      "func @f(%0: i32): i32 export {\nb0:\n  %1: i32 = shl %0, i32 1\n  return %1\n}\n",
    );
  });

  test("tells apart internal symbols of one name", () => {
    const module = parseModule(`
      global @a: ptr.local internal size 4 align 4
      global @b: ptr.global import size 4 align 4`);
    module.globals[0].name = "b";
    expect(parseModule(printModule(module)).globals.map(({ name }) => name)).toEqual(["b.1", "b"]);
  });

  test.each([
    ["%0: i32 = add %9, i32 1", "IR line 3: '%9' is not defined"],
    ["%0: i33 = add i32 1, i32 1", "IR line 3: 'i33' is not a type"],
    ["%0: i32 = plus i32 1, i32 1", "IR line 3: unknown operation 'plus'"],
    ["%0: i32 = clz i32 1.5", "IR line 3: '1.5' is not an integer"],
    ["barrier now", "IR line 3: unexpected 'now'"],
    ["b0:", "IR line 3: 'b0' is defined twice"],
  ])("refuses %s", (line, message) => {
    expect(() => parseModule(`func @f(): void export {\nb0:\n${line}\n}`)).toThrow(message);
  });
});
