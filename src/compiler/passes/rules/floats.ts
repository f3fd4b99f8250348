/**
 * Rules for floating point. Each gives the same bits for all operands, NaNs apart, because one
 * variant of a kernel may know a constant that another does not.
 */
import { floatConst, floatValue } from "../../ir/constants.js";
import type { Const, PureInst, Value } from "../../ir/ir.js";
import { bitWidth, isFloat, type Type } from "../../ir/types.js";
import type { Rewriter, Rules } from "./rule.js";

function leastNormal(type: Type): number {
  return type === "f32" ? 2 ** -126 : 2 ** -1022;
}

/** Subnormal, or the least normal number, which a flushed result may have been rounded up to. */
function isTiny(constant: Const): boolean {
  if (!isFloat(constant.type)) return false;
  const magnitude = Math.abs(floatValue(constant));
  return magnitude > 0 && magnitude <= leastNormal(constant.type);
}

/** Whether every device would compute `result`, which `evaluate` gave, for these constants. */
export function isPortableResult(inst: PureInst, result: Const, flushSubnormals: boolean): boolean {
  const { op, type } = inst;
  const args = inst.args as Const[];
  if (op === "rsqrt" || op.startsWith("near_")) return false;
  if (op === "fptosi" || op === "fptoui") {
    const whole = Math.trunc(floatValue(args[0]));
    const limit = 2 ** (bitWidth(type) - (op === "fptosi" ? 1 : 0));
    return whole < limit && whole >= (op === "fptosi" ? -limit : 0);
  }
  if (!flushSubnormals || op === "bitcast" || op === "select") return true;
  return !isTiny(result) && !args.some(isTiny);
}

function isExactly(value: Value, number: number): boolean {
  return value.op === "const" && Object.is(floatValue(value), number);
}

function fadd({ type, args: [a, b] }: PureInst, rewriter: Rewriter): Value | undefined {
  if (isExactly(b, -0) && !rewriter.flushSubnormals) return a;
  if (b.op === "fneg") return rewriter.make("fsub", type, [a, b.args[0]]);
  return a.op === "fneg" ? rewriter.make("fsub", type, [b, a.args[0]]) : undefined;
}

function fsub({ type, args: [a, b] }: PureInst, rewriter: Rewriter): Value | undefined {
  if (isExactly(b, 0) && !rewriter.flushSubnormals) return a;
  return b.op === "fneg" ? rewriter.make("fadd", type, [a, b.args[0]]) : undefined;
}

function fmul({ type, args: [a, b] }: PureInst, rewriter: Rewriter): Value | undefined {
  if (rewriter.flushSubnormals) return undefined;
  if (isExactly(b, 1)) return a;
  return isExactly(b, -1) ? rewriter.make("fneg", type, [a]) : undefined;
}

/** The reciprocal of a power of two is exact, so the product rounds as the quotient does. */
function fdiv({ type, args: [a, b] }: PureInst, { make }: Rewriter): Value | undefined {
  if (b.op !== "const") return undefined;
  const fractionBits = type === "f32" ? 23 : 52;
  const divisor = floatValue(b);
  const isPowerOfTwo = BigInt.asUintN(fractionBits, b.bits) === 0n && divisor !== 0;
  if (!isPowerOfTwo || Math.abs(1 / divisor) < leastNormal(type)) return undefined;
  return make("fmul", type, [a, floatConst(type, 1 / divisor)]);
}

function fma({ type, args: [a, b, c] }: PureInst, { make }: Rewriter): Value | undefined {
  if (isExactly(b, 1)) return make("fadd", type, [a, c]);
  if (isExactly(b, -1)) return make("fsub", type, [c, a]);
  return isExactly(c, -0) ? make("fmul", type, [a, b]) : undefined;
}

export const floatRules: Rules = {
  fadd,
  fsub,
  fmul,
  fdiv,
  fma,
  fneg: ({ args: [a] }) => (a.op === "fneg" ? a.args[0] : undefined),
  fabs: ({ type, args: [a] }, { make }) =>
    a.op === "fneg" || a.op === "fabs" ? make("fabs", type, [a.args[0]]) : undefined,
  tohalf: ({ args: [a] }) => (a.op === "fromhalf" ? a.args[0] : undefined),
  fptrunc: ({ args: [a] }, { flushSubnormals }) =>
    a.op === "fpext" && !flushSubnormals ? a.args[0] : undefined,
};
