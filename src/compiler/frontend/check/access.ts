/** Checks the expressions that name an object or a part of one: `x`, `*p`, `a[i]`, `s.m`, `v.xy`. */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import { type Expr, isPlace, type Place, type Variable } from "../ast.js";
import { alignmentAt, fieldsOf } from "../types/layout.js";
import { quoted } from "../types/names.js";
import {
  alignmentOf,
  type CType,
  type Field,
  type RecordType,
  type VectorType,
  vectorLengths,
  vectorOf,
} from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { addressOfPlace, rootVariable, rvalue } from "./conversions.js";
import { asIndex, binary } from "./operators.js";

export function variablePlace(variable: Variable, span: Span): Place {
  const qualified = variable.declared;
  return { kind: "variable", type: qualified.type, span, qualified, variable };
}

function inMemory(value: Expr): Place {
  if (isPlace(value)) return value;
  const { type, span } = value;
  return { kind: "temporary", type, span, qualified: { type, space: "private" }, value };
}

export function dereference(c: Checker, span: Span, operand: Expr): Expr {
  const pointer = rvalue(c, operand);
  if (isError(pointer)) return pointer;
  if (pointer.type.kind !== "pointer") {
    return c.error(span, `'*' needs a pointer, not ${quoted(pointer.type)}`);
  }
  const qualified = pointer.type.pointee;
  return { kind: "dereference", type: qualified.type, span, qualified, pointer };
}

export function addressOf(c: Checker, span: Span, operand: Expr): Expr {
  if (isError(operand)) return operand;
  if (operand.type.kind === "block") return c.error(span, "cannot take the address of a block");
  if (!isPlace(operand)) return c.error(span, "'&' needs a variable, not a value");
  if (operand.kind === "components") {
    return c.error(span, "cannot take the address of a vector's component");
  }
  if (operand.type.kind === "pipe") return c.error(span, "cannot take the address of a pipe");
  return addressOfPlace(operand, operand.qualified, span);
}

function element(span: Span, base: Place, type: CType, subscript: Expr): Place {
  const variable = rootVariable(base);
  if (variable && subscript.kind !== "constant") variable.indexed = true;
  const qualified = { ...base.qualified, type, alias: undefined };
  return { kind: "element", type, span, qualified, base, index: asIndex(subscript) };
}

function vectorElement(c: Checker, span: Span, base: Expr, vector: VectorType, index: Expr): Expr {
  if (index.kind !== "constant") {
    // Swizzled components do not lie in order in memory, so a copy of them is indexed.
    const ordered: Expr =
      base.kind === "components"
        ? { kind: "concatenate", type: vector, span, operands: [base] }
        : base;
    const place = inMemory(ordered);
    if (place.kind === "variable" || place.kind === "compoundLiteral") {
      place.variable.addressed = true;
    }
    return element(span, place, vector.element, index);
  }
  if (index.value.bits >= BigInt(vector.length)) {
    return c.error(index.span, `the subscript is outside ${quoted(vector)}`);
  }
  return components(span, base, vector, [Number(index.value.bits)]);
}

export function subscript(c: Checker, span: Span, left: Expr, right: Expr): Expr {
  const swapped = right.type.kind === "pointer" || right.type.kind === "array";
  const [base, operand] = swapped && left.type.kind === "integer" ? [right, left] : [left, right];
  const index = rvalue(c, operand);
  const { type } = base;
  if (isError(base) || isError(index)) return errorExpr(span);
  if (type.kind !== "array" && type.kind !== "vector" && type.kind !== "pointer") {
    return c.error(span, `'[]' needs an array, a pointer or a vector, not ${quoted(type)}`);
  }
  if (index.type.kind !== "integer") {
    return c.error(index.span, `a subscript must be an integer, not ${quoted(index.type)}`);
  }
  if (type.kind === "array") return element(span, inMemory(base), type.element, index);
  if (type.kind === "vector") return vectorElement(c, span, base, type, index);
  return dereference(c, span, binary(c, "+", span, base, index));
}

function components(span: Span, base: Expr, vector: VectorType, indices: number[]): Expr {
  const type = indices.length === 1 ? vector.element : vectorOf(vector.element, indices.length);
  if (!isPlace(base)) return { kind: "shuffle", type, span, operands: [base], indices };
  const qualified = { ...base.qualified, type, alias: undefined };
  return { kind: "components", type, span, qualified, base, indices };
}

const halves = new Map<string, (i: number, count: number) => number>([
  ["lo", (i) => i],
  ["hi", (i, count) => count + i],
  ["even", (i) => 2 * i],
  ["odd", (i) => 2 * i + 1],
]);

function selectedIndices(selector: string, length: number): number[] | undefined {
  const half = halves.get(selector);
  if (half) {
    const count = Math.ceil(length / 2);
    return Array.from({ length: count }, (_, i) => half(i, count));
  }
  const isNumeric = /^s./i.test(selector);
  const letters = isNumeric ? selector.slice(1).toLowerCase() : selector;
  const alphabet = isNumeric ? "0123456789abcdef" : "xyzw".includes(letters[0]) ? "xyzw" : "rgba";
  const indices = [...letters].map((letter) => alphabet.indexOf(letter));
  return indices.every((index) => index >= 0 && index < length) ? indices : undefined;
}

function swizzle(c: Checker, base: Expr, vector: VectorType, selector: Token): Expr {
  const { length } = vector;
  const indices = selectedIndices(selector.text, length);
  if (!indices) {
    const names = length <= 4 ? [..."xyzw".slice(0, length)].join(", ") : undefined;
    return c.error(
      selector,
      `${quoted(vector)} has no component '${selector.text}'`,
      `its components are ${names ?? `s0 to s${(length - 1).toString(16)}`}`,
    );
  }
  if (indices.length > 1 && !vectorLengths.includes(indices.length)) {
    return c.error(selector, `there is no vector of ${indices.length} components`);
  }
  return components(selector, base, vector, indices);
}

function fieldPlace(span: Span, base: Place, field: Field): Place {
  const { type } = field.declared;
  const outer = base.qualified;
  const align = alignmentAt(Math.min(alignmentOf(outer), base.type.align), field.offset);
  const qualified = {
    type,
    space: outer.space,
    isConst: outer.isConst || field.declared.isConst,
    isVolatile: outer.isVolatile || field.declared.isVolatile,
    isAtomic: field.declared.isAtomic,
    align: align < type.align ? align : undefined,
  };
  return { kind: "member", type, span, qualified, base, field };
}

/** The field indices that lead to a member, or nothing after reporting that there is none. */
export function memberPath(c: Checker, record: RecordType, name: Token): number[] | undefined {
  const path = record.paths.get(name.text);
  if (path) return path;
  const problem = record.fields ? "has" : "is declared but not defined, so it has";
  c.error(name, `${quoted(record)} ${problem} no member '${name.text}'`);
  return undefined;
}

export function member(c: Checker, base: Expr, name: Token): Expr {
  const { type } = base;
  if (isError(base)) return base;
  if (type.kind === "vector") return swizzle(c, base, type, name);
  if (type.kind !== "record") {
    const hint = type.kind === "pointer" ? "use '->' with a pointer" : undefined;
    return c.error(name, `${quoted(type)} has no member '${name.text}'`, hint);
  }
  const path = memberPath(c, type, name);
  if (!path) return errorExpr(name);
  let place = inMemory(base);
  for (const index of path) {
    place = fieldPlace(name, place, fieldsOf(place.type as RecordType)[index]);
  }
  return place;
}

export function pointedMember(c: Checker, arrow: Span, base: Expr, name: Token): Expr {
  const pointer = rvalue(c, base);
  if (!isError(pointer) && pointer.type.kind !== "pointer") {
    return c.error(arrow, `'->' needs a pointer, not ${quoted(pointer.type)}`, "use '.'");
  }
  return member(c, dereference(c, arrow, pointer), name);
}
