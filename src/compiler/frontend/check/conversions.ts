/** Implicit conversions and casts (OpenCL C 6.4, C99 6.3). */
import type { Span } from "../../diagnostics.js";
import { intConst } from "../../ir/constants.js";
import { ADDRESS_MASK, genericTags } from "../../ir/generic.js";
import type { Const } from "../../ir/ir.js";
import { type Expr, isPlace, type Place, type Variable } from "../ast.js";
import { convertScalar, folder, irType } from "../lower/scalars.js";
import { quoted } from "../types/names.js";
import {
  type ArithmeticType,
  type CType,
  componentType,
  type IntegerType,
  isArithmetic,
  isComplete,
  isEnqueueHandle,
  isScalar,
  type PointerType,
  pointerTo,
  type Qualified,
  sameType,
  scalars,
  voidType,
} from "../types/types.js";
import { type Checker, errorExpr, isError } from "./checker.js";
import { enclosingPointer } from "./spaces.js";

export function integerConstant(type: IntegerType, value: bigint | number, span: Span): Expr {
  return { kind: "constant", type, span, value: intConst(type.ir, value) };
}

/** Converts without asking whether the language allows it. */
export function convert(expr: Expr, type: CType): Expr {
  if (sameType(expr.type, type) || isError(expr)) return expr;
  const { span } = expr;
  if (expr.kind === "constant" && type.kind !== "vector") {
    const value = convertScalar(folder, expr.value, expr.type, type) as Const;
    return { kind: "constant", type, span, value };
  }
  return { kind: "convert", type, span, operands: [expr] };
}

export function zeroOf(type: CType, span: Span): Expr {
  const component = componentType(type);
  const value = intConst(irType(component), 0);
  return convert({ kind: "constant", type: component, span, value }, type);
}

/** The variable that a place is part of, unless a pointer leads to it. */
export function rootVariable(place: Place): Variable | undefined {
  let root = place;
  while ("base" in root) root = root.base;
  return "variable" in root ? root.variable : undefined;
}

export function addressOfPlace(place: Place, pointee: Qualified, span: Span): Expr {
  const variable = rootVariable(place);
  if (variable) variable.addressed = true;
  return { kind: "address", type: pointerTo(pointee), span, place };
}

/** An expression as an operand: an array becomes a pointer to its first element. */
export function rvalue(c: Checker, expr: Expr): Expr {
  if (!isPlace(expr)) return expr;
  const { type, span } = expr;
  if (type.kind === "array") {
    return addressOfPlace(expr, { ...expr.qualified, type: type.element, alias: undefined }, span);
  }
  if (!isComplete(type)) return c.error(span, `cannot read a value of type ${quoted(type)}`);
  return expr;
}

/** Keeps the result of a cast or of unary `+` from being assigned to. */
export function notAssignable(expr: Expr): Expr {
  if (!isPlace(expr)) return expr;
  return { kind: "sequence", type: expr.type, span: expr.span, statements: [], result: expr };
}

export function promotedType<T extends CType>(type: T): T | IntegerType {
  return type.kind === "integer" && type.size < 4 ? scalars.int : type;
}

export function promote(expr: Expr): Expr {
  return convert(expr, promotedType(expr.type));
}

/** Orders the arithmetic types so that the usual conversions pick the greater of two. */
export function rank(type: ArithmeticType): number {
  if (type.kind === "floating") return 100 + type.size;
  return type === scalars.bool ? 0 : type.size * 2 + (type.signed ? 0 : 1);
}

export function higherRanked(a: ArithmeticType, b: ArithmeticType): ArithmeticType {
  return rank(a) >= rank(b) ? a : b;
}

export function isNullPointer(expr: Expr): boolean {
  if (expr.kind !== "constant" || expr.value.bits !== 0n) return false;
  const { type } = expr;
  if (type.kind !== "pointer") return type.kind === "integer";
  return type.pointee.type === voidType && ["private", "generic"].includes(type.pointee.space);
}

/** An expression as the `bool` that `if`, `&&` and their kin test. */
export function condition(c: Checker, operand: Expr): Expr {
  const expr = rvalue(c, operand);
  if (isError(expr)) return expr;
  if (!isScalar(expr.type)) {
    const hint = expr.type.kind === "vector" ? "reduce it with any() or all()" : undefined;
    return c.error(expr.span, `a condition must be a scalar, not ${quoted(expr.type)}`, hint);
  }
  if (expr.kind === "convert" && expr.operands[0].type === scalars.bool) return expr.operands[0];
  return convert(expr, scalars.bool);
}

export function dropsQualifiers(from: Qualified, to: Qualified): boolean {
  const losesConst = from.isConst && !to.isConst && to.space !== "constant";
  return Boolean(losesConst || (from.isVolatile && !to.isVolatile));
}

/** The conversions that need neither a cast nor a warning, other than between pointers. */
function convertSilently(c: Checker, expr: Expr, type: CType): Expr | undefined {
  const from = expr.type;
  if (sameType(from, type)) return expr;
  if (isScalar(from) && type === scalars.bool) return condition(c, expr);
  if (isArithmetic(from) && isArithmetic(type)) return convert(expr, type);
  if (isArithmetic(from) && type.kind === "vector") {
    // OpenCL C 6.4.2: true sets every bit of a vector.
    if (from !== scalars.bool) return convert(expr, type);
    const operands = [convert(expr, scalars.int)];
    return convert({ kind: "negate", type: scalars.int, span: expr.span, operands }, type);
  }
  if (from.kind === "integer" && type.kind === "sampler") return convert(expr, type);
  const takesNull = type.kind === "pointer" || type.kind === "event" || type.kind === "queue";
  return takesNull && isNullPointer(expr) ? zeroOf(type, expr.span) : undefined;
}

export function mixesPointerAndInteger(a: CType, b: CType): boolean {
  return (
    (a.kind === "pointer" && b.kind === "integer") || (a.kind === "integer" && b.kind === "pointer")
  );
}

function needsTag(type: CType): boolean {
  return type.kind === "pointer" && irType(type) in genericTags;
}

/**
 * Between a pointer and an integer. Where there is a generic space the integer is that of the
 * generic pointer, so that `(char *)((size_t)array + 1)` still knows where the array is.
 */
function convertAddress(c: Checker, expr: Expr, type: CType): Expr {
  if (!c.hasGenericSpace || expr.kind === "constant") return convert(expr, type);
  const { span } = expr;
  if (needsTag(expr.type))
    return convert(convert(expr, c.declaredPointer({ type: voidType })), type);
  if (!needsTag(type)) return convert(expr, type);
  const operands = [
    convert(expr, scalars.ulong),
    integerConstant(scalars.ulong, ADDRESS_MASK, span),
  ];
  return convert({ kind: "arithmetic", operator: "&", type: scalars.ulong, span, operands }, type);
}

function cannotConvert(c: Checker, span: Span, from: CType, to: CType, where: string): Expr {
  let hint: string | undefined;
  if (from.kind === "pointer" && to.kind === "pointer") {
    hint = enclosingPointer(from, to)
      ? `use a cast or to_${to.pointee.space}()`
      : `a pointer to __${from.pointee.space} memory cannot point to __${to.pointee.space} memory`;
  } else if (from.kind === "vector" && to.kind === "vector" && from.length === to.length) {
    hint = `use convert_${to.element.name}${to.length}()`;
  }
  return c.error(span, `cannot convert ${quoted(from)} to ${quoted(to)} ${where}`, hint);
}

function warnOfPointee(c: Checker, expr: Expr, from: PointerType, to: PointerType): void {
  const [source, target] = [from.pointee.type, to.pointee.type];
  const conversion = (): string => `converting ${quoted(from)} to ${quoted(to)}`;
  if (source !== voidType && target !== voidType && !sameType(source, target)) {
    c.log.warning(expr.span, `${conversion()} mixes incompatible pointer types`);
  } else if (dropsQualifiers(from.pointee, to.pointee)) {
    c.log.warning(expr.span, `${conversion()} discards a qualifier`);
  }
}

/** Converts as assignment does. `where` ends the message: "in an assignment". */
export function convertImplicitly(c: Checker, operand: Expr, type: CType, where: string): Expr {
  const expr = rvalue(c, operand);
  const { span, type: from } = expr;
  if (isError(expr) || type.kind === "error") return errorExpr(span);
  const converted = convertSilently(c, expr, type);
  if (converted) return converted;
  if (from.kind === "pointer" && type.kind === "pointer") {
    if (enclosingPointer(type, from) !== type) return cannotConvert(c, span, from, type, where);
    warnOfPointee(c, expr, from, type);
    return convert(expr, type);
  }
  if (!mixesPointerAndInteger(from, type)) return cannotConvert(c, span, from, type, where);
  c.log.warning(span, `converting ${quoted(from)} to ${quoted(type)} without a cast`);
  return convertAddress(c, expr, type);
}

/** An expression that is evaluated for its effects alone. */
export function discarded(c: Checker, expr: Expr): Expr {
  return isPlace(expr) && expr.type === voidType ? expr : rvalue(c, expr);
}

export function cast(c: Checker, span: Span, type: CType, operand: Expr): Expr {
  const expr = type === voidType ? discarded(c, operand) : rvalue(c, operand);
  const from = expr.type;
  if (isError(expr) || type.kind === "error") return errorExpr(span);
  if (type === voidType) {
    const statements = [{ kind: "expression", expr } as const];
    return { kind: "sequence", type, span, statements, result: undefined };
  }
  const converted = convertSilently(c, expr, type);
  if (converted) return notAssignable(converted);
  if (c.dialect.library && (isEnqueueHandle(from) || isEnqueueHandle(type))) {
    return convert(expr, type);
  }
  if (mixesPointerAndInteger(from, type)) return convertAddress(c, expr, type);
  if (from.kind === "pointer" && type.kind === "pointer" && enclosingPointer(from, type)) {
    return convert(expr, type);
  }
  return cannotConvert(c, span, from, type, "in a cast");
}
