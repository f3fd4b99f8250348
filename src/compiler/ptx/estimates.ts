/**
 * Bodies for the `native_` functions, which `-cl-fast-relaxed-math` uses too, made of the
 * hardware's estimates. Those are within the specification's bounds for that option.
 */
import { Builder } from "../ir/builder.js";
import { floatConst } from "../ir/constants.js";
import type { Block, Func, Value } from "../ir/ir.js";
import type { EstimateOp } from "../ir/ops.js";

type Formula = (builder: Builder, ...operands: Value[]) => Value;

function estimate(op: EstimateOp): Formula {
  return (builder, x) => builder.pure(op, "f32", [x]);
}

function scaled(builder: Builder, x: Value, factor: number): Value {
  return builder.binary("fmul", x, floatConst("f32", factor));
}

const [exp2, log2, recip] = [estimate("near_exp2"), estimate("near_log2"), estimate("near_recip")];

const formulas: Record<string, Formula> = {
  exp2,
  log2,
  recip,
  sqrt: estimate("near_sqrt"),
  sin: estimate("near_sin"),
  cos: estimate("near_cos"),
  exp: (builder, x) => exp2(builder, scaled(builder, x, Math.LOG2E)),
  log: (builder, x) => scaled(builder, log2(builder, x), Math.LN2),
  log10: (builder, x) => scaled(builder, log2(builder, x), Math.log10(2)),
  divide: (builder, x, y) => builder.binary("fmul", x, recip(builder, y)),
};

const NATIVE_FUNCTION = /^__native_([a-z0-9]+)__float\.builtin$/;

/** Nothing for any other function. The library builds `exp10` and the powers on these. */
export function estimateInPlaceOf(callee: Func): Func | undefined {
  const name = NATIVE_FUNCTION.exec(callee.name)?.[1];
  if (name === undefined || !Object.hasOwn(formulas, name)) return undefined;
  const entry: Block = { insts: [] };
  const fn = { ...callee, blocks: [entry] };
  const builder = new Builder(fn, entry);
  builder.return(formulas[name](builder, ...fn.params));
  return fn;
}
