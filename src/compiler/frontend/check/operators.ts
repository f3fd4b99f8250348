/** Checks the unary and binary operators (OpenCL C 6.5). */
import type { Span } from "../../diagnostics.js";
import { signedValue } from "../../ir/constants.js";
import type { Const } from "../../ir/ir.js";
import type { ArithmeticOperator, ComparisonOperator, Expr } from "../ast.js";
import { folder, negateScalar } from "../lower/scalars.js";
import { quoted } from "../types/names.js";
import {
  type ArithmeticType,
  type CType,
  componentCount,
  componentType,
  integerOfSize,
  isArithmetic,
  isComplete,
  isEnqueueHandle,
  type PointerType,
  sameType,
  scalars,
  type VectorType,
  vectorOf,
  voidType,
} from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import {
  condition,
  convert,
  discarded,
  higherRanked,
  isNullPointer,
  notAssignable,
  promote,
  promotedType,
  rank,
  rvalue,
  zeroOf,
} from "./conversions.js";
import { enclosingPointer } from "./spaces.js";

export type BinaryOperator = ArithmeticOperator | ComparisonOperator | "&&" | "||";

function hasIntegers(type: CType): boolean {
  return componentType(type).kind === "integer";
}

export function hasNumbers(type: CType): boolean {
  return isArithmetic(componentType(type));
}

/** OpenCL C 6.4.6 forbids a scalar that outranks the components. A literal that fits is harmless. */
function widensTo(scalar: Expr, type: ArithmeticType, { element }: VectorType): boolean {
  if (rank(type) <= rank(element)) return true;
  if (scalar.kind !== "constant" || type.kind !== element.kind) return false;
  if (type.kind === "floating") return true;
  const value = type.signed ? signedValue(scalar.value) : scalar.value.bits;
  const bits = element.size * 8;
  return value === BigInt.asIntN(bits, value) || value === BigInt.asUintN(bits, value);
}

/** The type that the usual arithmetic conversions give two operands, if they have one. */
export function commonType(left: Expr, right: Expr): CType | undefined {
  const [a, b] = [left.type, right.type];
  if (isArithmetic(a) && isArithmetic(b)) return higherRanked(promotedType(a), promotedType(b));
  if (a.kind === "vector" && (a === b || (isArithmetic(b) && widensTo(right, b, a)))) return a;
  return b.kind === "vector" && isArithmetic(a) && widensTo(left, a, b) ? b : undefined;
}

export function invalidOperands(c: Checker, operator: string, span: Span, a: Expr, b: Expr): Expr {
  let hint: string | undefined;
  if (hasNumbers(a.type) && hasNumbers(b.type) && !commonType(a, b)) {
    hint =
      a.type.kind === b.type.kind
        ? "vectors are never converted implicitly"
        : "cast the scalar to the type of the vector's components";
  }
  const types = `${quoted(a.type)} and ${quoted(b.type)}`;
  return c.error(span, `'${operator}' cannot be applied to ${types}`, hint);
}

/** The factors of `a * b` or `-(a * b)`. */
function asProduct(expr: Expr): { factors: Expr[]; negated: boolean } | undefined {
  const negated = expr.kind === "negate";
  const inner = negated ? expr.operands[0] : expr;
  if (inner.kind !== "arithmetic" || inner.operator !== "*") return undefined;
  // A product of literals is a constant, which is rounded on its own.
  if (inner.operands.every((factor) => factor.kind === "constant")) return undefined;
  return { factors: inner.operands, negated };
}

function contract(span: Span, subtracts: boolean, left: Expr, right: Expr): Expr | undefined {
  const first = asProduct(left);
  const product = first ?? asProduct(right);
  if (!product) return undefined;
  return {
    kind: "multiplyAdd",
    type: left.type,
    span,
    operands: first ? [...product.factors, right] : [left, ...product.factors],
    productFirst: first !== undefined,
    negateProduct: product.negated !== (subtracts && !first),
    negateAddend: subtracts && first !== undefined,
  };
}

function arithmetic(c: Checker, operator: ArithmeticOperator, span: Span, a: Expr, b: Expr): Expr {
  const type = commonType(a, b);
  if (!type || (!"+-*/".includes(operator) && !hasIntegers(type))) {
    return invalidOperands(c, operator, span, a, b);
  }
  const operands = [convert(a, type), convert(b, type)];
  if (hasIntegers(type)) {
    const divides = operator === "/" || operator === "%";
    if (divides && isNullPointer(b)) c.log.warning(span, "division by zero");
  } else if (c.contracts && (operator === "+" || operator === "-")) {
    const contracted = contract(span, operator === "-", operands[0], operands[1]);
    if (contracted) return contracted;
  }
  return { kind: "arithmetic", type, span, operands, operator };
}

/** Narrowing the count keeps its low bits, which are all that a shift reads. */
function shift(c: Checker, operator: ArithmeticOperator, span: Span, a: Expr, b: Expr): Expr {
  const countFits = b.type.kind !== "vector" || b.type.length === componentCount(a.type);
  if (!hasIntegers(a.type) || !hasIntegers(b.type) || !countFits) {
    return invalidOperands(c, operator, span, a, b);
  }
  const type = promotedType(a.type);
  const operands = [convert(a, type), convert(b, type)];
  return { kind: "arithmetic", type, span, operands, operator };
}

/** A subscript or a pointer's offset, widened as its sign demands. */
export function asIndex(index: Expr): Expr {
  return convert(index, scalars.long);
}

function hasStride(c: Checker, span: Span, { pointee }: PointerType): boolean {
  if (isComplete(pointee.type) || pointee.type === voidType) return true;
  c.error(span, `cannot step a pointer to the incomplete type ${quoted(pointee.type)}`);
  return false;
}

function negated(span: Span, operand: Expr): Expr {
  const { type } = operand;
  if (operand.kind !== "constant") return { kind: "negate", type, span, operands: [operand] };
  const value = negateScalar(folder, operand.value, type) as Const;
  return { kind: "constant", type, span, value };
}

function additive(c: Checker, operator: "+" | "-", span: Span, a: Expr, b: Expr): Expr {
  if (operator === "+" && a.type.kind === "integer" && b.type.kind === "pointer") {
    return additive(c, operator, span, b, a);
  }
  const { type } = a;
  if (type.kind !== "pointer") return arithmetic(c, operator, span, a, b);
  if (!hasStride(c, span, type)) return errorExpr(span);
  if (b.type.kind === "integer") {
    const index = operator === "-" ? negated(span, asIndex(b)) : asIndex(b);
    return { kind: "pointerAdd", type, span, operands: [a, index] };
  }
  const common =
    b.type.kind === "pointer" &&
    sameType(b.type.pointee.type, type.pointee.type) &&
    enclosingPointer(type, b.type);
  if (operator === "+" || !common) return invalidOperands(c, operator, span, a, b);
  const operands = [convert(a, common), convert(b, common)];
  return { kind: "pointerDifference", type: scalars.long, span, operands };
}

/** The type in which two operands are compared when at least one is a pointer. */
function comparedPointer(c: Checker, span: Span, a: Expr, b: Expr): CType | undefined {
  if (a.type.kind === "pointer" && isNullPointer(b)) return a.type;
  if (b.type.kind === "pointer" && isNullPointer(a)) return b.type;
  if (a.type.kind === "pointer" && b.type.kind === "pointer") {
    return enclosingPointer(a.type, b.type);
  }
  const [pointer, other] = a.type.kind === "pointer" ? [a, b] : [b, a];
  if (pointer.type.kind !== "pointer" || other.type.kind !== "integer") return undefined;
  c.log.warning(span, "comparing a pointer with an integer");
  return pointer.type;
}

/** Queues and events can be told apart, and `CLK_NULL_QUEUE` is a zero. */
function comparedHandle(operator: ComparisonOperator, a: Expr, b: Expr): CType | undefined {
  const [{ type }, other] = isEnqueueHandle(a.type) ? [a, b] : [b, a];
  if (!isEnqueueHandle(type) || (operator !== "==" && operator !== "!=")) return undefined;
  return other.type === type || (type.kind === "queue" && isNullPointer(other)) ? type : undefined;
}

function comparison(c: Checker, operator: ComparisonOperator, span: Span, a: Expr, b: Expr): Expr {
  const common =
    commonType(a, b) ?? comparedHandle(operator, a, b) ?? comparedPointer(c, span, a, b);
  if (!common) return invalidOperands(c, operator, span, a, b);
  const operands = [convert(a, common), convert(b, common)];
  if (common.kind !== "vector") {
    return convert({ kind: "compare", type: scalars.bool, span, operands, operator }, scalars.int);
  }
  const type = vectorOf(integerOfSize(common.element.size, true), common.length);
  return { kind: "compare", type, span, operands, operator };
}

function logical(c: Checker, operator: "&&" | "||", span: Span, a: Expr, b: Expr): Expr {
  if (a.type.kind === "vector" || b.type.kind === "vector") {
    const type = commonType(a, b);
    if (!type) return invalidOperands(c, operator, span, a, b);
    const test = (side: Expr): Expr =>
      comparison(c, "!=", span, convert(side, type), zeroOf(type, span));
    return arithmetic(c, operator === "&&" ? "&" : "|", span, test(a), test(b));
  }
  const [left, right] = [condition(c, a), condition(c, b)];
  if (isError(left) || isError(right)) return errorExpr(span);
  const terms = left.kind === "logical" && left.operator === operator ? left.terms : [left];
  terms.push(right);
  return convert({ kind: "logical", type: scalars.bool, span, operator, terms }, scalars.int);
}

export function binary(
  c: Checker,
  operator: BinaryOperator,
  span: Span,
  left: Expr,
  right: Expr,
): Expr {
  const a = rvalue(c, left);
  const b = rvalue(c, right);
  if (isError(a) || isError(b)) return errorExpr(span);
  switch (operator) {
    case "+":
    case "-":
      return additive(c, operator, span, a, b);
    case "*":
    case "/":
    case "%":
    case "&":
    case "|":
    case "^":
      return arithmetic(c, operator, span, a, b);
    case "<<":
    case ">>":
      return shift(c, operator, span, a, b);
    case "&&":
    case "||":
      return logical(c, operator, span, a, b);
    default:
      return comparison(c, operator, span, a, b);
  }
}

export function unary(c: Checker, operator: string, span: Span, operand: Expr): Expr {
  const expr = rvalue(c, operand);
  const { type } = expr;
  if (isError(expr)) return expr;
  if (operator === "!") {
    if (type.kind === "vector") return comparison(c, "==", span, expr, zeroOf(type, span));
    const operands = [condition(c, expr)];
    if (isError(operands[0])) return errorExpr(span);
    return convert({ kind: "complement", type: scalars.bool, span, operands }, scalars.int);
  }
  if (!(operator === "~" ? hasIntegers(type) : hasNumbers(type))) {
    return c.error(span, `'${operator}' cannot be applied to ${quoted(type)}`);
  }
  const promoted = promote(expr);
  if (operator === "+") return notAssignable(promoted);
  if (operator === "-") return negated(span, promoted);
  return { kind: "complement", type: promoted.type, span, operands: [promoted] };
}

export function comma(c: Checker, span: Span, operands: Expr[]): Expr {
  const exprs = operands.map((operand) => discarded(c, operand));
  if (exprs.some(isError)) return errorExpr(span);
  const result = exprs[exprs.length - 1];
  const statements = exprs.slice(0, -1).map((expr) => ({ kind: "expression", expr }) as const);
  return { kind: "sequence", type: result.type, span, statements, result };
}
