/** Struct types: where the compiler put each field. */
import type { DataType, Field } from "../compiler/signature.js";
import { scalarsWithin } from "./arrays.js";
import { isRecord } from "./checks.js";
import type { Parameter } from "./parameters.js";

/**
 * The layout of a struct or a union. It is read as `Fields`, and written from `Input`.
 * `weftcl build --emit types` writes these, and `program.structType` gives them at run time.
 */
export interface StructType<Fields = unknown, Input = never> {
  readonly kind: "struct" | "union";
  readonly name: string;
  /** In bytes, with the padding. */
  readonly size: number;
  readonly fields: Field[];
  /** Never present. It ties the two types to the layout for `tsc`. */
  readonly types?: (input: Input) => Fields;
}

/** @internal */
export type Composite = Extract<DataType, { kind: "struct" | "union" }>;

/** @internal */
export function isComposite(type: unknown): type is Composite {
  if (!isRecord(type)) return false;
  return (type.kind === "struct" || type.kind === "union") && Array.isArray(type.fields);
}

/**
 * The fields as C code names them, with those of anonymous members in their place. A flexible
 * array has no room in the struct, and is left out.
 * @internal
 */
export function namedFields(type: Composite): Field[] {
  return type.fields.flatMap((field) => {
    if (field.type.size === 0) return [];
    if (field.name !== "" || !isComposite(field.type)) return [field];
    const inner = namedFields(field.type);
    return inner.map((member) => ({ ...member, offset: field.offset + member.offset }));
  });
}

/**
 * The structs and unions that these parameters use, each after those within it.
 * @internal
 */
export function compositesOf(parameters: readonly Parameter[]): Composite[] {
  const found = new Set<Composite>();
  const visit = (type: DataType): void => {
    if (type.kind === "array") visit(type.element);
    if (!isComposite(type) || found.has(type)) return;
    for (const field of namedFields(type)) visit(field.type);
    found.add(type);
  };
  for (const parameter of parameters) {
    if (parameter.kind === "value") visit(parameter.type);
    else if ("element" in parameter) visit(parameter.element);
  }
  return [...found];
}

/** The last layout that each was found equal to, so that a launch need not compare them again. */
const equalLayouts = new WeakMap<Composite, Composite>();

/**
 * Whether the same bytes mean the same in both. The structs' own names do not count.
 * @internal
 */
export function sameLayout(first: DataType, second: DataType): boolean {
  if (first.kind !== second.kind || first.size !== second.size) return false;
  if (first.kind === "array" && second.kind === "array") {
    return sameLayout(first.element, second.element);
  }
  if (isComposite(first) && isComposite(second)) return sameFields(first, second);
  const [ours, theirs] = [scalarsWithin(first), scalarsWithin(second)];
  return ours.length === 0 || ours.some((scalar) => theirs.includes(scalar));
}

function sameFields(first: Composite, second: Composite): boolean {
  if (first === second || equalLayouts.get(first) === second) return true;
  const [ours, theirs] = [namedFields(first), namedFields(second)];
  const isSame = ({ name, offset, type }: Field, index: number): boolean => {
    const other = theirs[index];
    return name === other.name && offset === other.offset && sameLayout(type, other.type);
  };
  if (ours.length !== theirs.length || !ours.every(isSame)) return false;
  equalLayouts.set(first, second);
  return true;
}
