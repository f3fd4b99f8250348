/**
 * Evaluates constant expressions, by lowering them into a scratch function and seeing whether
 * everything folded. The compiler and the device therefore cannot disagree about a value.
 */
import { signedValue } from "../../ir/constants.js";
import { type Const, type Func, type Global, isPure, type Value } from "../../ir/ir.js";
import { byteSize, pointerTo } from "../../ir/types.js";
import type { Expr, Initializer, StaticData, Variable } from "../ast.js";
import { partOf } from "../types/layout.js";
import { type ArrayType, type CType, isAggregate, type RecordType } from "../types/types.js";
import { Emitter, type Symbols } from "./emitter.js";
import { lowerValue, NOT_CONSTANT } from "./expressions.js";
import { isSigned } from "./scalars.js";

/** The address of a variable, before there is a module for it to be in. */
interface Placeholder extends Global {
  variable: Variable;
}

function refuse(): never {
  throw NOT_CONSTANT;
}

const constantSymbols: Symbols = {
  global(variable): Placeholder {
    const { space } = variable.declared;
    if (space !== "constant" && space !== "global") refuse();
    const { name, linkage, align, data } = variable;
    return {
      op: "global",
      type: pointerTo(space),
      name,
      linkage,
      size: variable.declared.type.size,
      align,
      data: data?.relocations.length === 0 ? data.bytes : undefined,
      relocations: [],
      variable,
    };
  },
  declaration: refuse,
  func: refuse,
  blockKernel: refuse,
};

export function isEvaluatingConstant(e: Emitter): boolean {
  return e.symbols === constantSymbols;
}

/** The expression's components, unless it reads a variable, calls, branches or has an effect. */
function fold(expr: Expr): Value[] | undefined {
  if (expr.kind === "constant") return [expr.value];
  const scratch: Func = { name: "", linkage: "internal", params: [], result: "void", blocks: [] };
  try {
    const values = lowerValue(new Emitter(scratch, constantSymbols, false), expr);
    return scratch.blocks[0].insts.every(isPure) ? values : undefined;
  } catch (thrown) {
    if (thrown === NOT_CONSTANT) return undefined;
    throw thrown;
  }
}

export function constantComponents(expr: Expr): Const[] | undefined {
  const values = fold(expr);
  return values?.every((value) => value.op === "const") ? values : undefined;
}

/** For an expression of integer type. */
export function constantInteger(expr: Expr): bigint | undefined {
  const value = constantComponents(expr)?.[0];
  return value && (isSigned(expr.type) ? signedValue(value) : value.bits);
}

function writeScalar(data: StaticData, offset: number, value: Value): boolean {
  if (value.op === "const") {
    let { bits } = value;
    for (let i = offset; bits !== 0n; i++, bits >>= 8n) data.bytes[i] = Number(bits & 0xffn);
    return true;
  }
  let addend = 0;
  let base: Value = value;
  // A generic pointer to a global variable has the same bits as a global one.
  while (base.op === "spacecast" || (base.op === "ptradd" && base.args[1].op === "const")) {
    if (base.op === "spacecast" && base.type !== "ptr.generic" && base.type !== "ptr.global")
      return false;
    if (base.op === "ptradd") addend += Number(signedValue(base.args[1] as Const));
    base = base.args[0];
  }
  if (base.op !== "global") return false;
  data.relocations.push({ offset, target: (base as Placeholder).variable, addend });
  return true;
}

/** Gives the first part of the initializer that is not constant. */
function writeObject(
  data: StaticData,
  offset: number,
  type: CType,
  initializer: Initializer,
): Expr | undefined {
  if (initializer.kind === "value") {
    const values = isAggregate(type) ? undefined : fold(initializer.value);
    const isWritten = values?.every((v, i) => writeScalar(data, offset + i * byteSize(v.type), v));
    return isWritten ? undefined : initializer.value;
  }
  for (const [index, element] of initializer.elements) {
    const [part, start] = partOf(type as ArrayType | RecordType, index);
    const culprit = writeObject(data, offset + start, part, element);
    if (culprit) return culprit;
  }
  return undefined;
}

/** An object's initial bytes, or the first part of its initializer that is not constant. */
export function staticData(type: CType, initializer: Initializer): StaticData | Expr {
  const data: StaticData = { bytes: new Uint8Array(type.size), relocations: [] };
  return writeObject(data, 0, type, initializer) ?? data;
}
