/** Checks the operators that change an object: `=`, `+=` and its kin, `++` and `--`. */
import type { Span } from "../../diagnostics.js";
import { type ArithmeticOperator, type Expr, isPlace, type Place } from "../ast.js";
import { quoted } from "../types/names.js";
import { scalars } from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { convertImplicitly, integerConstant, rootVariable, rvalue } from "./conversions.js";
import { binary, hasNumbers, invalidOperands } from "./operators.js";

function whyNotAssignable(place: Place): string | undefined {
  let root = place;
  while ("base" in root) {
    if (root.kind === "components" && new Set(root.indices).size < root.indices.length) {
      return "it names a component twice";
    }
    root = root.base;
  }
  if (root.kind === "temporary") return "it is a value, not a variable";
  if (place.type.kind === "array") return "it is an array";
  if (place.qualified.space === "constant") return "it is in __constant memory";
  if (root.kind === "variable" && root.variable.isCaptured) return "a block captures a const copy";
  if (place.qualified.isConst) return "it is const";
  if (place.qualified.isAtomic) return "it is atomic, and only the atomic functions can change it";
  if (place.type.kind === "pipe") return "it is a pipe";
  return place.type.kind === "image" ? "it is an image" : undefined;
}

function assignable(c: Checker, span: Span, target: Expr): Place | undefined {
  if (isError(target)) return undefined;
  if (target.type.kind === "block") {
    c.error(span, "cannot assign to a block: it is const");
    return undefined;
  }
  const reason = isPlace(target) ? whyNotAssignable(target) : "it is a value, not a variable";
  if (reason || !isPlace(target)) {
    const name = target.kind === "variable" ? `'${target.variable.name}'` : "this expression";
    c.error(span, `cannot assign to ${name}: ${reason}`);
    return undefined;
  }
  const variable = rootVariable(target);
  if (variable) variable.assigned = true;
  return isError(rvalue(c, target)) ? undefined : target;
}

export function assign(c: Checker, span: Span, left: Expr, right: Expr): Expr {
  const target = assignable(c, span, left);
  if (!target) return errorExpr(span);
  const value = convertImplicitly(c, right, target.type, "in an assignment");
  return isError(value) ? value : { kind: "assign", type: target.type, span, target, value };
}

export function compoundAssign(
  c: Checker,
  operator: ArithmeticOperator,
  span: Span,
  left: Expr,
  right: Expr,
  yieldsPrevious = false,
): Expr {
  const target = assignable(c, span, left);
  const operand = rvalue(c, right);
  if (!target || isError(operand)) return errorExpr(span);
  if (operand.type.kind === "pointer") {
    return invalidOperands(c, `${operator}=`, span, target, operand);
  }
  const { type } = target;
  const computed = binary(c, operator, span, { kind: "previous", type, span }, operand);
  const result = convertImplicitly(c, computed, type, "in an assignment");
  return isError(result) ? result : { kind: "update", type, span, target, result, yieldsPrevious };
}

export function increment(
  c: Checker,
  operator: string,
  span: Span,
  target: Expr,
  isPostfix: boolean,
): Expr {
  if (!isError(target) && !hasNumbers(target.type) && target.type.kind !== "pointer") {
    return c.error(span, `'${operator}' cannot be applied to ${quoted(target.type)}`);
  }
  const one = integerConstant(scalars.char, 1, span);
  return compoundAssign(c, operator === "++" ? "+" : "-", span, target, one, isPostfix);
}
