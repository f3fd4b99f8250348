/** Rules for integer arithmetic. None relies on `nsw`, and each keeps it only where it holds. */
import { allBits, fullRange, possibleBits, shiftCount } from "../../analysis/ranges.js";
import { intConst, signedValue } from "../../ir/constants.js";
import { type Const, isPure, type PureInst, sameValue, type Value } from "../../ir/ir.js";
import type { PureOp } from "../../ir/ops.js";
import { bitWidth, type Type } from "../../ir/types.js";
import { invertCompare } from "./conditions.js";
import { exactLog2, hasBits, isExtension, negated, type Rewriter, type Rules } from "./rule.js";

function fits(type: Type, value: bigint): boolean {
  const { low, high } = fullRange(type);
  return value >= low && value <= high;
}

function isNonNegative(value: Value): boolean {
  return possibleBits(value) <= fullRange(value.type).high;
}

/** `(x op c) op d` is `x op (c op d)`, for an associative operation. */
function mergeConstants(inst: PureInst, { make }: Rewriter): Value | undefined {
  const [inner, d] = inst.args;
  if (d.op !== "const" || !isPure(inner) || inner.op !== inst.op) return undefined;
  const [x, c] = inner.args;
  if (c.op !== "const") return undefined;
  const [left, right] = [signedValue(c), signedValue(d)];
  const exact = inst.op === "add" ? left + right : left * right;
  const nsw = inst.nsw && inner.nsw && fits(inst.type, exact);
  return make(inst.op, inst.type, [x, make(inst.op, inst.type, [c, d])], nsw);
}

function add(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const [a, b] = inst.args;
  if (hasBits(b, 0n)) return a;
  if (a.op === "sub" && a.args[1] === b) return a.args[0];
  if (b.op === "sub" && b.args[1] === a) return b.args[0];
  return mergeConstants(inst, rewriter);
}

function sub({ args: [a, b], type, nsw }: PureInst, { make }: Rewriter): Value | undefined {
  if (a === b) return intConst(type, 0);
  if (b.op === "const") {
    const opposite = -signedValue(b);
    return make("add", type, [a, intConst(type, opposite)], nsw && fits(type, opposite));
  }
  if (a.op === "add" && a.args[1] === b) return a.args[0];
  if (a.op === "add" && a.args[0] === b) return a.args[1];
  if (b.op === "sub" && sameValue(b.args[0], a)) return b.args[1];
  return undefined;
}

function mul(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const { args, type, nsw } = inst;
  const [a, b] = args;
  if (hasBits(b, 0n)) return b;
  if (hasBits(b, allBits(type))) return rewriter.make("sub", type, [intConst(type, 0), a], nsw);
  const power = exactLog2(b);
  if (power === undefined) return mergeConstants(inst, rewriter);
  return rewriter.make("shl", type, [a, intConst(type, power)], nsw && power < bitWidth(type) - 1);
}

function divide({ op, args: [a, b], type }: PureInst, { make }: Rewriter): Value | undefined {
  const isQuotient = op === "udiv" || op === "sdiv";
  if (hasBits(b, 0n) || hasBits(b, 1n)) return isQuotient ? a : intConst(type, 0);
  const power = exactLog2(b);
  if (power === undefined) return undefined;
  const isSigned = op === "sdiv" || op === "srem";
  if (isSigned && !(isNonNegative(a) && isNonNegative(b))) return undefined;
  if (isQuotient) return make("lshr", type, [a, intConst(type, power)]);
  return make("and", type, [a, intConst(type, (b as Const).bits - 1n)]);
}

/** A bitwise operation on two values that are extended alike can come before the extension. */
function bitwise(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const [a, b] = inst.args;
  if (isExtension(a) && isExtension(b) && a.op === b.op && a.args[0].type === b.args[0].type) {
    const narrow = rewriter.make(inst.op, a.args[0].type, [a.args[0], b.args[0]]);
    return rewriter.make(a.op, inst.type, [narrow]);
  }
  return mergeConstants(inst, rewriter);
}

function areOpposite(a: Value, b: Value): boolean {
  return a.type === "i1" && (negated(a) === b || negated(b) === a);
}

function and(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const [a, b] = inst.args;
  if (a === b) return a;
  if (areOpposite(a, b)) return intConst("i1", 0);
  if (b.op === "const") {
    const possible = possibleBits(a);
    if ((possible & b.bits) === possible) return a;
    if ((possible & b.bits) === 0n) return intConst(inst.type, 0);
  }
  return bitwise(inst, rewriter);
}

function or(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const [a, b] = inst.args;
  if (a === b || hasBits(b, 0n)) return a;
  if (hasBits(b, allBits(inst.type))) return b;
  if (areOpposite(a, b)) return intConst("i1", 1);
  return asRotation(a, b, rewriter) ?? asRotation(b, a, rewriter) ?? bitwise(inst, rewriter);
}

function asRotation(left: Value, right: Value, { make }: Rewriter): Value | undefined {
  if (left.op !== "shl" || right.op !== "lshr" || left.args[0] !== right.args[0]) return undefined;
  const total = (shiftCount(left) ?? 0n) + (shiftCount(right) ?? 0n);
  return total === BigInt(bitWidth(left.type))
    ? make("rotl", left.type, [...left.args])
    : undefined;
}

function xor(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const [a, b] = inst.args;
  if (a === b) return intConst(inst.type, 0);
  if (hasBits(b, 0n)) return a;
  const inverse = inst.type === "i1" && b.op === "const" ? invertCompare(a, rewriter) : undefined;
  return inverse ?? bitwise(inst, rewriter);
}

function shift(inst: PureInst, { make }: Rewriter): Value | undefined {
  const { op, type, nsw } = inst;
  const [a, b] = inst.args;
  const width = BigInt(bitWidth(type));
  const by = (newOp: PureOp, value: Value, count: bigint, keepsNsw = false): Value =>
    make(newOp, type, [value, intConst(type, count)], keepsNsw);
  if (hasBits(a, 0n)) return a;
  const count = shiftCount(inst);
  if (count === undefined) {
    const isMasked = b.op === "and" && hasBits(b.args[1], width - 1n);
    return isMasked ? make(op, type, [a, b.args[0]], nsw) : undefined;
  }
  if (count === 0n) return a;
  if (!hasBits(b, count)) return by(op, a, count, nsw);
  if (op === "ashr" && isNonNegative(a)) return by("lshr", a, count);
  if (op === "lshr" && possibleBits(a) >> count === 0n) return intConst(type, 0);
  if (!isPure(a) || a.op !== op || shiftCount(a) === undefined) return undefined;
  const total = count + (shiftCount(a) as bigint);
  if (total < width || op === "rotl") return by(op, a.args[0], total, nsw && a.nsw);
  return op === "ashr" ? by(op, a.args[0], width - 1n) : intConst(type, 0);
}

function extreme(inst: PureInst, rewriter: Rewriter): Value | undefined {
  return inst.args[0] === inst.args[1] ? inst.args[0] : mergeConstants(inst, rewriter);
}

export const integerRules: Rules = {
  add,
  sub,
  mul,
  sdiv: divide,
  udiv: divide,
  srem: divide,
  urem: divide,
  and,
  or,
  xor,
  shl: shift,
  lshr: shift,
  ashr: shift,
  rotl: shift,
  smin: extreme,
  smax: extreme,
  umin: extreme,
  umax: extreme,
};
