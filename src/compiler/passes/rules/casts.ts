/** Rules for integer casts and `bitcast`, with the narrowing of promoted arithmetic. */
import { allBits, possibleBits, shiftCount } from "../../analysis/ranges.js";
import { isPure, type PureInst, type Value } from "../../ir/ir.js";
import { bitWidth, type Type } from "../../ir/types.js";
import { isExtension, type Rewriter, type Rules } from "./rule.js";

const MAX_EXTRACT_STEPS = 12;
const MAX_NARROW_DEPTH = 4;

function extend({ op, type, args: [a] }: PureInst, { make }: Rewriter): Value | undefined {
  if (a.op === "zext" || (a.op === "sext" && op === "sext")) return make(a.op, type, [a.args[0]]);
  if (a.op !== "trunc" || a.args[0].type !== type) return undefined;
  const kept = op === "zext" ? allBits(a.type) : allBits(a.type) >> 1n;
  return possibleBits(a.args[0]) <= kept ? a.args[0] : undefined;
}

function trunc({ type, args: [a] }: PureInst, rewriter: Rewriter): Value | undefined {
  if (a.op === "trunc") return rewriter.make("trunc", type, [a.args[0]]);
  if (isExtension(a)) {
    const [source] = a.args;
    if (source.type === type) return source;
    return rewriter.make(bitWidth(source.type) < bitWidth(type) ? a.op : "trunc", type, [source]);
  }
  const part = packedPart(a, type);
  if (part) return part;
  const isPromoted = (type === "i8" || type === "i16") && canNarrow(a, type, 0);
  return isPromoted ? narrow(a, type, rewriter) : narrowStep(a, type, rewriter);
}

/** `i += get_global_size(0)` extends `i` only to cut the sum down again. */
function narrowStep(sum: Value, type: Type, { make }: Rewriter): Value | undefined {
  if (sum.op !== "add" && sum.op !== "sub") return undefined;
  const [a, b] = sum.args;
  const isWidened = isExtension(a) && a.args[0].type === type;
  // A sum on the right could lead to a recursion as deep as the source's expression.
  if (!isWidened || b.op === "add" || b.op === "sub") return undefined;
  return make(sum.op, type, [a.args[0], make("trunc", type, [b])]);
}

/** The value that was packed into a word, by shifts and `or`, where its low bits now are. */
function packedPart(word: Value, type: Type): Value | undefined {
  let value = word;
  let start = 0n;
  for (let steps = 0; steps < MAX_EXTRACT_STEPS; steps++) {
    if (start < 0n || Number(start) + bitWidth(type) > bitWidth(value.type)) return undefined;
    if (value.type === type) return value;
    if (value.op === "or") {
      const window = allBits(type) << start;
      const overlapping = value.args.filter((arg) => (possibleBits(arg) & window) !== 0n);
      if (overlapping.length !== 1) return undefined;
      value = overlapping[0];
    } else if (value.op === "shl" || value.op === "lshr") {
      const count = shiftCount(value);
      if (count === undefined) return undefined;
      start += value.op === "shl" ? -count : count;
      value = value.args[0];
    } else if (isExtension(value)) {
      value = value.args[0];
    } else {
      return undefined;
    }
  }
  return undefined;
}

/** Whether the low bits of an expression can be computed from narrow values alone. */
function canNarrow(value: Value, type: Type, depth: number): boolean {
  if (value.op === "const") return true;
  if (isExtension(value)) return bitWidth(value.args[0].type) <= bitWidth(type);
  if (!isPure(value) || depth === MAX_NARROW_DEPTH) return false;
  const [a, b, c] = value.args;
  const deeper = (operand: Value): boolean => canNarrow(operand, type, depth + 1);
  const isShortShift = (): boolean => (shiftCount(value) ?? 64n) < BigInt(bitWidth(type));
  const fitsUnsigned = (operand: Value): boolean => possibleBits(operand) <= allBits(type);
  switch (value.op) {
    case "add":
    case "sub":
    case "mul":
    case "and":
    case "or":
    case "xor":
      return deeper(a) && deeper(b);
    case "select":
      return deeper(b) && deeper(c);
    case "shl":
      return isShortShift() && deeper(a);
    case "lshr":
      return isShortShift() && fitsUnsigned(a) && deeper(a);
    case "ashr":
      return isShortShift() && a.op === "sext" && deeper(a);
    default:
      return false;
  }
}

function narrow(value: Value, type: Type, rewriter: Rewriter): Value {
  if (!isPure(value) || isExtension(value)) return rewriter.make("trunc", type, [value]);
  const { op, args }: PureInst = value;
  const operands = args.map((arg) => (arg.type === "i1" ? arg : narrow(arg, type, rewriter)));
  return rewriter.make(op, type, operands);
}

function bitcast({ type, args: [a] }: PureInst, { make }: Rewriter): Value | undefined {
  if (a.type === type) return a;
  return a.op === "bitcast" ? make("bitcast", type, [a.args[0]]) : undefined;
}

export const castRules: Rules = { zext: extend, sext: extend, trunc, bitcast };
