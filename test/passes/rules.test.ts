/** Random expressions must have the same value after folding as before. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { Builder } from "../../src/compiler/ir/builder.js";
import { floatConst, floatValue, intConst } from "../../src/compiler/ir/constants.js";
import { evaluate } from "../../src/compiler/ir/evaluate.js";
import { type Const, type Func, isPure, type Value } from "../../src/compiler/ir/ir.js";
import {
  floatBinaryOps,
  floatCompareOps,
  floatUnaryOps,
  intBinaryOps,
  intCompareOps,
} from "../../src/compiler/ir/ops.js";
import { printFunc } from "../../src/compiler/ir/print.js";
import { bitWidth, isFloat, type Type } from "../../src/compiler/ir/types.js";
import { verifyFunc } from "../../src/compiler/ir/verify.js";
import { simplify } from "../../src/compiler/passes/simplify.js";
import { Random } from "../generated/random.js";

const intTypes: Type[] = ["i8", "i16", "i32", "i64"];
const types: Type[] = ["i1", ...intTypes, "f32", "f64"];
const floats = [0, -0, 1, -1, 2, -0.25, 3, 2 ** 127, 2 ** -126, 2 ** -140, 1 / 0, Number.NaN, 0.1];

function constant(random: Random, type: Type): Const {
  if (isFloat(type)) return floatConst(type, random.pick(floats));
  const power = 1n << BigInt(random.pick([0, 1, 3, 4, 7, 8, 15, 16, 31, 32, 63]));
  const width = BigInt(bitWidth(type));
  return intConst(
    type,
    random.pick([0n, power, power - 1n, -power, width - power, random.bits(64)]),
  );
}

/** Few operations and few inputs to a function, so that the patterns of the rules come up. */
function randomFunc(random: Random): Func {
  const params = [...types, ...types].map((type) => ({ op: "param" as const, type }));
  const result = random.pick(types);
  const fn: Func = { name: "f", linkage: "export", params, result, blocks: [{ insts: [] }] };
  const builder = new Builder(fn, fn.blocks[0]);
  const intOps = [0, 1, 2].map(() => random.pick(intBinaryOps));
  const made: Value[] = [...params];

  function operation(type: Type, operand: (type: Type) => Value): Value {
    const other = random.pick(intTypes);
    if (random.chance(0.15)) return builder.select(operand("i1"), operand(type), operand(type));
    if (type === "i1") {
      return random.choose(
        () => builder.compare(random.pick(intCompareOps), operand(other), operand(other)),
        () => builder.compare(random.pick(floatCompareOps), operand("f32"), operand("f32")),
        () => builder.binary(random.pick(["and", "or", "xor"]), operand(type), operand(type)),
      );
    }
    if (isFloat(type)) {
      const [cast, from] =
        type === "f32" ? (["fptrunc", "f64"] as const) : (["fpext", "f32"] as const);
      return random.choose(
        () => builder.binary(random.pick(floatBinaryOps), operand(type), operand(type)),
        () => builder.unary(random.pick(floatUnaryOps.slice(0, 2)), operand(type)),
        () => builder.ternary("fma", operand(type), operand(type), operand(type)),
        () => builder.cast(cast, operand(from), type),
      );
    }
    if (other === type || random.chance(0.5)) {
      return builder.binary(random.pick(intOps), operand(type), operand(type));
    }
    if (bitWidth(other) > bitWidth(type)) return builder.cast("trunc", operand(other), type);
    const source = operand(random.chance(0.2) ? "i1" : other);
    return builder.cast(random.pick(["zext", "sext"]), source, type);
  }

  function expression(type: Type, depth: number): Value {
    if (depth > 0 && random.chance(0.25)) return constant(random, type);
    if (depth === 5 || (depth > 1 && random.chance(0.2))) {
      return random.pick(made.filter((value) => value.type === type).slice(-3));
    }
    made.push(operation(type, (operandType) => expression(operandType, depth + 1)));
    return made[made.length - 1];
  }

  builder.return(expression(result, 0));
  return fn;
}

function run(fn: Func, inputs: Const[]) {
  const values = new Map<Value, Const>(fn.params.map((param, i) => [param, inputs[i]]));
  let result = inputs[0];
  for (const inst of fn.blocks[0].insts) {
    const args = inst.args.map((arg) => values.get(arg) ?? (arg as Const));
    if (isPure(inst)) values.set(inst, evaluate(inst.op, inst.type, args));
    else result = args[0];
  }
  return isFloat(result.type) ? floatValue(result) : result.bits;
}

test("folding keeps the value of an expression", () => {
  const keepsValue = fc.property(fc.nat(), (seed) => {
    const random = new Random(seed);
    const fn = randomFunc(random);
    const source = printFunc(fn);
    const samples = Array.from({ length: 6 }, () =>
      fn.params.map(({ type }) => constant(random, type)),
    );
    const before = samples.map((inputs) => run(fn, inputs));
    simplify(fn, { flushSubnormals: false });
    verifyFunc(fn);
    const after = samples.map((inputs) => run(fn, inputs));
    expect(after, `${source}\nbecame\n${printFunc(fn)}`).toEqual(before);
  });
  fc.assert(keepsValue, {
    seed: 1,
    numRuns: Number(process.env.WEFTCL_TEST_RUNS ?? 5_000),
    endOnFailure: true,
  });
});
