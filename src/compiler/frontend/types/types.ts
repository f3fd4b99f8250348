/** OpenCL C's types. Scalars and vectors are made once, so `===` compares them. */
import type { Span } from "../../diagnostics.js";
import type { AddressSpace, Type } from "../../ir/types.js";
import type { ImageType as ImageName, ScalarName } from "../../signature.js";

interface Layout {
  readonly size: number;
  readonly align: number;
  /** How many types this one is built on top of. */
  readonly depth: number;
}

export interface IntegerType extends Layout {
  readonly kind: "integer";
  readonly name: ScalarName | "bool";
  readonly signed: boolean;
  readonly ir: Type;
}

export interface FloatingType extends Layout {
  readonly kind: "floating";
  readonly name: ScalarName;
  readonly ir: Type;
}

export type ArithmeticType = IntegerType | FloatingType;

export interface VectorType extends Layout {
  readonly kind: "vector";
  readonly element: ArithmeticType;
  readonly length: number;
}

export interface PointerType extends Layout {
  readonly kind: "pointer";
  readonly pointee: Qualified & { readonly space: AddressSpace };
}

/** The qualifiers of the elements are those of the array. */
export interface ArrayType extends Layout {
  readonly kind: "array";
  readonly element: CType;
  readonly length: number | undefined;
}

export interface Field {
  /** Empty for an anonymous struct or union. */
  readonly name: string;
  readonly declared: Qualified;
  readonly offset: number;
}

/** A struct or a union. It is incomplete until its closing brace sets the fields and the layout. */
export interface RecordType {
  readonly kind: "record";
  readonly keyword: "struct" | "union";
  /** `struct tag`, or the first typedef name of a record that has no tag. */
  name: string | undefined;
  /** Its first typedef name, which is what hosts call it. */
  alias?: string;
  /** From its opening brace on. */
  isDefined: boolean;
  fields: Field[] | undefined;
  /** The field indices that lead to each member, through anonymous ones. */
  paths: Map<string, number[]>;
  size: number;
  align: number;
  depth: number;
}

export interface Parameter {
  readonly name: string;
  readonly span: Span;
  readonly declared: Qualified;
}

export interface FunctionType extends Layout {
  readonly kind: "function";
  readonly result: CType;
  readonly params: Parameter[];
  readonly variadic: boolean;
}

/** It is incomplete, as a block has no size and cannot be stored. */
export interface BlockType extends Layout {
  readonly kind: "block";
  readonly signature: FunctionType;
}

export type ImageAccess = "read_only" | "write_only" | "read_write";

export interface ImageType extends Layout {
  readonly kind: "image";
  readonly name: ImageName;
  /** Its texels are single depths, and `name` is that of the image of colours with its shape. */
  readonly isDepth: boolean;
  readonly access: ImageAccess;
}

export interface PipeType extends Layout {
  readonly kind: "pipe";
  /** `void` in SPIR-V, which does not say. */
  readonly packet: CType;
  readonly access: "read_only" | "write_only";
}

/** `error` is the type of whatever has been reported already. It fits every context. */
export interface PlainType extends Layout {
  readonly kind: "void" | "sampler" | "event" | "queue" | "deviceEvent" | "reserveId" | "error";
}

export type CType =
  | ArithmeticType
  | VectorType
  | PointerType
  | ArrayType
  | RecordType
  | FunctionType
  | BlockType
  | ImageType
  | PipeType
  | PlainType;

/** A type as a declaration gives it. */
export interface Qualified {
  readonly type: CType;
  readonly isConst?: boolean;
  readonly isVolatile?: boolean;
  readonly isRestrict?: boolean;
  /** Written as `atomic_int` or one of its kin. */
  readonly isAtomic?: boolean;
  readonly space?: AddressSpace;
  /** The typedef or enum name that the type was written with. */
  readonly alias?: string;
  /** Replaces the type's own alignment: from an aligned typedef, or inside a packed struct. */
  readonly align?: number;
}

function integer(name: IntegerType["name"], size: number, signed: boolean, ir: Type): IntegerType {
  return { kind: "integer", name, size, align: size, depth: 0, signed, ir };
}

function floating(name: ScalarName, size: number, ir: Type): FloatingType {
  return { kind: "floating", name, size, align: size, depth: 0, ir };
}

export const scalars = {
  bool: integer("bool", 1, false, "i1"),
  char: integer("char", 1, true, "i8"),
  uchar: integer("uchar", 1, false, "i8"),
  short: integer("short", 2, true, "i16"),
  ushort: integer("ushort", 2, false, "i16"),
  int: integer("int", 4, true, "i32"),
  uint: integer("uint", 4, false, "i32"),
  long: integer("long", 8, true, "i64"),
  ulong: integer("ulong", 8, false, "i64"),
  // The IR holds its bits: see ir/half.ts.
  half: floating("half", 2, "i16"),
  float: floating("float", 4, "f32"),
  double: floating("double", 8, "f64"),
} as const;

export const voidType: PlainType = { kind: "void", size: 1, align: 1, depth: 0 };
export const samplerType: PlainType = { kind: "sampler", size: 4, align: 4, depth: 0 };
export const eventType: PlainType = { kind: "event", size: 8, align: 8, depth: 0 };
export const reserveIdType: PlainType = { kind: "reserveId", size: 8, align: 8, depth: 0 };
export const queueType: PlainType = { kind: "queue", size: 8, align: 8, depth: 0 };
export const deviceEventType: PlainType = { kind: "deviceEvent", size: 8, align: 8, depth: 0 };
export const errorType: PlainType = { kind: "error", size: 4, align: 4, depth: 0 };

export const vectorLengths: readonly number[] = [2, 3, 4, 8, 16];

const vectors = new Map<string, VectorType>();

export function vectorOf(element: ArithmeticType, length: number): VectorType {
  const name = element.name + length;
  let type = vectors.get(name);
  if (!type) {
    const size = element.size * (length === 3 ? 4 : length);
    type = { kind: "vector", element, length, size, align: size, depth: 0 };
    vectors.set(name, type);
  }
  return type;
}

export function pointerTo(target: Qualified): PointerType {
  const pointee = { ...target, space: target.space ?? "private" };
  return { kind: "pointer", pointee, size: 8, align: 8, depth: target.type.depth + 1 };
}

export function arrayOf(element: CType, length: number | undefined): ArrayType {
  const size = element.size * (length ?? 0);
  return { kind: "array", element, length, size, align: element.align, depth: element.depth + 1 };
}

export function functionOf(result: CType, params: Parameter[], variadic: boolean): FunctionType {
  const depth = params.reduce((most, p) => Math.max(most, p.declared.type.depth), result.depth) + 1;
  return { kind: "function", result, params, variadic, size: 1, align: 1, depth };
}

export function blockOf(signature: FunctionType): BlockType {
  return { kind: "block", signature, size: 8, align: 8, depth: signature.depth + 1 };
}

export function imageOf(name: ImageName, access: ImageAccess, isDepth: boolean): ImageType {
  return { kind: "image", name, isDepth, access, size: 8, align: 8, depth: 0 };
}

export function pipeOf(packet: CType, access: PipeType["access"]): PipeType {
  return { kind: "pipe", packet, access, size: 8, align: 8, depth: packet.depth + 1 };
}

export function integerOfSize(size: number, signed: boolean): IntegerType {
  const name = size === 1 ? "char" : size === 2 ? "short" : size === 4 ? "int" : "long";
  return scalars[signed ? name : (`u${name}` as const)];
}

export function isArithmetic(type: CType): type is ArithmeticType {
  return type.kind === "integer" || type.kind === "floating";
}

export function isScalar(type: CType): type is ArithmeticType | PointerType {
  return isArithmetic(type) || type.kind === "pointer";
}

export function isAggregate(type: CType): type is ArrayType | RecordType {
  return type.kind === "array" || type.kind === "record";
}

/** A `queue_t` or a `clk_event_t`. */
export function isEnqueueHandle({ kind }: CType): boolean {
  return kind === "queue" || kind === "deviceEvent";
}

export function isComplete(type: CType): boolean {
  if (type.kind === "array") return type.length !== undefined;
  if (type.kind === "record") return type.fields !== undefined;
  return type.kind !== "void" && type.kind !== "function" && type.kind !== "block";
}

/** A vector's element type, or any other type itself. */
export function componentType(type: CType): CType {
  return type.kind === "vector" ? type.element : type;
}

export function isHalf(type: CType): boolean {
  return componentType(type) === scalars.half;
}

export function componentCount(type: CType): number {
  return type.kind === "vector" ? type.length : 1;
}

export function alignmentOf(declared: Qualified): number {
  return declared.align ?? declared.type.align;
}

/** C's compatibility: an array of unknown length matches any length. */
export function sameType(a: CType, b: CType): boolean {
  if (a === b) return true;
  if (a.kind === "pointer" && b.kind === "pointer") {
    return sameQualifiers(a.pointee, b.pointee) && sameType(a.pointee.type, b.pointee.type);
  }
  if (a.kind === "array" && b.kind === "array") {
    const lengthsAgree = a.length === undefined || b.length === undefined || a.length === b.length;
    return lengthsAgree && sameType(a.element, b.element);
  }
  if (a.kind === "function" && b.kind === "function") {
    return sameType(a.result, b.result) && sameParameters(a, b);
  }
  if (a.kind === "pipe" && b.kind === "pipe") {
    return a.access === b.access && sameType(a.packet, b.packet);
  }
  if (a.kind === "block" && b.kind === "block") return sameType(a.signature, b.signature);
  return (
    a.kind === "image" &&
    b.kind === "image" &&
    a.name === b.name &&
    a.isDepth === b.isDepth &&
    a.access === b.access
  );
}

export function sameQualifiers(a: Qualified, b: Qualified): boolean {
  return a.space === b.space && !a.isConst === !b.isConst && !a.isVolatile === !b.isVolatile;
}

export function sameParameters(a: FunctionType, b: FunctionType): boolean {
  return (
    a.params.length === b.params.length &&
    a.params.every((param, i) => sameType(param.declared.type, b.params[i].declared.type))
  );
}
