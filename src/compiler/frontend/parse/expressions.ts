/** Parses expressions, from the comma down to the unary operators. */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import type { ArithmeticOperator, Expr } from "../ast.js";
import { addressOf, dereference } from "../check/access.js";
import { assign, compoundAssign, increment } from "../check/assignments.js";
import { errorExpr, isError } from "../check/checker.js";
import { conditional, conditionalWithoutMiddle } from "../check/conditional.js";
import { cast, integerConstant, rvalue } from "../check/conversions.js";
import { type BinaryOperator, binary, comma, unary } from "../check/operators.js";
import { vectorLiteral } from "../check/vectors.js";
import { constantInteger } from "../lower/constants.js";
import { quoted } from "../types/names.js";
import {
  alignmentOf,
  componentType,
  isArithmetic,
  isComplete,
  type Qualified,
  scalars,
} from "../types/types.js";
import { typeName } from "./declarators.js";
import { compoundLiteral } from "./initializers.js";
import type { Parser } from "./parser.js";
import { argumentList, postfixExpression, primaryExpression } from "./primaries.js";
import { startsType } from "./specifiers.js";

/** From the loosest to the tightest. */
const precedences: ReadonlyMap<string, number> = new Map(
  ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"].flatMap((row, level) =>
    row.split(" ").map((operator) => [operator, level + 1] as const),
  ),
);

const compoundOperators: ReadonlySet<string> = new Set(
  "+= -= *= /= %= &= |= ^= <<= >>=".split(" "),
);

/** expression: assignment-expression ("," assignment-expression)* */
export function expression(p: Parser): Expr {
  const first = assignmentExpression(p);
  if (!p.at(",")) return first;
  const span = p.token;
  const operands = [first];
  while (p.accept(",")) operands.push(assignmentExpression(p));
  return comma(p.c, span, operands);
}

/** assignment-expression: conditional-expression (assignment-operator assignment-expression)? */
export function assignmentExpression(p: Parser): Expr {
  const left = conditionalExpression(p);
  const { text } = p.token;
  if (text !== "=" && !compoundOperators.has(text)) return left;
  const span = p.next();
  const right = p.nested(assignmentExpression);
  if (text === "=") return assign(p.c, span, left, right);
  return compoundAssign(p.c, text.slice(0, -1) as ArithmeticOperator, span, left, right);
}

/** conditional-expression: (binary-expression "?" expression? ":")* binary-expression */
export function conditionalExpression(p: Parser): Expr {
  let last = binaryExpression(p);
  if (!p.at("?")) return last;
  const { depth } = p;
  const arms: { span: Span; test: Expr; value: Expr | undefined }[] = [];
  while (p.at("?")) {
    const span = p.next();
    const value = p.at(":") ? undefined : p.nested(expression);
    // Lowering follows a chain in a loop only while its links are of one kind.
    const isVector = last.type.kind === "vector";
    if (!value || isVector !== (arms.at(-1)?.test.type.kind === "vector")) p.descend();
    arms.push({ span, test: last, value });
    p.expect(":");
    last = binaryExpression(p);
  }
  p.depth = depth;
  return arms.reduceRight(
    (rest, { span, test, value }) =>
      value
        ? conditional(p.c, span, test, value, rest)
        : conditionalWithoutMiddle(p.c, span, test, rest),
    last,
  );
}

/** binary-expression: cast-expression (binary-operator cast-expression)* */
function binaryExpression(p: Parser): Expr {
  let right = castExpression(p);
  const pending: { left: Expr; operator: Token; precedence: number }[] = [];
  for (;;) {
    const precedence = precedences.get(p.token.text) ?? 0;
    while (pending.length > 0 && pending[pending.length - 1].precedence >= precedence) {
      const { left, operator } = pending[pending.length - 1];
      right = binary(p.c, operator.text as BinaryOperator, operator, left, right);
      pending.pop();
    }
    if (precedence === 0) return right;
    pending.push({ left: right, operator: p.next(), precedence });
    right = castExpression(p);
  }
}

function atParenthesizedType(p: Parser): boolean {
  return p.at("(") && startsType(p, p.peek());
}

function parenthesizedType(p: Parser): Qualified {
  p.expect("(");
  const declared = p.nested(typeName);
  p.expect(")");
  return declared;
}

/**
 * cast-expression: unary-expression
 *                | "(" type-name ")" cast-expression
 *                | "(" type-name ")" braced-initializer postfix-operator*
 *                | "(" vector-type-name ")" argument-list postfix-operator*
 */
function castExpression(p: Parser): Expr {
  if (!atParenthesizedType(p)) return unaryExpression(p);
  const span = p.token;
  const declared = parenthesizedType(p);
  const { type } = declared;
  if (p.at("{")) return postfixExpression(p, () => compoundLiteral(p, span, declared));
  if (type.kind === "vector" && p.at("(") && !atParenthesizedType(p) && p.peek().text !== "{") {
    return postfixExpression(p, () => vectorLiteral(p.c, span, type, argumentList(p)));
  }
  return cast(p.c, span, type, p.nested(castExpression));
}

/** unary-expression: postfix-expression | unary-operator cast-expression | measure */
function unaryExpression(p: Parser): Expr {
  const { token, c } = p;
  switch (token.text) {
    case "+":
    case "-":
    case "~":
    case "!":
      return unary(c, token.text, token, unaryOperand(p));
    case "++":
    case "--":
      return increment(c, token.text, token, unaryOperand(p), false);
    case "*":
      return dereference(c, token, unaryOperand(p));
    case "&":
      return addressOf(c, token, unaryOperand(p));
    case "__extension__":
      return unaryOperand(p);
    case "sizeof":
    case "vec_step":
    case "_Alignof":
    case "__alignof":
    case "__alignof__":
      return measure(p);
    default:
      return postfixExpression(p, primaryExpression);
  }
}

function unaryOperand(p: Parser): Expr {
  p.next();
  return p.nested(castExpression);
}

/** The operand of `sizeof` and its kin, which is never evaluated. */
function measuredType(p: Parser): Qualified {
  const span = p.token;
  if (atParenthesizedType(p)) {
    const declared = parenthesizedType(p);
    if (!p.at("{")) return declared;
    return { type: postfixExpression(p, () => compoundLiteral(p, span, declared)).type };
  }
  const operand = p.nested(unaryExpression);
  if (operand.kind === "variable") return { type: operand.type, align: operand.variable.align };
  return "qualified" in operand ? operand.qualified : { type: operand.type };
}

/** measure: ("sizeof" | "vec_step" | "_Alignof") (unary-expression | "(" type-name ")") */
function measure(p: Parser): Expr {
  const keyword = p.next();
  const declared = measuredType(p);
  const { type } = declared;
  if (type.kind === "error") return errorExpr(keyword);
  const isStep = keyword.text === "vec_step";
  if (isStep ? !isArithmetic(componentType(type)) : !isComplete(type)) {
    return p.c.error(keyword, `'${keyword.text}' cannot be applied to ${quoted(type)}`);
  }
  if (isStep) return integerConstant(scalars.int, type.size / componentType(type).size, keyword);
  const bytes = keyword.text === "sizeof" ? type.size : alignmentOf(declared);
  return integerConstant(scalars.ulong, bytes, keyword);
}

/** constant-expression: conditional-expression. Gives nothing after reporting that it is none. */
export function constantExpression(p: Parser, what: string, hint?: string): bigint | undefined {
  const start = p.token;
  const expr = rvalue(p.c, p.nested(conditionalExpression));
  if (isError(expr)) return undefined;
  const value = expr.type.kind === "integer" ? constantInteger(expr) : undefined;
  if (value === undefined) p.c.error(start, `${what} must be a constant integer`, hint);
  return value;
}

/** A constant expression from `least` to `most`. */
export function boundedConstant(
  p: Parser,
  what: string,
  least: number,
  most: number,
): number | undefined {
  const start = p.token;
  const value = constantExpression(p, what);
  if (value === undefined) return undefined;
  if (value >= least && value <= most) return Number(value);
  p.c.error(start, `${what} must be from ${least} to ${most}, not ${value}`);
  return undefined;
}
