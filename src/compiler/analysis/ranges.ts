/** Bounds on integers, from a few steps of their definitions and the branches above them. */
import { signedValue } from "../ir/constants.js";
import { type Block, isPure, type Phi, type PureInst, terminator, type Value } from "../ir/ir.js";
import { MAX_WORK_GROUP_SIZE } from "../ir/ops.js";
import { bitWidth, type Type } from "../ir/types.js";

const MAX_DEPTH = 6;
const MAX_GUARDS = 16;

export function allBits(type: Type): bigint {
  return (1n << BigInt(bitWidth(type))) - 1n;
}

/** The count of a shift by a constant, as the shift takes it. */
export function shiftCount({ args, type }: PureInst): bigint | undefined {
  return args[1].op === "const" ? args[1].bits % BigInt(bitWidth(type)) : undefined;
}

/** The bits of an integer that may be 1. */
export function possibleBits(value: Value, depth = 0): bigint {
  if (value.op === "const") return value.bits;
  const all = allBits(value.type);
  if (value.op === "workitem" && value.query === "local_id") return BigInt(MAX_WORK_GROUP_SIZE - 1);
  if (depth === MAX_DEPTH || !isPure(value)) return all;
  const operand = (i: number): bigint => possibleBits(value.args[i], depth + 1);
  switch (value.op) {
    case "zext":
    case "trunc":
      return operand(0) & all;
    case "add":
    case "mul": {
      const right = operand(1);
      if (right === all) return all;
      const greatest = value.op === "add" ? operand(0) + right : operand(0) * right;
      return ((1n << BigInt(greatest.toString(2).length)) - 1n) & all;
    }
    case "and":
      return operand(0) & operand(1);
    case "or": {
      const right = operand(1);
      return right === all ? all : right | operand(0);
    }
    case "shl":
    case "lshr": {
      const count = shiftCount(value);
      if (count === undefined) return all;
      return value.op === "shl" ? (operand(0) << count) & all : operand(0) >> count;
    }
    default:
      return all;
  }
}

/** Signed, and both ends included. */
export interface Range {
  low: bigint;
  high: bigint;
}

export function fullRange(type: Type): Range {
  const high = allBits(type) >> 1n;
  return { low: -high - 1n, high };
}

export interface Guards {
  /** The block that alone leads to this one, if there is one. */
  onlySource: (block: Block) => Block | undefined;
  dominator: (block: Block) => Block | undefined;
}

/** The values that part of an address can have in `block`. It relies on `nsw`. */
export function offsetRange(value: Value, block: Block, guards: Guards, depth = 0): Range {
  if (value.op === "const") return { low: signedValue(value), high: signedValue(value) };
  const full = fullRange(value.type);
  if (depth === MAX_DEPTH) return full;
  const rangeOf = (operand: Value): Range => offsetRange(operand, block, guards, depth + 1);
  let range: Range | undefined;
  if (value.op === "phi") range = counterRange(value);
  else if (isPure(value)) range = operationRange(value, rangeOf);
  if (!range || range.low < full.low || range.high > full.high) range = full;
  return applyGuards(value, range, block, guards);
}

/** A counter that cannot overflow stays on one side of its start. */
function counterRange(phi: Phi): Range | undefined {
  const start = phi.args.find((arg) => arg.op === "const");
  const next = phi.args.find((arg) => arg !== start);
  if (phi.args.length !== 2 || !start || next?.op !== "add" || !next.nsw) return undefined;
  const [previous, step] = next.args;
  if (previous !== phi || step.op !== "const") return undefined;
  const { low, high } = fullRange(phi.type);
  const first = signedValue(start);
  return signedValue(step) > 0n ? { low: first, high } : { low, high: first };
}

function operationRange(inst: PureInst, rangeOf: (value: Value) => Range): Range | undefined {
  const [a, b] = inst.args;
  const constant = b?.op === "const" ? signedValue(b) : -1n;
  switch (inst.op) {
    case "sext":
      return rangeOf(a);
    case "zext": {
      const range = rangeOf(a);
      return range.low >= 0n ? range : { low: 0n, high: allBits(a.type) };
    }
    case "add": {
      const [left, right] = [rangeOf(a), rangeOf(b)];
      return { low: left.low + right.low, high: left.high + right.high };
    }
    case "mul":
    case "shl": {
      if (constant < 0n) return undefined;
      const factor = inst.op === "mul" ? constant : 1n << (shiftCount(inst) as bigint);
      const { low, high } = rangeOf(a);
      return { low: low * factor, high: high * factor };
    }
    case "urem":
      return constant > 0n ? { low: 0n, high: constant - 1n } : undefined;
    default:
      return { low: 0n, high: possibleBits(inst) };
  }
}

/** Narrows a range by the comparisons with constants that must hold for `block` to run. */
function applyGuards(value: Value, range: Range, block: Block, guards: Guards): Range {
  let { low, high } = range;
  let current: Block | undefined = block;
  for (let steps = 0; current && steps < MAX_GUARDS; steps++) {
    const source = guards.onlySource(current);
    const end = source && terminator(source);
    const test = end?.op === "branch" && end.targets[0] === current ? end.args[0] : undefined;
    current = guards.dominator(current);
    if (test?.op !== "slt" && test?.op !== "sle" && test?.op !== "ult") continue;
    const [a, b] = test.args;
    const gap = test.op === "sle" ? 0n : 1n;
    if (a === value && b.op === "const" && signedValue(b) >= 0n) {
      if (signedValue(b) - gap < high) high = signedValue(b) - gap;
      if (test.op === "ult" && low < 0n) low = 0n;
    } else if (b === value && a.op === "const" && test.op !== "ult") {
      if (signedValue(a) + gap > low) low = signedValue(a) + gap;
    }
  }
  return { low, high };
}
