/**
 * The IR's pure operations in PTX. Floating-point ones name their rounding, which also forbids the
 * assembler to contract them.
 */
import { fullRange, possibleBits, type Range } from "../analysis/ranges.js";
import { floatConst } from "../ir/constants.js";
import type { PureInst, Value } from "../ir/ir.js";
import type { PureOp } from "../ir/ops.js";
import { bitWidth } from "../ir/types.js";
import { integerLowerings, type Lowering } from "./integers.js";
import { moveType, type PtxText, registerBits, type Sign } from "./text.js";

/** Only single precision can flush. */
function flushSuffix(text: PtxText, { type, args }: PureInst): string {
  return text.flushSubnormals && (type === "f32" || args[0].type === "f32") ? ".ftz" : "";
}

/** `neg` and `abs` are free on an operand of arithmetic, where it is no matter what a NaN becomes. */
function floatOperand(text: PtxText, value: Value): string {
  if (value.op !== "fneg" && value.op !== "fabs") return text.operand(value);
  const { op, type, args } = value;
  return text.compute(type, `${op === "fneg" ? "neg" : "abs"}.${type}`, text.operand(args[0]));
}

function floating(name: string): Lowering {
  return (text, inst) => {
    const instruction = `${name}${flushSuffix(text, inst)}.${inst.args[0].type}`;
    return text.compute(inst.type, instruction, ...inst.args.map((arg) => floatOperand(text, arg)));
  };
}

/** Without `.ftz` the assembler would add code that scales subnormals. */
function estimate(name: string): Lowering {
  return (text, { type, args: [a] }) =>
    text.compute(type, `${name}.approx.ftz.f32`, floatOperand(text, a));
}

/** Keeps the other bits, of a NaN too. */
function changeSign(name: string, mask: keyof Range): Lowering {
  return (text, { type, args: [a] }) =>
    text.compute(type, `${name}.b${bitWidth(type)}`, text.register(a), fullRange(type)[mask]);
}

/** From floating point to floating point, or to an integer of the given sign. */
function convertFloat(rounding: string, sign?: Sign): Lowering {
  return (text, inst) => {
    const { type, args } = inst;
    const target = sign ? `${sign}${registerBits(type)}` : type;
    const instruction = `cvt${rounding}${flushSuffix(text, inst)}.${target}.${args[0].type}`;
    return text.compute(type, instruction, text.register(args[0]));
  };
}

/** The last place of this number is 1, so a small integer can be added to its bits. */
const INTEGER_CARRIER = floatConst("f32", 1.5 * 2 ** 23);

/** Converting 8 or 16 bits runs at an eighth of an addition's rate, and held up `convolve`. */
function integerToFloat(sign: Sign): Lowering {
  return (text, { type, args: [a] }) => {
    const source = text.extended(a, sign);
    if (type === "f64" || a.type === "i64" || possibleBits(a) > 0xffffn) {
      return text.compute(type, `cvt.rn.${type}.${sign}${registerBits(a.type)}`, source);
    }
    const carried = text.compute(type, "add.s32", source, INTEGER_CARRIER.bits);
    return text.compute(type, "sub.rn.f32", carried, text.operand(INTEGER_CARRIER));
  };
}

function extend(sign: Sign): Lowering {
  return (text, { type, args: [a] }) => {
    const word = text.extended(a, sign);
    return text.compute(type, type === "i64" ? `cvt.${sign}64.${sign}32` : "mov.b32", word);
  };
}

/** A half passes through a 16-bit register, so that the assembler takes no word for one. */
function throughHalf(into: string, outOf: string): Lowering {
  return (text, { type, args: [a] }) => {
    const half = text.newRegisterIn("b16");
    text.emit(into, half, text.register(a));
    return text.compute(type, outOf, half);
  };
}

const truncate: Lowering = (text, { type, args: [a] }) => {
  const source = text.register(a);
  const word = bitWidth(a.type) === 64 ? text.compute("i32", "cvt.u32.u64", source) : source;
  if (type !== "i1") return word;
  return text.compute(type, "setp.ne.b32", text.compute("i32", "and.b32", word, 1), 0);
};

/**
 * The assembler types a register by the instruction that wrote it, and a narrow store of one that
 * it takes for a float converts the value. The move gives the bits an untyped register.
 */
const reinterpret: Lowering = (text, { type, args: [a] }) =>
  text.compute(type, `mov.b${bitWidth(type)}`, text.register(a));

const select: Lowering = (text, { type, args }) => {
  const [condition, ifTrue, ifFalse] = args.map((arg) => text.operand(arg));
  if (type !== "i1") {
    return text.compute(type, `selp.${moveType(type)}`, ifTrue, ifFalse, condition);
  }
  const first = text.compute(type, "and.pred", condition, ifTrue);
  const second = text.compute(type, "and.pred", text.compute(type, "not.pred", condition), ifFalse);
  return text.compute(type, "or.pred", first, second);
};

const lowerings: Record<PureOp, Lowering> = {
  ...integerLowerings,
  fadd: floating("add.rn"),
  fsub: floating("sub.rn"),
  fmul: floating("mul.rn"),
  fdiv: floating("div.rn"),
  sqrt: floating("sqrt.rn"),
  rsqrt: floating("rsqrt.approx"),
  near_exp2: estimate("ex2"),
  near_log2: estimate("lg2"),
  near_recip: estimate("rcp"),
  near_sqrt: floating("sqrt.approx"),
  near_sin: estimate("sin"),
  near_cos: estimate("cos"),
  fma: floating("fma.rn"),
  mad: floating("fma.rn"),
  fneg: changeSign("xor", "low"),
  fabs: changeSign("and", "high"),
  floor: convertFloat(".rmi"),
  ceil: convertFloat(".rpi"),
  ftrunc: convertFloat(".rzi"),
  rint: convertFloat(".rni"),
  feq: floating("setp.eq"),
  fne: floating("setp.neu"),
  flt: floating("setp.lt"),
  fle: floating("setp.le"),
  trunc: truncate,
  zext: extend("u"),
  sext: extend("s"),
  fptosi: convertFloat(".rzi", "s"),
  fptoui: convertFloat(".rzi", "u"),
  sitofp: integerToFloat("s"),
  uitofp: integerToFloat("u"),
  fpext: convertFloat(""),
  fptrunc: convertFloat(".rn"),
  fromhalf: throughHalf("cvt.u16.u32", "cvt.f32.f16"),
  tohalf: throughHalf("cvt.rn.f16.f32", "cvt.u32.u16"),
  bitcast: reinterpret,
  spacecast: () => {
    throw new Error("a generic pointer reached the back end");
  },
  select,
  ptradd: integerLowerings.add,
};

/** Gives the register of the result. */
export function writePure(text: PtxText, inst: PureInst): string {
  return lowerings[inst.op](text, inst);
}
