/** Parses primary expressions, and the postfix operators that follow them. */
import type { Token } from "../../preprocess/token.js";
import type { Expr } from "../ast.js";
import { addressOf, dereference, member, pointedMember, subscript } from "../check/access.js";
import { increment } from "../check/assignments.js";
import { blockUse, callBlock, variableUse } from "../check/blocks.js";
import { call, undeclared } from "../check/calls.js";
import { errorExpr, isError } from "../check/checker.js";
import { convert, integerConstant, zeroOf } from "../check/conversions.js";
import { stringLiteral } from "../check/variables.js";
import { pointerTo, scalars } from "../types/types.js";
import { blockLiteral } from "./blocks.js";
import { typeName } from "./declarators.js";
import { assignmentExpression, expression } from "./expressions.js";
import { appendQuotedBytes, characterLiteral, numberLiteral } from "./literals.js";
import type { Parser } from "./parser.js";
import { statementExpression } from "./statements.js";

/** The enumerators of OpenCL C 3.0's `memory_order` and `memory_scope`. */
export const builtinEnumerators: ReadonlyMap<string, number> = new Map([
  ["memory_order_relaxed", 0],
  ["memory_order_acquire", 2],
  ["memory_order_release", 3],
  ["memory_order_acq_rel", 4],
  ["memory_order_seq_cst", 5],
  ["memory_scope_work_item", 0],
  ["memory_scope_work_group", 1],
  ["memory_scope_device", 2],
  ["memory_scope_all_svm_devices", 3],
  ["memory_scope_all_devices", 3],
  ["memory_scope_sub_group", 4],
]);

/** argument-list: "(" (assignment-expression ("," assignment-expression)*)? ")" */
export function argumentList(p: Parser): Expr[] {
  p.expect("(");
  const args: Expr[] = [];
  if (p.accept(")")) return args;
  do args.push(p.nested(assignmentExpression));
  while (p.accept(","));
  p.expect(")");
  return args;
}

/** string-literal+, as bytes without the terminating zero. */
export function stringBytes(p: Parser): number[] {
  if (p.token.kind !== "string") p.expected("a string");
  const bytes: number[] = [];
  while (p.token.kind === "string") appendQuotedBytes(p.c, p.next(), bytes);
  return bytes;
}

function terminated(bytes: ArrayLike<number>): Uint8Array {
  const result = new Uint8Array(bytes.length + 1);
  result.set(bytes);
  return result;
}

/** offset-of: "__builtin_offsetof" "(" type-name "," identifier postfix-operator* ")" */
function offsetOf(p: Parser, span: Token): Expr {
  const { c } = p;
  p.expect("(");
  const declared = p.nested(typeName);
  p.expect(",");
  const object = dereference(c, span, zeroOf(pointerTo(declared), span));
  const place = postfixExpression(p, () => member(c, object, p.identifier("a member's name")));
  p.expect(")");
  return convert(addressOf(c, span, place), scalars.ulong);
}

function unboundName(p: Parser, name: Token): Expr {
  const { c } = p;
  const { text } = name;
  const enumerator = builtinEnumerators.get(text);
  if (enumerator !== undefined) return integerConstant(scalars.int, enumerator, name);
  if (text === "__func__" || text === "__FUNCTION__") {
    return stringLiteral(name, terminated(new TextEncoder().encode(c.fn?.name ?? "")));
  }
  if (c.dialect.findBuiltin(text).length > 0)
    return c.error(name, `the function '${text}' can only be called`);
  return undeclared(c, name, `'${text}' is not declared`);
}

function namedValue(p: Parser, name: Token): Expr {
  const binding = p.c.lookUp(name.text);
  switch (binding?.kind) {
    case undefined:
      return unboundName(p, name);
    case "variable":
      return variableUse(p.c, binding, name);
    case "block":
      return blockUse(p.c, binding, name);
    case "enumerator":
      return { kind: "constant", type: binding.type, span: name, value: binding.value };
    case "functions":
      return p.c.error(name, `the function '${name.text}' can only be called`);
    case "typedef":
      return p.abandon(name, `expected an expression, found the type '${name.text}'`);
    case "undeclared":
      return errorExpr(name);
  }
}

/** parenthesized: "(" expression ")" | "(" compound-statement ")" | "(" identifier ")" argument-list */
function parenthesized(p: Parser): Expr {
  const open = p.next();
  if (p.atIdentifier() && p.peek().text === ")" && p.peek(2).text === "(") {
    const name = p.next();
    p.next();
    return call(p.c, name, argumentList(p));
  }
  p.descend();
  const inner = p.at("{") ? statementExpression(p, open) : expression(p);
  p.depth--;
  p.expect(")");
  return inner;
}

/** primary-expression: literal | identifier argument-list? | parenthesized | offset-of | block-literal */
export function primaryExpression(p: Parser): Expr {
  const { token, c } = p;
  if (token.kind === "number") return numberLiteral(c, p.next());
  if (token.kind === "char") return characterLiteral(c, p.next());
  if (token.kind === "string") return stringLiteral(token, terminated(stringBytes(p)));
  if (p.at("(")) return parenthesized(p);
  if (p.at("^")) return blockLiteral(p);
  if (p.accept("true")) return integerConstant(scalars.bool, 1, token);
  if (p.accept("false")) return integerConstant(scalars.bool, 0, token);
  const name = p.identifier("an expression");
  if (!p.at("(")) return namedValue(p, name);
  return name.text === "__builtin_offsetof" ? offsetOf(p, name) : call(c, name, argumentList(p));
}

/** postfix-operator: "[" expression "]" | "." identifier | "->" identifier | "++" | "--" */
function postfixOperator(p: Parser, operand: Expr): Expr | undefined {
  const { token, c } = p;
  switch (token.text) {
    case "[": {
      p.next();
      const index = p.nested(expression);
      p.expect("]");
      return subscript(c, token, operand, index);
    }
    case ".":
      p.next();
      return member(c, operand, p.identifier("a member's name"));
    case "->":
      p.next();
      return pointedMember(c, token, operand, p.identifier("a member's name"));
    case "++":
    case "--":
      return increment(c, token.text, p.next(), operand, true);
    case "(": {
      const args = argumentList(p);
      if (operand.type.kind === "block") return callBlock(c, token, operand, args);
      return isError(operand) ? operand : c.error(token, "only a function can be called");
    }
    default:
      return undefined;
  }
}

/** postfix-expression: primary-expression postfix-operator* */
export function postfixExpression(p: Parser, primary: (p: Parser) => Expr): Expr {
  const outer = p.deepest;
  p.deepest = p.depth;
  let expr = primary(p);
  for (let next = postfixOperator(p, expr); next; next = postfixOperator(p, expr)) {
    // Each operator puts all that came before it one level deeper in the tree.
    p.reach(p.deepest + 1);
    expr = next;
  }
  p.deepest = Math.max(outer, p.deepest);
  return expr;
}
