/** SPIR-V's values as the IR's scalars. Types are those of OpenCL C, and integers are unsigned. */
import { fieldsOf, partOf } from "../frontend/types/layout.js";
import { quoted } from "../frontend/types/names.js";
import {
  type ArrayType,
  type CType,
  componentType,
  type IntegerType,
  integerOfSize,
  isAggregate,
  type RecordType,
  sameType,
  scalars,
  type VectorType,
  vectorOf,
} from "../frontend/types/types.js";
import { intConst } from "../ir/constants.js";
import type { Value } from "../ir/ir.js";
import { demand, MAX_VALUE_SCALARS, refuse } from "./errors.js";

export interface Operand {
  readonly type: CType;
  /** Its scalars in the order of memory. */
  readonly values: Value[];
  /** For a pointer, the alignment where that may be less than its pointee's. */
  readonly align?: number;
  readonly isVolatile?: boolean;
  /** For a pointer, what it pointed to before it was cast. */
  readonly origin?: CType;
}

export type Composite = VectorType | ArrayType | RecordType;

export function isComposite(type: CType): type is Composite {
  return type.kind === "vector" || isAggregate(type);
}

export function memberCount(type: Composite): number {
  return type.kind === "record" ? fieldsOf(type).length : (type.length ?? 0);
}

/** The type and byte offset of a component, element or field. */
export function memberOf(type: CType, index: number): [CType, number] {
  if (!isComposite(type) || index >= memberCount(type)) {
    refuse(`${quoted(type)} has no member ${index}`);
  }
  return type.kind === "vector" ? [type.element, index * type.element.size] : partOf(type, index);
}

/** For each record, how many scalars come before each field, and last how many there are. */
const scalarsBefore = new WeakMap<RecordType, number[]>();

export function scalarIndex(type: Composite, member: number): number {
  if (type.kind !== "record") return member * scalarCount(type.element);
  let counts = scalarsBefore.get(type);
  if (!counts) {
    let sum = 0;
    counts = [0, ...fieldsOf(type).map(({ declared }) => (sum += scalarCount(declared.type)))];
    scalarsBefore.set(type, counts);
  }
  return counts[member];
}

export function scalarCount(type: CType): number {
  if (isComposite(type)) return scalarIndex(type, memberCount(type));
  return type.kind === "void" ? 0 : 1;
}

export interface Leaf {
  type: CType;
  offset: number;
}

export function checkScalarCount(type: CType): void {
  if (scalarCount(type) <= MAX_VALUE_SCALARS) return;
  refuse(`a value of type ${quoted(type)} has more than ${MAX_VALUE_SCALARS} scalars`);
}

/** For each record, the fields that hold something. Empty structs can be nested to any number. */
const filledFields = new WeakMap<RecordType, Leaf[]>();

function partsOf(type: Composite): Leaf[] {
  const known = type.kind === "record" && filledFields.get(type);
  if (known) return known;
  const parts = Array.from({ length: memberCount(type) }, (_, index) => memberOf(type, index))
    .filter(([part]) => scalarCount(part) > 0)
    .map(([part, offset]) => ({ type: part, offset }));
  if (type.kind === "record") filledFields.set(type, parts);
  return parts;
}

/** Where each scalar of a value lies. */
export function leavesOf(whole: CType): Leaf[] {
  checkScalarCount(whole);
  const leaves: Leaf[] = [];
  const visit = (type: CType, offset: number): void => {
    if (!isComposite(type)) leaves.push({ type, offset });
    else for (const part of partsOf(type)) visit(part.type, offset + part.offset);
  };
  if (scalarCount(whole) > 0) visit(whole, 0);
  return leaves;
}

export type Kind = "bool" | "integer" | "floating";

/** Of a scalar, or of a vector's components. */
export function kindOf(type: CType): string {
  const element = componentType(type);
  return element === scalars.bool ? "bool" : element.kind;
}

const kindNames = { bool: "bool", integer: "an integer type", floating: "a floating-point type" };

export function expectKind(type: CType, kind: Kind): void {
  if (kindOf(type) !== kind) refuse(`it needs ${kindNames[kind]}, not ${quoted(type)}`);
}

export function expectType(found: CType, expected: CType): void {
  if (!sameType(found, expected)) refuse(`it needs ${quoted(expected)}, not ${quoted(found)}`);
}

export function expectLength(operand: Operand, length: number): void {
  demand(operand.values.length === length, "its operands and result differ in length");
}

/** The same shape, with signed integers. Other types stay as they are. */
export function signedType(type: CType): CType {
  if (kindOf(type) !== "integer") return type;
  const element = integerOfSize(componentType(type).size, true);
  return type.kind === "vector" ? vectorOf(element, type.length) : element;
}

export function signed({ type, values }: Operand): Operand {
  return { type: signedType(type), values };
}

export function componentsOf({ type, values }: Operand): Operand[] {
  return values.map((value) => ({ type: componentType(type), values: [value] }));
}

export function integerOperand(type: IntegerType, value: number): Operand {
  return { type, values: [intConst(type.ir, value)] };
}

/** The value of an integer that is known as the module is read. */
export function knownInteger({ type, values: [value] }: Operand): number | undefined {
  return type.kind === "integer" && value.op === "const" ? Number(value.bits) : undefined;
}
