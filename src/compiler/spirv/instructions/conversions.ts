/** The conversion instructions, with their rounding modes and saturation. */
import { reinterpret } from "../../frontend/lower/operations.js";
import { convertScalar, irType } from "../../frontend/lower/scalars.js";
import { typeName } from "../../frontend/types/names.js";
import {
  type CType,
  componentCount,
  componentType,
  isEnqueueHandle,
  pointerTo,
  scalars,
  voidType,
} from "../../frontend/types/types.js";
import { intConst } from "../../ir/constants.js";
import { ADDRESS_MASK, genericTags } from "../../ir/generic.js";
import type { Body, Producer } from "../body.js";
import { demand } from "../errors.js";
import { callBuiltin } from "../library.js";
import { componentsOf, expectKind, kindOf, type Operand, signedType } from "../operand.js";

type Numbers = "signed" | "unsigned" | "floating";

function elementAs(type: CType, numbers: Numbers): CType {
  expectKind(type, numbers === "floating" ? numbers : "integer");
  return numbers === "signed" ? signedType(componentType(type)) : componentType(type);
}

function conversion(source: Numbers, target: Numbers, alwaysSaturates = false): Producer {
  return (b, type) => {
    const operand = b.operand();
    const [from, to] = [elementAs(operand.type, source), elementAs(type, target)];
    const { saturates = alwaysSaturates, rounding } = b.decorations;
    const saturation = saturates && target !== "floating" ? "_sat" : "";
    if (!saturation && !rounding) return operand.values.map((x) => convertScalar(b.e, x, from, to));
    const name = `convert_${typeName(to)}${saturation}${rounding ? `_${rounding}` : ""}`;
    return componentsOf(operand).flatMap((x) => callBuiltin(b, name, { ...x, type: from }).values);
  };
}

function castPointer(
  b: Body,
  type: CType,
  isAllowed: (from: string, to: string) => boolean,
): Operand {
  // LLVM's translator casts `CLK_NULL_RESERVE_ID` as if it were a pointer.
  if (type.kind === "reserveId") return { type, values: b.typed(type) };
  const pointer = b.pointer();
  const { pointee } = pointer.type;
  demand(type.kind === "pointer", "its result must be a pointer");
  demand(
    isAllowed(pointee.space, type.pointee.space),
    "it cannot cast between these storage classes",
  );
  const values = [convertScalar(b.e, pointer.values[0], pointer.type, type)];
  return { type, values, origin: pointer.origin ?? pointee.type, isVolatile: pointer.isVolatile };
}

function isWithinGeneric(space: string): boolean {
  return space === "global" || space === "local" || space === "private";
}

/** A pointer into another space gives null. */
const fromGeneric: Producer = (b, type) =>
  castPointer(b, type, (from, to) => from === "generic" && isWithinGeneric(to));

/** SPIR-V's bits for local and global memory are OpenCL C's flags, a byte higher. */
const memorySemantics: Producer = (b) => {
  const { type, values } = b.pointer();
  const pointer = { type: pointerTo({ type: voidType, space: type.pointee.space }), values };
  const [flags] = callBuiltin(b, "get_fence", pointer).values;
  return [b.e.pure("shl", "i32", [flags, intConst("i32", 8)])];
};

function bitCount(type: CType): number {
  const isPlain = ["integer", "floating", "pointer"].includes(kindOf(type));
  demand(isPlain, "it takes and gives only numbers, their vectors and pointers");
  return 8 * componentType(type).size * componentCount(type);
}

const bitcast: Producer = (b, type) => {
  const operand = b.operand();
  demand(bitCount(operand.type) === bitCount(type), "its operand and result differ in size");
  if (type.kind !== "pointer" || operand.type.kind !== "pointer") {
    return reinterpret(b.e, operand.values, type);
  }
  const { pointee } = operand.type;
  demand(pointee.space === type.pointee.space, "it cannot change a pointer's storage class");
  const { values, origin = pointee.type, isVolatile } = operand;
  return { type, values, origin, isVolatile };
};

const pointerToInteger: Producer = (b, type) => {
  const pointer = b.operand();
  // LLVM's translator compares queues and events so.
  demand(pointer.type.kind === "pointer" || isEnqueueHandle(pointer.type), "it needs a pointer");
  expectKind(type, "integer");
  return [convertScalar(b.e, pointer.values[0], pointer.type, componentType(type))];
};

const integerToPointer: Producer = (b, type) => {
  const integer = b.scalar("integer");
  // LLVM's translator makes `CLK_NULL_RESERVE_ID` so, and nothing else.
  if (type.kind === "reserveId") return [intConst("i64", 0)];
  // It makes `CLK_NULL_EVENT` so too.
  if (isEnqueueHandle(type)) return [convertScalar(b.e, integer.values[0], integer.type, type)];
  demand(type.kind === "pointer", "its result must be a pointer");
  const wide = convertScalar(b.e, integer.values[0], integer.type, scalars.ulong);
  // The integer may be that of a generic pointer, with a tag for this space.
  const mask = irType(type) in genericTags && intConst("i64", ADDRESS_MASK);
  const address = mask ? b.e.pure("and", "i64", [wide, mask]) : wide;
  return [convertScalar(b.e, address, scalars.ulong, type)];
};

export function conversionProducers(): Record<string, Producer> {
  return {
    ConvertFToU: conversion("floating", "unsigned"),
    ConvertFToS: conversion("floating", "signed"),
    ConvertSToF: conversion("signed", "floating"),
    ConvertUToF: conversion("unsigned", "floating"),
    UConvert: conversion("unsigned", "unsigned"),
    SConvert: conversion("signed", "signed"),
    FConvert: conversion("floating", "floating"),
    SatConvertSToU: conversion("signed", "unsigned", true),
    SatConvertUToS: conversion("unsigned", "signed", true),
    ConvertPtrToU: pointerToInteger,
    ConvertUToPtr: integerToPointer,
    PtrCastToGeneric: (b, type) =>
      castPointer(b, type, (from, to) => isWithinGeneric(from) && to === "generic"),
    GenericCastToPtr: fromGeneric,
    GenericCastToPtrExplicit: fromGeneric,
    GenericPtrMemSemantics: memorySemantics,
    Bitcast: bitcast,
  };
}
