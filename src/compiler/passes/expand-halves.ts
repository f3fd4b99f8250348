/**
 * Turns `fromhalf` and `tohalf` into integer and float arithmetic, for a target that has no
 * instruction for them. Nothing branches, and no result depends on whether subnormals are flushed.
 *
 * Needs:  to run after folding, which cancels conversions that undo each other.
 * Leaves: neither operation.
 */
import { Builder } from "../ir/builder.js";
import { floatConst, intConst } from "../ir/constants.js";
import { HALF_INFINITY, HALF_NAN, HALF_SIGN } from "../ir/half.js";
import { type Func, type Inst, replaceValues, type Value } from "../ir/ir.js";
import type { BinaryOp } from "../ir/ops.js";

/** How many more bits a float's fraction has. */
const EXTRA_BITS = 13;
/** Between the exponent fields of one number in both formats, and of their infinities. */
const REBIAS = (127 - 15) << 23;
const INFINITY_REBIAS = (255 - 31) << 23;
const LEAST_NORMAL_HALF = 0x400;
const FLOAT_INFINITY = 0x7f80_0000;

/** Its last place is the least subnormal half, so adding it rounds to a count of those. */
const SUBNORMAL_ROUNDER = floatConst("f32", 0.5);

/** Arithmetic on `i32`, where a number stands for its constant. */
class Words {
  constructor(readonly builder: Builder) {}

  op(op: BinaryOp, a: Value, b: Value | number): Value {
    return this.builder.binary(op, a, word(b));
  }

  /** `a < limit ? below : otherwise`. */
  choose(a: Value, limit: number, below: Value | number, otherwise: Value | number): Value {
    const { builder } = this;
    return builder.select(builder.compare("slt", a, word(limit)), word(below), word(otherwise));
  }

  bitsOf(float: Value): Value {
    return this.builder.cast("bitcast", float, "i32");
  }
}

function word(value: Value | number): Value {
  return typeof value === "number" ? intConst("i32", value) : value;
}

function fromHalf(w: Words, half: Value): Value {
  const { builder } = w;
  const bits = builder.cast("zext", half, "i32");
  const magnitude = w.op("and", bits, HALF_SIGN - 1);
  const rebias = w.choose(magnitude, HALF_INFINITY, REBIAS, INFINITY_REBIAS);
  const normal = w.op("add", w.op("shl", magnitude, EXTRA_BITS), rebias);
  const count = builder.cast("sitofp", magnitude, "f32");
  const subnormal = w.bitsOf(builder.binary("fmul", count, floatConst("f32", 2 ** -24)));
  const unsigned = w.choose(magnitude, LEAST_NORMAL_HALF, subnormal, normal);
  const sign = w.op("shl", w.op("and", bits, HALF_SIGN), 16);
  return builder.cast("bitcast", w.op("or", unsigned, sign), "f32");
}

function toHalf(w: Words, float: Value): Value {
  const { builder } = w;
  const absolute = builder.unary("fabs", float);
  const magnitude = w.bitsOf(absolute);
  const isOdd = w.op("and", w.op("lshr", magnitude, EXTRA_BITS), 1);
  const justUnderTie = (1 << (EXTRA_BITS - 1)) - 1;
  const raised = w.op("add", w.op("add", magnitude, justUnderTie - REBIAS), isOdd);
  const normal = w.op("smin", w.op("lshr", raised, EXTRA_BITS), HALF_INFINITY);
  const rounded = w.bitsOf(builder.binary("fadd", absolute, SUBNORMAL_ROUNDER));
  const subnormal = w.op("sub", rounded, Number(SUBNORMAL_ROUNDER.bits));
  const number = w.choose(magnitude, (LEAST_NORMAL_HALF << EXTRA_BITS) + REBIAS, subnormal, normal);
  const unsigned = w.choose(magnitude, FLOAT_INFINITY + 1, number, HALF_NAN);
  const sign = w.op("and", w.op("lshr", w.bitsOf(float), 16), HALF_SIGN);
  return builder.cast("trunc", w.op("or", unsigned, sign), "i16");
}

function convertsHalf({ op }: Inst): boolean {
  return op === "fromhalf" || op === "tohalf";
}

export function expandHalves(fn: Func): boolean {
  const replacements = new Map<Value, Value>();
  for (const block of fn.blocks.filter(({ insts }) => insts.some(convertsHalf))) {
    const words = new Words(new Builder(fn, block));
    for (const inst of block.insts.splice(0)) {
      if (convertsHalf(inst)) {
        words.builder.position = inst.position;
        replacements.set(inst, (inst.op === "tohalf" ? toHalf : fromHalf)(words, inst.args[0]));
      } else {
        block.insts.push(inst);
      }
    }
  }
  replaceValues(fn, replacements);
  return replacements.size > 0;
}
