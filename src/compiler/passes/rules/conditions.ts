/** Rules for comparisons and `select`. */
import { splitAddress } from "../../analysis/memory.js";
import { allBits, fullRange, possibleBits, type Range } from "../../analysis/ranges.js";
import { boolConst, intConst, signedValue } from "../../ir/constants.js";
import { isPure, type PureInst, sameValue, type Value } from "../../ir/ir.js";
import type { PureOp } from "../../ir/ops.js";
import { isInt, isPointer } from "../../ir/types.js";
import { hasBits, isExtension, negate, negated, type Rewriter, type Rules } from "./rule.js";

/** `a op b` is false exactly when `b inverse a` is true. */
export const inverseCompares: Partial<Record<PureOp, PureOp>> = {
  eq: "ne",
  ne: "eq",
  slt: "sle",
  sle: "slt",
  ult: "ule",
  ule: "ult",
  feq: "fne",
  fne: "feq",
};

export function invertCompare(value: Value, { make }: Rewriter): Value | undefined {
  if (!isPure(value)) return undefined;
  const inverse = inverseCompares[value.op];
  return inverse && make(inverse, "i1", [value.args[1], value.args[0]]);
}

function compare(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const { op, args } = inst;
  if (args[0] === args[1]) return boolConst(op === "eq" || op === "sle" || op === "ule");
  if (isPointer(args[0].type)) return comparePointers(inst, rewriter);
  return compareChoice(inst, rewriter) ?? compareRanges(inst) ?? compareNarrow(inst, rewriter);
}

/** Addresses within one private variable compare as their offsets do, and none is null. */
function comparePointers({ op, args }: PureInst, { make }: Rewriter): Value | undefined {
  const [a, b] = args.map(splitAddress);
  if (a.base.op !== "alloca" || a.offset < 0 || b.offset < 0) return undefined;
  if (a.base === b.base) {
    return make(op, "i1", [intConst("i64", a.offset), intConst("i64", b.offset)]);
  }
  return hasBits(args[1], 0n) && (op === "eq" || op === "ne") ? boolConst(op === "ne") : undefined;
}

/** A value that is one of two constants: the condition, then the constants for true and false. */
function asChoice(value: Value): Value[] | undefined {
  if (value.op === "select") {
    return value.args[1].op === "const" && value.args[2].op === "const" ? value.args : undefined;
  }
  if (!isExtension(value) || value.args[0].type !== "i1") return undefined;
  return [
    value.args[0],
    intConst(value.type, value.op === "zext" ? 1 : -1),
    intConst(value.type, 0),
  ];
}

/** C turns each condition into an integer, and tests that against a constant. */
function compareChoice({ op, args }: PureInst, { make }: Rewriter): Value | undefined {
  const side = args.findIndex((arg) => arg.op !== "const");
  const choice = args[1 - side].op === "const" ? asChoice(args[side]) : undefined;
  if (!choice) return undefined;
  const [condition, ...constants] = choice;
  const outcomes = constants.map((constant) => make(op, "i1", args.with(side, constant)));
  return make("select", "i1", [condition, ...outcomes]);
}

function boundsOf(value: Value, signed: boolean): Range {
  if (value.op === "const") {
    const exact = signed ? signedValue(value) : value.bits;
    return { low: exact, high: exact };
  }
  if (signed && value.op === "sext") return fullRange(value.args[0].type);
  const high = possibleBits(value);
  const full = fullRange(value.type);
  return signed && high > full.high ? full : { low: 0n, high };
}

function compareRanges({ op, args }: PureInst): Value | undefined {
  const [a, b] = args.map((arg) => boundsOf(arg, op === "slt" || op === "sle"));
  if (op === "eq" || op === "ne") {
    return a.high < b.low || b.high < a.low ? boolConst(op === "ne") : undefined;
  }
  const gap = op === "slt" || op === "ult" ? 1n : 0n;
  if (a.high + gap <= b.low) return boolConst(true);
  return a.low + gap > b.high ? boolConst(false) : undefined;
}

/** Compares promoted `char` and `short` values at their own width, where more fit a register. */
function compareNarrow({ op, args }: PureInst, { make }: Rewriter): Value | undefined {
  const extension = args.find(isExtension);
  const type = extension?.args[0].type;
  if (!extension || (type !== "i8" && type !== "i16")) return undefined;
  const narrow = args.map((arg) => {
    if (isExtension(arg)) return arg.op === extension.op ? arg.args[0] : undefined;
    if (arg.op !== "const") return undefined;
    const cut = intConst(type, arg.bits);
    return sameValue(make(extension.op, arg.type, [cut]), arg) ? cut : undefined;
  });
  if (narrow.some((arg) => arg?.type !== type)) return undefined;
  const unsigned = op === "slt" ? "ult" : op === "sle" ? "ule" : op;
  return make(extension.op === "zext" ? unsigned : op, "i1", narrow as Value[]);
}

function select(inst: PureInst, rewriter: Rewriter): Value | undefined {
  const { type } = inst;
  const [condition, a, b] = inst.args;
  if (condition.op === "const") return condition.bits === 1n ? a : b;
  if (sameValue(a, b) || b.op === "undef") return a;
  if (a.op === "undef" || condition.op === "undef") return b;
  const opposite = negated(condition);
  if (opposite) return rewriter.make("select", type, [opposite, b, a]);
  if (a.op === "select" && a.args[0] === condition) {
    return rewriter.make("select", type, [condition, a.args[1], b]);
  }
  if (b.op === "select" && b.args[0] === condition) {
    return rewriter.make("select", type, [condition, a, b.args[2]]);
  }
  if (type === "i1") return selectCondition(inst, rewriter);
  if (isInt(type) && hasBits(b, 0n)) {
    if (hasBits(a, 1n)) return rewriter.make("zext", type, [condition]);
    if (hasBits(a, allBits(type))) return rewriter.make("sext", type, [condition]);
  }
  return selectExtreme(inst, rewriter);
}

function selectCondition({ args }: PureInst, rewriter: Rewriter): Value | undefined {
  const [condition, a, b] = args;
  const { make } = rewriter;
  if (hasBits(b, 0n) || b === condition) return make("and", "i1", [condition, a]);
  if (hasBits(a, 1n) || a === condition) return make("or", "i1", [condition, b]);
  if (hasBits(a, 0n)) return make("and", "i1", [negate(condition, rewriter), b]);
  if (hasBits(b, 1n)) return make("or", "i1", [negate(condition, rewriter), a]);
  return undefined;
}

/** For each comparison, the operations that give its lesser and its greater operand. */
const extremes: Partial<Record<string, [PureOp, PureOp]>> = {
  slt: ["smin", "smax"],
  sle: ["smin", "smax"],
  ult: ["umin", "umax"],
  ule: ["umin", "umax"],
};

function selectExtreme({ args, type }: PureInst, { make }: Rewriter): Value | undefined {
  const [condition, a, b] = args;
  const ops = extremes[condition.op];
  if (!ops || !isPure(condition) || isPointer(type)) return undefined;
  const [lesser, greater] = condition.args;
  if (sameValue(a, lesser) && sameValue(b, greater)) return make(ops[0], type, [a, b]);
  if (sameValue(a, greater) && sameValue(b, lesser)) return make(ops[1], type, [a, b]);
  return undefined;
}

export const conditionRules: Rules = {
  eq: compare,
  ne: compare,
  slt: compare,
  sle: compare,
  ult: compare,
  ule: compare,
  select,
};
