/**
 * The calling convention, and calls.
 *
 * A vector is passed as its components, and a struct as the address of a private copy that the
 * callee owns. A vector or a struct is returned through a pointer, which is the first parameter.
 */
import type { Value } from "../../ir/ir.js";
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

function lowerArgument(e: Emitter, arg: Expr): Value[] {
  if (arg.type.kind !== "record") return lowerValue(e, arg);
  const address = lowerRecord(e, arg);
  return [(arg.kind === "call" ? address : privateCopy(e, arg.type, address)).base];
}

function lowerArguments(e: Emitter, call: ExprOf<"call">): Value[][] {
  const args = call.args.map((arg) => lowerArgument(e, arg));
  e.at(call.span);
  return args;
}

/** Gives fresh memory that holds the result. */
export function lowerRecordCall(e: Emitter, call: ExprOf<"call">): Address {
  const callee = e.symbols.func(e.symbols.declaration(call.callee));
  const args = lowerArguments(e, call).flat();
  const result = e.allocate(call.type.size, call.type.align);
  e.builder.call(callee, [result.base, ...args]);
  return result;
}

function componentArgument(e: Emitter, type: CType, values: Value[], index: number): Value {
  if (type.kind === "vector") return values[index];
  if (type.kind !== "pointer" || type.pointee.type.kind !== "vector") return values[0];
  const offset = index * type.pointee.type.element.size;
  return pointerValue(e, { base: values[0], offset, align: 1, volatile: false });
}

function callPerComponent(e: Emitter, call: ExprOf<"call">, scalar: FunctionDecl): Value[] {
  const callee = e.symbols.func(scalar);
  const args = lowerArguments(e, call);
  const { params, result } = scalar.type;
  return Array.from({ length: componentCount(call.type) }, (_, index) => {
    const passed = call.args.map(({ type }, i) => {
      const value = componentArgument(e, type, args[i], index);
      return convertScalar(e, value, componentType(type), params[i].declared.type);
    });
    return convertScalar(e, e.builder.call(callee, passed), result, componentType(call.type));
  });
}

export function lowerCall(e: Emitter, call: ExprOf<"call">): Value[] {
  const { callee, type } = call;
  const declaration = e.symbols.declaration(callee);
  if (callee.kind === "builtin" && callee.perComponent) {
    return callPerComponent(e, call, declaration);
  }
  if (returnsInMemory(type)) return read(e, inMemory(lowerRecordCall(e, call)), type);
  const args = lowerArguments(e, call).flat();
  const result = e.builder.call(e.symbols.func(declaration), args);
  return result.type === "void" ? [] : [result];
}
