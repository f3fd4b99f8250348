/**
 * The calling convention, and calls.
 *
 * A vector is passed as its components, and a struct as the address of a private copy that the
 * callee owns. A vector or a struct is returned through a pointer, which is the first parameter.
 */
import type { Func, Value } from "../../ir/ir.js";
import type { Type } from "../../ir/types.js";
import type { Expr, ExprOf, FunctionDecl } from "../ast.js";
import { type CType, componentCount, componentType, type FunctionType } from "../types/types.js";
import { privateCopy } from "./aggregates.js";
import type { Emitter } from "./emitter.js";
import { lowerRecord, lowerValue } from "./expressions.js";
import { type Address, inMemory, pointerValue, read } from "./memory.js";
import { convertScalar, irType } from "./scalars.js";

export function returnsInMemory(type: CType): boolean {
  return type.kind === "vector" || type.kind === "record";
}

export function passedTypes(type: CType): Type[] {
  if (type.kind === "record") return ["ptr.private"];
  return new Array(componentCount(type)).fill(irType(type));
}

export function irSignature({ result, params }: FunctionType): { result: Type; params: Type[] } {
  const passed = params.flatMap((param) => passedTypes(param.declared.type));
  return returnsInMemory(result)
    ? { result: "void", params: ["ptr.private", ...passed] }
    : { result: irType(result), params: passed };
}

export function lowerArgument(e: Emitter, arg: Expr): Value[] {
  if (arg.type.kind !== "record") return lowerValue(e, arg);
  const address = lowerRecord(e, arg);
  return [(arg.kind === "call" ? address : privateCopy(e, arg.type, address)).base];
}

/** An argument as it is passed. */
export interface Argument {
  type: CType;
  values: Value[];
}

function lowerArguments(e: Emitter, call: ExprOf<"call">): Argument[] {
  const args = call.args.map((arg) => ({ type: arg.type, values: lowerArgument(e, arg) }));
  e.at(call.span);
  return args;
}

/** Gives fresh memory that holds the result. */
export function callIntoMemory(e: Emitter, callee: Func, type: CType, args: Argument[]): Address {
  const result = e.allocate(type.size, type.align);
  e.builder.call(callee, [result.base, ...args.flatMap((arg) => arg.values)]);
  return result;
}

export function lowerRecordCall(e: Emitter, call: ExprOf<"call">): Address {
  const callee = e.symbols.func(e.symbols.declaration(call.callee));
  return callIntoMemory(e, callee, call.type, lowerArguments(e, call));
}

function componentArgument(e: Emitter, type: CType, values: Value[], index: number): Value {
  if (type.kind === "vector") return values[index];
  if (type.kind !== "pointer" || type.pointee.type.kind !== "vector") return values[0];
  const offset = index * type.pointee.type.element.size;
  return pointerValue(e, { base: values[0], offset, align: 1, volatile: false });
}

export function callPerComponent(
  e: Emitter,
  scalar: FunctionDecl,
  type: CType,
  args: Argument[],
): Value[] {
  const callee = e.symbols.func(scalar);
  const { params, result } = scalar.type;
  return Array.from({ length: componentCount(type) }, (_, index) => {
    const passed = args.map((arg, i) => {
      const value = componentArgument(e, arg.type, arg.values, index);
      return convertScalar(e, value, componentType(arg.type), params[i].declared.type);
    });
    return convertScalar(e, e.builder.call(callee, passed), result, componentType(type));
  });
}

/** The result is not a struct. */
export function callOnce(e: Emitter, whole: FunctionDecl, type: CType, args: Argument[]): Value[] {
  const callee = e.symbols.func(whole);
  if (returnsInMemory(type)) return read(e, inMemory(callIntoMemory(e, callee, type, args)), type);
  const passed = args.flatMap((arg) => arg.values);
  const result = e.builder.call(callee, passed);
  return result.type === "void" ? [] : [result];
}

export function lowerCall(e: Emitter, call: ExprOf<"call">): Value[] {
  const { callee, type } = call;
  const declaration = e.symbols.declaration(callee);
  const emit = callee.kind === "builtin" && callee.perComponent ? callPerComponent : callOnce;
  return emit(e, declaration, type, lowerArguments(e, call));
}
