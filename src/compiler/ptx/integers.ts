/** Integer operations in PTX, with the meanings that `ir/ops.ts` gives them. */
import { fullRange, shiftCount } from "../analysis/ranges.js";
import type { PureInst, Value } from "../ir/ir.js";
import type { intBinaryOps, intCompareOps, intUnaryOps } from "../ir/ops.js";
import { bitWidth } from "../ir/types.js";
import { moveType, type Operand, type PtxText, registerBits, type Sign } from "./text.js";

/** Emits an operation, and gives the register of its result. */
export type Lowering = (text: PtxText, inst: PureInst) => string;

type IntegerOp = (typeof intBinaryOps | typeof intUnaryOps | typeof intCompareOps)[number];

/** The low bits of the result depend only on the low bits of the operands. */
function wrapping(name: string): Lowering {
  return (text, { type, args }) =>
    text.compute(type, `${name}.s${registerBits(type)}`, ...args.map((arg) => text.operand(arg)));
}

const bitwise: Lowering = (text, { op, type, args }) =>
  text.compute(type, `${op}.${moveType(type)}`, ...args.map((arg) => text.operand(arg)));

function onWholeValues(name: string, sign: Sign): Lowering {
  return (text, { type, args }) => {
    const operands = args.map((arg) => text.extended(arg, sign));
    return text.compute(type, `${name}.${sign}${registerBits(args[0].type)}`, ...operands);
  };
}

function multiplyHigh(sign: Sign): Lowering {
  return (text, inst) => {
    const width = bitWidth(inst.type);
    if (width >= 32) return onWholeValues("mul.hi", sign)(text, inst);
    return text.compute("i32", "shr.u32", onWholeValues("mul.lo", sign)(text, inst), width);
  };
}

function divide(name: string, sign: Sign): Lowering {
  return (text, { type, args }) => {
    const bits = registerBits(type);
    const [a, b] = args.map((arg) => text.extended(arg, sign));
    let isUnsafe = text.compute("i1", `setp.eq.s${bits}`, b, 0);
    if (sign === "s") {
      const isLeast = text.compute("i1", `setp.eq.s${bits}`, a, fullRange(type).low);
      const overflows = text.compute("i1", `setp.eq.and.s${bits}`, b, -1, isLeast);
      isUnsafe = text.compute("i1", "or.pred", isUnsafe, overflows);
    }
    const divisor = text.compute(type, `selp.b${bits}`, 1, b, isUnsafe);
    return text.compute(type, `${name}.${sign}${bits}`, a, divisor);
  };
}

/** PTX clamps a count, where the IR takes it modulo the width. */
function countOf(text: PtxText, inst: PureInst): Operand {
  const known = shiftCount(inst);
  if (known !== undefined) return known;
  const count = text.register(inst.args[1]);
  const low = inst.type === "i64" ? text.compute("i32", "cvt.u32.u64", count) : count;
  return text.compute("i32", "and.b32", low, bitWidth(inst.type) - 1);
}

/** An extended index times a constant, which the assembler joins with the addition of a base. */
function wideProduct(text: PtxText, index: Value, factor: bigint): string | undefined {
  if (index.op !== "sext" && index.op !== "zext") return undefined;
  if (index.type !== "i64" || factor >= 2n ** 31n) return undefined;
  const sign = index.op === "sext" ? "s" : "u";
  return text.compute("i64", `mul.wide.${sign}32`, text.extended(index.args[0], sign), factor);
}

const multiply: Lowering = (text, inst) => {
  const [a, b] = inst.args;
  return (b.op === "const" && wideProduct(text, a, b.bits)) || wrapping("mul.lo")(text, inst);
};

const shiftLeft: Lowering = (text, inst) => {
  const { type, args } = inst;
  const count = countOf(text, inst);
  const product = typeof count === "bigint" && wideProduct(text, args[0], 1n << count);
  return product || text.compute(type, `shl.b${registerBits(type)}`, text.operand(args[0]), count);
};

function shiftRight(sign: Sign): Lowering {
  return (text, inst) => {
    const { type, args } = inst;
    const value = text.extended(args[0], sign);
    return text.compute(type, `shr.${sign}${registerBits(type)}`, value, countOf(text, inst));
  };
}

const rotate: Lowering = (text, inst) => {
  const { type, args } = inst;
  const bits = registerBits(type);
  const value = text.extended(args[0], "u");
  const count = countOf(text, inst);
  if (type === "i32") return text.compute(type, "shf.l.wrap.b32", value, value, count);
  const rest = text.compute("i32", "sub.s32", bitWidth(type), count);
  const high = text.compute(type, `shl.b${bits}`, value, count);
  const low = text.compute(type, `shr.u${bits}`, value, rest);
  return text.compute(type, `or.b${bits}`, high, low);
};

/** Counts come in 32 bits, whatever was counted. */
function countBits(text: PtxText, name: string, { type }: Value, source: string): string {
  const count = text.compute("i32", `${name}.b${registerBits(type)}`, source);
  return type === "i64" ? text.compute(type, "cvt.u64.u32", count) : count;
}

const leadingZeros: Lowering = (text, { type, args: [a] }) => {
  const count = countBits(text, "clz", a, text.extended(a, "u"));
  const excess = registerBits(type) - bitWidth(type);
  return excess > 0 ? text.compute(type, "sub.s32", count, excess) : count;
};

const trailingZeros: Lowering = (text, { type, args: [a] }) => {
  const width = bitWidth(type);
  const value = text.operand(a);
  const stopped = width < 32 ? text.compute(type, "or.b32", value, 1 << width) : value;
  return countBits(text, "clz", a, text.compute(type, `brev.b${registerBits(type)}`, stopped));
};

export const integerLowerings: Record<IntegerOp, Lowering> = {
  add: wrapping("add"),
  sub: wrapping("sub"),
  mul: multiply,
  smulhi: multiplyHigh("s"),
  umulhi: multiplyHigh("u"),
  sdiv: divide("div", "s"),
  udiv: divide("div", "u"),
  srem: divide("rem", "s"),
  urem: divide("rem", "u"),
  and: bitwise,
  or: bitwise,
  xor: bitwise,
  shl: shiftLeft,
  lshr: shiftRight("u"),
  ashr: shiftRight("s"),
  rotl: rotate,
  smin: onWholeValues("min", "s"),
  smax: onWholeValues("max", "s"),
  umin: onWholeValues("min", "u"),
  umax: onWholeValues("max", "u"),
  clz: leadingZeros,
  ctz: trailingZeros,
  popcount: (text, { args: [a] }) => countBits(text, "popc", a, text.extended(a, "u")),
  eq: onWholeValues("setp.eq", "u"),
  ne: onWholeValues("setp.ne", "u"),
  slt: onWholeValues("setp.lt", "s"),
  sle: onWholeValues("setp.le", "s"),
  ult: onWholeValues("setp.lt", "u"),
  ule: onWholeValues("setp.le", "u"),
};
