/** Checks the two ways to build a vector from parts: `(float4)(a, b)` and `{a, b}`. */
import type { Span } from "../../diagnostics.js";
import type { Expr } from "../ast.js";
import { quoted } from "../types/names.js";
import { componentCount, type VectorType, vectorOf } from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { cast, convertImplicitly, zeroOf } from "./conversions.js";

function countComponents(parts: Expr[]): number {
  return parts.reduce((sum, part) => sum + componentCount(part.type), 0);
}

function concatenate(c: Checker, span: Span, type: VectorType, parts: Expr[]): Expr {
  const operands = parts.map((part) => {
    const wanted =
      part.type.kind === "vector" ? vectorOf(type.element, part.type.length) : type.element;
    return convertImplicitly(c, part, wanted, "in a vector literal");
  });
  if (operands.some(isError)) return errorExpr(span);
  const count = countComponents(operands);
  if (count !== type.length) {
    return c.error(span, `${quoted(type)} has ${type.length} components, but ${count} are given`);
  }
  return { kind: "concatenate", type, span, operands };
}

export function vectorLiteral(c: Checker, span: Span, type: VectorType, parts: Expr[]): Expr {
  return parts.length === 1 ? cast(c, span, type, parts[0]) : concatenate(c, span, type, parts);
}

/** As in an array's initializer, the components left out are zero. */
export function bracedVector(c: Checker, span: Span, type: VectorType, parts: Expr[]): Expr {
  const missing = Math.max(0, type.length - countComponents(parts));
  const zeros = Array.from({ length: missing }, () => zeroOf(type.element, span));
  return concatenate(c, span, type, [...parts, ...zeros]);
}
