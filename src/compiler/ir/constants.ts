/** Making and reading IR constants. */
import type { Const, Undef } from "./ir.js";
import { bitWidth, type Type } from "./types.js";

const scratch = new DataView(new ArrayBuffer(8));

/** An integer or pointer constant; the value wraps to the type's width. */
export function intConst(type: Type, value: bigint | number): Const {
  return { op: "const", type, bits: BigInt.asUintN(bitWidth(type), BigInt(value)) };
}

export function boolConst(value: boolean): Const {
  return { op: "const", type: "i1", bits: value ? 1n : 0n };
}

/** A floating-point constant; the value rounds to the type. */
export function floatConst(type: Type, value: number): Const {
  if (type === "f32") {
    scratch.setFloat32(0, value);
    return { op: "const", type, bits: BigInt(scratch.getUint32(0)) };
  }
  scratch.setFloat64(0, value);
  return { op: "const", type, bits: scratch.getBigUint64(0) };
}

export function undef(type: Type): Undef {
  return { op: "undef", type };
}

export function signedValue(constant: Const): bigint {
  return BigInt.asIntN(bitWidth(constant.type), constant.bits);
}

export function floatValue(constant: Const): number {
  if (constant.type === "f32") {
    scratch.setUint32(0, Number(constant.bits));
    return scratch.getFloat32(0);
  }
  scratch.setBigUint64(0, constant.bits);
  return scratch.getFloat64(0);
}
