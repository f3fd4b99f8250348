import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { floatConst, floatValue } from "../../src/compiler/ir/constants.js";
import { evaluate } from "../../src/compiler/ir/evaluate.js";
import type { Const, PureInst } from "../../src/compiler/ir/ir.js";
import { pureOps } from "../../src/compiler/ir/ops.js";
import { parseModule } from "../../src/compiler/ir/parse.js";

const cases: [instruction: string, result: string][] = [
  ["add i8 127, i8 1", "i8 -128"],
  ["sub i64 0, i64 1", "i64 -1"],
  ["mul i16 256, i16 257", "i16 256"],
  ["smulhi i32 -2, i32 3", "i32 -1"],
  ["umulhi i64 -1, i64 -1", "i64 -2"],
  ["sdiv i32 -7, i32 2", "i32 -3"],
  ["sdiv i32 -7, i32 0", "i32 -7"],
  ["sdiv i8 -128, i8 -1", "i8 -128"],
  ["udiv i8 -1, i8 2", "i8 127"],
  ["udiv i8 9, i8 0", "i8 9"],
  ["srem i32 -7, i32 2", "i32 -1"],
  ["srem i8 -128, i8 -1", "i8 0"],
  ["urem i8 -1, i8 7", "i8 3"],
  ["urem i8 9, i8 0", "i8 0"],
  ["and i8 12, i8 10", "i8 8"],
  ["or i8 12, i8 10", "i8 14"],
  ["xor i1 1, i1 1", "i1 0"],
  ["shl i32 1, i32 33", "i32 2"],
  ["lshr i8 -128, i8 -1", "i8 1"],
  ["ashr i8 -128, i8 -1", "i8 -1"],
  ["rotl i8 0x81, i8 9", "i8 3"],
  ["rotl i8 0x81, i8 0", "i8 0x81"],
  ["smin i8 -1, i8 1", "i8 -1"],
  ["smax i8 -1, i8 1", "i8 1"],
  ["umin i8 -1, i8 1", "i8 1"],
  ["umax i8 -1, i8 1", "i8 -1"],
  ["clz i16 0", "i16 16"],
  ["clz i64 5", "i64 61"],
  ["ctz i32 0", "i32 32"],
  ["ctz i32 24", "i32 3"],
  ["popcount i64 -2", "i64 63"],
  ["fadd f32 16777216, f32 1", "f32 16777216"],
  ["fsub f64 1, f64 1", "f64 0"],
  ["fmul f32 1e-45, f32 -0.5", "f32 -0"],
  ["fdiv f32 1, f32 -0", "f32 -Infinity"],
  ["fneg f32 0x7f800001", "f32 0xff800001"],
  ["fabs f64 -0", "f64 0"],
  ["sqrt f32 2", "f32 1.4142135"],
  ["rsqrt f32 4", "f32 0.5"],
  ["near_exp2 f32 3", "f32 8"],
  ["near_log2 f32 8", "f32 3"],
  ["near_recip f32 4", "f32 0.25"],
  ["near_sqrt f32 4", "f32 2"],
  ["near_sin f32 0", "f32 0"],
  ["near_cos f32 0", "f32 1"],
  ["floor f64 -0.5", "f64 -1"],
  ["ceil f64 -0.5", "f64 -0"],
  ["ftrunc f32 -1.9", "f32 -1"],
  ["rint f32 2.5", "f32 2"],
  ["rint f32 -1.5", "f32 -2"],
  ["rint f32 -0.5", "f32 -0"],
  ["rint f64 0.5", "f64 0"],
  ["rint f64 0.49999999999999994", "f64 0"],
  // 4097^2 lies halfway between two floats, and a double cannot hold what breaks the tie.
  ["fma f32 4097, f32 4097, f32 1e-20", "f32 16785410"],
  ["fma f32 4097, f32 4097, f32 0", "f32 16785408"],
  ["fma f64 1e308, f64 2, f64 -1e308", "f64 1e308"],
  ["fma f64 1e308, f64 2, f64 -Infinity", "f64 -Infinity"],
  ["fma f64 1e308, f64 2, f64 1", "f64 Infinity"],
  ["fma f64 5e-324, f64 0.5, f64 5e-324", "f64 1e-323"],
  ["fma f64 5e-324, f64 -0.25, f64 0", "f64 -0"],
  ["fma f64 -0, f64 1, f64 -0", "f64 -0"],
  ["mad f64 -2, f64 3, f64 6", "f64 0"],
  ["eq ptr.global 8, ptr.global 8", "i1 1"],
  ["ne i8 1, i8 1", "i1 0"],
  ["slt i8 -1, i8 0", "i1 1"],
  ["sle i8 1, i8 -1", "i1 0"],
  ["ult i8 -1, i8 0", "i1 0"],
  ["ule i8 3, i8 3", "i1 1"],
  ["feq f32 0, f32 -0", "i1 1"],
  ["fne f32 0x7fc00000, f32 0x7fc00000", "i1 1"],
  ["flt f32 -1, f32 1", "i1 1"],
  ["fle f32 0x7fc00000, f32 1", "i1 0"],
  ["trunc i32 258", "i8 2"],
  ["zext i8 -1", "i32 255"],
  ["sext i1 1", "i32 -1"],
  ["fptosi f32 -2.9", "i32 -2"],
  ["fptosi f32 Infinity", "i8 127"],
  ["fptoui f64 1e19", "i64 10000000000000000000"],
  ["fptoui f32 0x7fc00000", "i32 0"],
  ["sitofp i8 -3", "f64 -3"],
  // Rounding to a double first would lose the last bit, and then the tie would go down.
  ["uitofp i64 0x8000008000000001", "f32 0x5f000001"],
  ["fpext f32 0.1", "f64 0.10000000149011612"],
  ["fptrunc f64 1e39", "f32 Infinity"],
  ["fromhalf i16 0xc100", "f32 -2.5"],
  // Halfway between 2048 and 2050, so it goes to the even one.
  ["tohalf f32 2049", "i16 0x6800"],
  ["bitcast f32 1", "i32 0x3f800000"],
  ["select i1 0, i8 1, i8 2", "i8 2"],
  ["ptradd ptr.local 16, i64 -4", "ptr.local 12"],
  ["spacecast ptr.local 16", "ptr.generic 0x100000000000010"],
  ["spacecast ptr.private 0", "ptr.generic 0"],
  ["spacecast ptr.generic 0x200000000000010", "ptr.private 16"],
  ["spacecast ptr.generic 0x200000000000010", "ptr.global 0"],
];

describe("evaluate", () => {
  test.each(cases)("%s is %s", (instruction, result) => {
    const type = result.split(" ")[0];
    const { funcs } = parseModule(
      `func @f(): ${type} export {\nb0:\n%0: ${type} = ${instruction}\nreturn ${result}\n}`,
    );
    const [inst, expected] = funcs[0].blocks[0].insts as [PureInst, PureInst];
    expect(evaluate(inst.op, inst.type, inst.args as Const[])).toEqual(expected.args[0]);
  });

  test("the cases cover every operation", () => {
    expect(new Set(cases.map(([text]) => text.split(" ")[0]))).toEqual(new Set(pureOps));
  });

  test("fma agrees with a lone product and a lone sum", () => {
    const fma = (...operands: number[]) =>
      floatValue(
        evaluate(
          "fma",
          "f64",
          operands.map((operand) => floatConst("f64", operand)),
        ),
      );
    fc.assert(
      fc.property(fc.double(), fc.double(), (a, b) => {
        expect(fma(a, 1, b)).toBe(a + b);
        expect(fma(a, b, -0)).toBe(a * b);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
