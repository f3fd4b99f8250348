import { describe, expect, test } from "vitest";
import type { Func } from "../../src/compiler/ir/ir.js";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { verifyFunc, verifyModule } from "../../src/compiler/ir/verify.js";

/** `|` separates lines. */
function func(body: string) {
  const text = `func @f(%c: i1, %x: i32, %p: ptr.constant): void export {|a:|${body}|}`;
  return parseModule(text.replaceAll("|", "\n")).funcs[0];
}

describe("verifyFunc", () => {
  test.each([
    "%0: i32 = add %x, i64 1",
    "%0: i1 = add %c, %c",
    "%0: i32 = fadd %x, %x",
    "%0: i32 = eq %x, %x",
    "%0: i32 = zext %x",
    "%0: f64 = bitcast %x",
    "%0: i32 = select %x, %x, %x",
    "%0: ptr.constant = ptradd %p, %x",
    "%0: i1 = load %p align 1",
    "store %p, %x align 4",
    "%0: i32 = atomic cmpxchg ptr.global 0, %x",
    "%0: i32 = workitem local_id %x",
    "%0: i64 = launch work_dim",
    "call @f %c, %x",
  ])("refuses the types of %s", (line) => {
    expect(() => verifyFunc(func(`${line}|return`))).toThrow("the types do not fit");
  });

  test.each([
    ["return %x", "the types do not fit"],
    ["barrier", "must end with its only terminator"],
    ["return|return", "must end with its only terminator"],
    ["return|b:", "a block is empty"],
    ["jump a", "nothing may jump to the entry block"],
    ["branch %c, b, b|b:|return", "needs 2 different targets"],
    ["%0: i32 = xor nsw %x, %x|return", "'nsw' is misplaced"],
    ["%0: i32 = load %p align 3|return", "power of two"],
    ["jump b|b:|%0: ptr.private = alloca size 4 align 4|return", "must be in the entry block"],
    ["jump b|b:|fence|%0: i32 = phi [a: %x]|return", "phis must come first"],
    ["jump b|b:|%0: i32 = phi [a: %x]|jump b", "one value from each predecessor"],
    ["jump b|b:|%0: i32 = phi [a: %x], [a: %x]|jump b", "one value from each predecessor"],
    ["%0: i32 = clz %0|return", "does not dominate its use: %3: i32 = clz %3"],
    ["branch %c, b, c|b:|%0: i32 = clz %x|jump c|c:|%1: i32 = clz %0|return", "does not dominate"],
    ["jump b|b:|%0: i32 = phi [a: %0], [b: %0]|jump b", "does not dominate"],
  ])("refuses %s", (body, message) => {
    expect(() => verifyFunc(func(body))).toThrow(message);
  });

  test.each<[string, (fn: Func) => unknown]>([
    ["names another block", (fn) => Object.assign(fn.blocks[0].insts[0], { block: fn.blocks[1] })],
    ["an operand is not in this function", (fn) => fn.blocks[0].insts.shift()],
    ["an operand is not in this function", (fn) => fn.params.splice(0)],
    ["a target is not in this function", (fn) => fn.blocks.pop()],
    ["bits outside its type", (fn) => Object.assign(fn.blocks[0].insts[0].args[1], { bits: -1n })],
  ])("finds that %s", (message, damage) => {
    const fn = func("%0: i32 = add %x, i32 1|jump b|b:|%1: i32 = clz %0|return");
    verifyFunc(fn);
    damage(fn);
    expect(() => verifyFunc(fn)).toThrow(message);
  });

  test("excuses unreachable code from dominance", () => {
    expect(() => verifyFunc(func("return|b:|%0: i32 = clz %0|jump b"))).not.toThrow();
  });
});

describe("verifyModule", () => {
  test.each([
    ["func @f(): void export {|a:|call @f|return|}", "'f' is recursive"],
    ["func @f(%x: i32): void export {|a:|return|}|kernel @f", "takes and returns nothing"],
    ['global @g: ptr.constant export size 4 align 4 data "00"', "does not match its declaration"],
    ['global @g: ptr.constant export size 1 align 1 data "00" [0: @g + 0]', "outside its data"],
  ])("refuses %s", (text, message) => {
    expect(() => verifyModule(parseModule(text.replaceAll("|", "\n")))).toThrow(message);
  });

  test("refuses a callee that is not listed", () => {
    const module = parseModule(
      "func @g(): void import\nfunc @f(): void export {\na:\ncall @g\nreturn\n}",
    );
    module.funcs.shift();
    expect(() => verifyModule(module)).toThrow("'g' is used but is not in the module");
  });
});
