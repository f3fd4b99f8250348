/** Checks `?:`, which branches on a scalar and selects by component on a vector. */
import type { Span } from "../../diagnostics.js";
import type { AddressSpace } from "../../ir/types.js";
import type { Expr, Stmt } from "../ast.js";
import { quoted } from "../types/names.js";
import {
  type CType,
  isArithmetic,
  type PointerType,
  pointerTo,
  sameType,
  type VectorType,
  vectorOf,
  voidType,
} from "../types/types.js";
import { variablePlace } from "./access.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import {
  cast,
  condition,
  convert,
  higherRanked,
  isNullPointer,
  mixesPointerAndInteger,
  rvalue,
} from "./conversions.js";
import { commonType, invalidOperands } from "./operators.js";
import { enclosingPointer } from "./spaces.js";
import { newVariable } from "./variables.js";

/** The specification's own example chooses between a private and a local pointer. */
function sharedSpace(c: Checker, ...spaces: AddressSpace[]): AddressSpace | undefined {
  return c.hasGenericSpace && !spaces.includes("constant") ? "generic" : undefined;
}

function mergePointers(c: Checker, span: Span, a: PointerType, b: PointerType): CType | undefined {
  const [x, y] = [a.pointee, b.pointee];
  const space = enclosingPointer(a, b)?.pointee.space ?? sharedSpace(c, x.space, y.space);
  if (!space) return undefined;
  const agree = sameType(x.type, y.type);
  if (!agree && x.type !== voidType && y.type !== voidType) {
    c.log.warning(span, `'?:' mixes the pointer types ${quoted(a)} and ${quoted(b)}`);
  }
  return pointerTo({
    type: agree ? x.type : voidType,
    space,
    isConst: x.isConst || y.isConst,
    isVolatile: x.isVolatile || y.isVolatile,
  });
}

function branchType(c: Checker, span: Span, a: Expr, b: Expr): CType | undefined {
  const common = commonType(a, b);
  if (common) return common;
  if (a.type === voidType || b.type === voidType) return voidType;
  if (a.type.kind === "pointer" && isNullPointer(b)) return a.type;
  if (b.type.kind === "pointer" && isNullPointer(a)) return b.type;
  if (a.type.kind === "pointer" && b.type.kind === "pointer") {
    return mergePointers(c, span, a.type, b.type);
  }
  if (mixesPointerAndInteger(a.type, b.type)) {
    c.log.warning(span, "'?:' mixes a pointer with an integer");
    return a.type.kind === "pointer" ? a.type : b.type;
  }
  return sameType(a.type, b.type) ? a.type : undefined;
}

function select(c: Checker, span: Span, test: Expr, mask: VectorType, a: Expr, b: Expr): Expr {
  if (mask.element.kind !== "integer") {
    return c.error(test.span, `a vector condition must hold integers, not ${quoted(mask)}`);
  }
  const type =
    isArithmetic(a.type) && isArithmetic(b.type)
      ? vectorOf(higherRanked(a.type, b.type), mask.length)
      : commonType(a, b);
  if (type?.kind !== "vector") return invalidOperands(c, "?:", span, a, b);
  if (type.length !== mask.length || type.size !== mask.size) {
    return c.error(
      span,
      `a condition of type ${quoted(mask)} cannot select values of type ${quoted(type)}`,
      "their components must agree in number and size",
    );
  }
  return { kind: "select", type, span, operands: [test, convert(a, type), convert(b, type)] };
}

export function conditional(c: Checker, span: Span, first: Expr, second: Expr, third: Expr): Expr {
  const test = first.type.kind === "vector" ? rvalue(c, first) : condition(c, first);
  const a = rvalue(c, second);
  const b = rvalue(c, third);
  if (isError(test) || isError(a) || isError(b)) return errorExpr(span);
  if (a.type.kind === "block" || b.type.kind === "block") {
    return c.error(span, "'?:' cannot choose between blocks", "use 'if', with a call in each arm");
  }
  if (test.type.kind === "vector") return select(c, span, test, test.type, a, b);
  const type = branchType(c, span, a, b);
  if (!type) return invalidOperands(c, "?:", span, a, b);
  const [ifTrue, ifFalse] = [a, b].map((arm) =>
    type === voidType && arm.type !== voidType ? cast(c, span, type, arm) : convert(arm, type),
  );
  return { kind: "conditional", type, span, condition: test, ifTrue, ifFalse };
}

/** GNU's `a ?: b`, which evaluates `a` once. */
export function conditionalWithoutMiddle(c: Checker, span: Span, first: Expr, third: Expr): Expr {
  const value = rvalue(c, first);
  const variable = newVariable("condition", span, { type: value.type, space: "private" });
  const saved = variablePlace(variable, span);
  const result = conditional(c, span, saved, saved, third);
  const statements: Stmt[] = [
    { kind: "declaration", variable, initializer: { kind: "value", value } },
  ];
  return { kind: "sequence", type: result.type, span, statements, result };
}
