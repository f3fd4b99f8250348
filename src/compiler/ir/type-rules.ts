/** Which operand and result types each instruction allows. */
import { genericSpaces } from "./generic.js";
import { type Func, type Inst, isPure } from "./ir.js";
import {
  type CastOp,
  estimateOps,
  floatBinaryOps,
  floatCompareOps,
  floatTernaryOps,
  floatUnaryOps,
  intBinaryOps,
  intCompareOps,
  intUnaryOps,
  launchValueTypes,
  type PureOp,
  type SubGroupOp,
} from "./ops.js";
import { bitWidth, isFloat, isInt, isPointer, type Type } from "./types.js";

type Rule = (result: Type, operands: Type[]) => boolean;

function are(operands: Type[], ...expected: Type[]): boolean {
  return operands.length === expected.length && operands.every((type, i) => type === expected[i]);
}

function isNumericInt(type: Type): boolean {
  return isInt(type) && type !== "i1";
}

function isStorable(type: Type): boolean {
  return type !== "void" && type !== "i1";
}

function isWritable(address: Type): boolean {
  return isPointer(address) && address !== "ptr.constant";
}

function arithmetic(count: number, allows: (type: Type) => boolean): Rule {
  return (result, operands) =>
    allows(result) && operands.length === count && operands.every((type) => type === result);
}

function comparison(allows: (type: Type) => boolean): Rule {
  return (result, operands) =>
    result === "i1" && are(operands, operands[0], operands[0]) && allows(operands[0]);
}

function cast(allows: (from: Type, to: Type) => boolean): Rule {
  return (result, operands) => operands.length === 1 && allows(operands[0], result);
}

function isEnclosed(inner: Type, outer: Type): boolean {
  return outer === "ptr.generic" && genericSpaces.some((space) => space === inner);
}

const widening = cast((from, to) => isInt(from) && isInt(to) && bitWidth(from) < bitWidth(to));
const floatToInt = cast((from, to) => isFloat(from) && isNumericInt(to));
const intToFloat = cast((from, to) => isInt(from) && isFloat(to));

const castRules: Record<CastOp, Rule> = {
  trunc: cast((from, to) => isInt(from) && isInt(to) && bitWidth(from) > bitWidth(to)),
  zext: widening,
  sext: widening,
  fptosi: floatToInt,
  fptoui: floatToInt,
  sitofp: intToFloat,
  uitofp: intToFloat,
  fpext: cast((from, to) => from === "f32" && to === "f64"),
  fptrunc: cast((from, to) => from === "f64" && to === "f32"),
  fromhalf: cast((from, to) => from === "i16" && to === "f32"),
  tohalf: cast((from, to) => from === "f32" && to === "i16"),
  bitcast: cast((from, to) => to !== "void" && bitWidth(from) === bitWidth(to)),
  spacecast: cast((from, to) => isEnclosed(from, to) || isEnclosed(to, from)),
};

function forAll<Op extends PureOp>(ops: readonly Op[], rule: Rule): Record<Op, Rule> {
  return Object.fromEntries(ops.map((op) => [op, rule])) as Record<Op, Rule>;
}

const pureRules: Record<PureOp, Rule> = {
  ...forAll(intBinaryOps, arithmetic(2, isNumericInt)),
  ...forAll(["and", "or", "xor"], arithmetic(2, isInt)),
  ...forAll(intUnaryOps, arithmetic(1, isNumericInt)),
  ...forAll(floatUnaryOps, arithmetic(1, isFloat)),
  ...forAll(estimateOps, arithmetic(1, isFloat)),
  ...forAll(floatBinaryOps, arithmetic(2, isFloat)),
  ...forAll(floatTernaryOps, arithmetic(3, isFloat)),
  ...forAll(
    intCompareOps,
    comparison((type) => isInt(type) || isPointer(type)),
  ),
  ...forAll(floatCompareOps, comparison(isFloat)),
  ...castRules,
  select: (result, operands) => result !== "void" && are(operands, "i1", result, result),
  ptradd: (result, operands) => isPointer(result) && are(operands, result, "i64"),
};

const subGroupQuery: Rule = (result, operands) => result === "i32" && are(operands);
const exchange: Rule = (result, operands) =>
  (isNumericInt(result) || isFloat(result)) && are(operands, result, "i32");

const subGroupRules: Record<SubGroupOp, Rule> = {
  width: subGroupQuery,
  id: subGroupQuery,
  lane: subGroupQuery,
  ballot: (result, operands) => result === "i32" && are(operands, "i1"),
  shuffle: exchange,
  broadcast: exchange,
  sync: (result, operands) => result === "void" && are(operands),
};

export function isWellTyped(inst: Inst, fn: Func): boolean {
  const { type } = inst;
  const operands = inst.args.map((arg) => arg.type);
  if (isPure(inst)) return pureRules[inst.op](type, operands);
  const [first = "void", second = "void"] = operands;
  switch (inst.op) {
    case "phi":
      return type !== "void" && operands.every((operand) => operand === type);
    case "alloca":
      return type === "ptr.private" && are(operands);
    case "load":
      return isStorable(type) && isPointer(first) && are(operands, first);
    case "store":
      return type === "void" && isWritable(first) && isStorable(second) && operands.length === 2;
    case "atomic": {
      const values = inst.operation === "cmpxchg" ? [type, type] : [type];
      const allowed = inst.operation === "xchg" ? isStorable(type) : isNumericInt(type);
      return allowed && isWritable(first) && are(operands, first, ...values);
    }
    case "call":
      return type === inst.callee.result && are(operands, ...inst.callee.params.map((p) => p.type));
    case "workitem":
      return type === "i64" && are(operands, "i32");
    case "subgroup":
      return subGroupRules[inst.operation](type, operands);
    case "launch":
      return type === launchValueTypes[inst.value] && are(operands);
    case "barrier":
    case "fence":
    case "jump":
      return type === "void" && are(operands);
    case "branch":
      return type === "void" && are(operands, "i1");
    case "return":
      return type === "void" && (fn.result === "void" ? are(operands) : are(operands, fn.result));
  }
}
