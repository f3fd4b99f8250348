/** Parses statements. */
import type { Span } from "../../diagnostics.js";
import type { Expr, Label, Stmt } from "../ast.js";
import { inferredReturn } from "../check/blocks.js";
import { errorExpr, isError } from "../check/checker.js";
import { condition, convertImplicitly, discarded } from "../check/conversions.js";
import { quoted } from "../types/names.js";
import { voidType } from "../types/types.js";
import { type Attributes, attributes } from "./attributes.js";
import { declaration } from "./declarations.js";
import { expression } from "./expressions.js";
import { checkGotos, gotoStatement, labels, switchStatement } from "./labels.js";
import type { JumpTargets, Parser } from "./parser.js";
import { pragmas } from "./pragmas.js";
import { atUnknownType, startsType } from "./specifiers.js";

function block(statements: Stmt[]): Stmt {
  return statements.length === 1 ? statements[0] : { kind: "block", statements };
}

function atDeclaration(p: Parser): boolean {
  return startsType(p, p.token) || p.at("_Static_assert") || atUnknownType(p);
}

/** block-item: labels attributes (declaration | statement). Appends it to `into`. */
function blockItem(p: Parser, into: Stmt[]): void {
  if (labels(p, into) && p.at("}")) return;
  const unroll = pragmas(p);
  if (p.at("__extension__") && startsType(p, p.peek())) p.next();
  const leading: Attributes = attributes(p, {});
  if (atDeclaration(p)) declaration(p, into, leading);
  else into.push(statement(p, leading.unroll ?? unroll));
}

/** "{" block-item* "}", in the current scope. FP_CONTRACT holds to the end of a block. */
function blockItems(p: Parser): Stmt[] {
  const statements: Stmt[] = [];
  const { contracts } = p.c;
  p.expect("{");
  while (!p.at("}")) {
    if (p.atEnd()) p.expected("'}'");
    p.recovering(() => blockItem(p, statements));
  }
  pragmas(p);
  p.c.contracts = contracts;
  p.next();
  return statements;
}

/** compound-statement: "{" block-item* "}" */
function compoundStatement(p: Parser): Stmt[] {
  p.c.enterScope();
  const statements = p.nested(blockItems);
  p.c.leaveScope();
  return statements;
}

/** The statement that `if`, a loop or `switch` governs. */
export function substatement(p: Parser, targets?: JumpTargets): Stmt {
  const outer = p.jumps;
  if (targets) p.jumps = { ...outer, ...targets };
  let statements: Stmt[] = [];
  if (p.at("{")) {
    statements = compoundStatement(p);
  } else {
    p.c.enterScope();
    p.nested(() => blockItem(p, statements));
    p.c.leaveScope();
  }
  p.jumps = outer;
  return block(statements);
}

function parenthesizedCondition(p: Parser): Expr {
  p.expect("(");
  const test = condition(p.c, expression(p));
  p.expect(")");
  return test;
}

/** if-statement: "if" "(" expression ")" statement ("else" statement)? */
function ifStatement(p: Parser): Stmt {
  const { labelCount } = p;
  const arms: { condition: Expr; body: Stmt }[] = [];
  let otherwise: Stmt | undefined;
  while (!otherwise && p.accept("if")) {
    arms.push({ condition: parenthesizedCondition(p), body: substatement(p) });
    if (!p.accept("else")) break;
    if (!p.at("if")) otherwise = substatement(p);
  }
  return { kind: "if", arms, otherwise, hasLabels: p.labelCount > labelCount };
}

function loopLabels(span: Span): { breakLabel: Label; continueLabel: Label } {
  return { breakLabel: { span }, continueLabel: { span } };
}

/** while-statement: "while" "(" expression ")" statement */
function whileStatement(p: Parser, unroll: number | undefined): Stmt {
  const span = p.next();
  const targets = loopLabels(span);
  const condition = parenthesizedCondition(p);
  const body = substatement(p, targets);
  return { kind: "loop", span, testsFirst: true, condition, body, unroll, ...targets };
}

/** do-statement: "do" statement "while" "(" expression ")" ";" */
function doStatement(p: Parser, unroll: number | undefined): Stmt {
  const span = p.next();
  const targets = loopLabels(span);
  const body = substatement(p, targets);
  p.expect("while");
  const condition = parenthesizedCondition(p);
  p.expectSemicolon();
  return { kind: "loop", span, testsFirst: false, condition, body, unroll, ...targets };
}

/** for-statement: "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement */
function forStatement(p: Parser, unroll: number | undefined): Stmt {
  const { c } = p;
  const span = p.next();
  const statements: Stmt[] = [];
  p.expect("(");
  c.enterScope();
  if (atDeclaration(p)) declaration(p, statements);
  else statements.push(expressionStatement(p));
  const test = p.at(";") ? undefined : condition(c, expression(p));
  p.expect(";");
  const step = p.at(")") ? undefined : discarded(c, expression(p));
  p.expect(")");
  const targets = loopLabels(span);
  const body = substatement(p, targets);
  c.leaveScope();
  const parts = { condition: test, body, step, unroll, ...targets };
  return block([...statements, { kind: "loop", span, testsFirst: true, ...parts }]);
}

/** `break` and `continue`. */
function leaveStatement(p: Parser, label: Label | undefined, where: string): Stmt {
  const span = p.next();
  if (!label) p.c.error(span, `'${span.text}' must be inside ${where}`);
  p.expectSemicolon();
  return label ? { kind: "goto", span, label } : block([]);
}

function returnedValue(p: Parser, keyword: Span): Expr | undefined {
  const { c } = p;
  const literal = c.fn?.block;
  if (literal?.infersResult) {
    return inferredReturn(c, literal, keyword, p.at(";") ? undefined : expression(p));
  }
  const result = c.fn?.type.result ?? voidType;
  const subject = literal ? "the block" : `'${c.fn?.name}'`;
  if (p.at(";")) {
    if (result === voidType || result.kind === "error") return undefined;
    return c.error(keyword, `${subject} must return a value of type ${quoted(result)}`);
  }
  const value = expression(p);
  if (result !== voidType) return convertImplicitly(c, value, result, "in a return");
  if (value.type === voidType || isError(value)) return value;
  return c.error(keyword, `${subject} returns void, so it cannot return a value`);
}

/** return-statement: "return" expression? ";" */
function returnStatement(p: Parser): Stmt {
  const span = p.next();
  const value = returnedValue(p, span);
  p.expectSemicolon();
  return { kind: "return", span, value };
}

/** expression-statement: expression? ";" */
function expressionStatement(p: Parser): Stmt {
  if (p.accept(";")) return block([]);
  const expr = discarded(p.c, expression(p));
  p.expectSemicolon();
  return { kind: "expression", expr };
}

function statement(p: Parser, unroll: number | undefined): Stmt {
  switch (p.token.text) {
    case "{":
      return { kind: "block", statements: compoundStatement(p) };
    case "if":
      return ifStatement(p);
    case "while":
      return whileStatement(p, unroll);
    case "do":
      return doStatement(p, unroll);
    case "for":
      return forStatement(p, unroll);
    case "switch":
      return switchStatement(p);
    case "break":
      return leaveStatement(p, p.jumps.breakLabel, "a loop or a switch");
    case "continue":
      return leaveStatement(p, p.jumps.continueLabel, "a loop");
    case "goto":
      return gotoStatement(p);
    case "return":
      return returnStatement(p);
    default:
      return expressionStatement(p);
  }
}

/** GNU's `({ ... })`, whose value is that of its last statement. */
export function statementExpression(p: Parser, span: Span): Expr {
  const { c, jumps } = p;
  if (!c.fn) p.abandon(span, "a statement expression must be inside a function");
  const { errorCount } = c.log;
  p.jumps = { ...jumps, openSwitch: undefined, region: { parent: jumps.region } };
  const statements = compoundStatement(p);
  p.jumps = jumps;
  if (c.log.errorCount > errorCount) return errorExpr(span);
  const last = statements.at(-1);
  const result = last?.kind === "expression" ? last.expr : undefined;
  if (result) statements.pop();
  return { kind: "sequence", type: result?.type ?? voidType, span, statements, result };
}

/** It shares its scope with the parameters. */
export function functionBody(p: Parser): Stmt {
  const { errorCount } = p.c.log;
  p.labels = new Map();
  p.locals = [];
  const statements = blockItems(p);
  // After a syntax error, a label may be in the text that was skipped.
  if (p.c.log.errorCount === errorCount) checkGotos(p);
  return block(statements);
}
