/**
 * The IR's types. All are scalars: a front end splits a `float4` or a struct into its components,
 * so that the only vectors a back end meets are those across work-items.
 */

export type AddressSpace = "private" | "global" | "constant" | "local" | "generic";

/** Integers have no sign; operations do. `i1` is a condition and is never in memory. */
export type IntType = "i1" | "i8" | "i16" | "i32" | "i64";
export type FloatType = "f32" | "f64";
/** Pointers are 64 bits wide on every device. */
export type PointerType = `ptr.${AddressSpace}`;
export type Type = IntType | FloatType | PointerType | "void";

const bitWidths: Record<Type, number> = {
  void: 0,
  i1: 1,
  i8: 8,
  i16: 16,
  i32: 32,
  i64: 64,
  f32: 32,
  f64: 64,
  "ptr.private": 64,
  "ptr.global": 64,
  "ptr.constant": 64,
  "ptr.local": 64,
  "ptr.generic": 64,
};

export function isType(text: string): text is Type {
  return Object.hasOwn(bitWidths, text);
}

export function bitWidth(type: Type): number {
  return bitWidths[type];
}

export function byteSize(type: Type): number {
  return Math.ceil(bitWidths[type] / 8);
}

export function isInt(type: Type): type is IntType {
  return type[0] === "i";
}

export function isFloat(type: Type): type is FloatType {
  return type[0] === "f";
}

export function isPointer(type: Type): type is PointerType {
  return type[0] === "p";
}

export function intType(bits: number): IntType {
  return `i${bits}` as IntType;
}

export function pointerTo(space: AddressSpace): PointerType {
  return `ptr.${space}`;
}

export function spaceOf(type: Type): AddressSpace {
  return type.slice("ptr.".length) as AddressSpace;
}

export function alignUp(size: number, alignment: number): number {
  return Math.ceil(size / alignment) * alignment;
}
