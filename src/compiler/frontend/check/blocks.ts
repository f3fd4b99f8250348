/**
 * Checks blocks (OpenCL C 6.14): what they capture, and their calls.
 *
 * The language's restrictions make the literal behind every block expression known. So a block is a
 * function that takes its captures before its own parameters, and has no value at run time. Evaluating
 * the literal saves each capture in a hidden variable, and a call passes those.
 */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import { type BlockLiteral, type Expr, isPrivate, type Stmt, type Variable } from "../ast.js";
import { DEVICE_ENQUEUE } from "../types/enqueue-types.js";
import { quoted } from "../types/names.js";
import { type BlockType, isComplete, sameType, voidType } from "../types/types.js";
import { dereference, variablePlace } from "./access.js";
import { type BlockBinding, type Checker, errorExpr, isError, type Scope } from "./checker.js";
import { addressOfPlace, convertImplicitly, rvalue } from "./conversions.js";
import { newVariable } from "./variables.js";

/** Reports it if this build has no device-side enqueue. `what` is the subject of the message. */
export function requireEnqueue(c: Checker, span: Span, what: string): boolean {
  if (c.hasFeature(DEVICE_ENQUEUE)) return true;
  c.error(span, `${what} needs device-side enqueue`, c.featureHint(DEVICE_ENQUEUE));
  return false;
}

/** The blocks that lie between the declaration of a name and here, from the outside in. */
function blocksSince(c: Checker, name: string): BlockLiteral[] {
  const blocks: BlockLiteral[] = [];
  let scope: Scope | undefined = c.scope;
  for (; scope && !scope.names.has(name); scope = scope.parent) {
    if (scope.block) blocks.unshift(scope.block);
  }
  return blocks;
}

/** `value` is what the variable gives just outside the block. Gives what it does inside. */
function capture(block: BlockLiteral, variable: Variable, value: Expr): Expr {
  let known = block.captures.get(variable);
  if (!known) {
    const { name, span, constant } = variable;
    const declared = { type: value.type, isConst: true, space: "private" } as const;
    const inner = { ...newVariable(name, span, declared), constant, isCaptured: true };
    known = { value, saved: newVariable(name, span, declared), inner };
    block.captures.set(variable, known);
  }
  return variablePlace(known.inner, value.span);
}

/** A variable by its name. In a block that is a copy, but an array is captured by its address. */
export function variableUse(c: Checker, variable: Variable, name: Token): Expr {
  const place = variablePlace(variable, name);
  if (!c.fn?.block || !isPrivate(variable) || isError(place)) return place;
  const blocks = blocksSince(c, name.text);
  if (blocks.length === 0) return place;
  const isArray = place.type.kind === "array";
  const outermost = isArray ? addressOfPlace(place, place.qualified, name) : place;
  const copy = blocks.reduce((value, block) => capture(block, variable, value), outermost);
  return isArray ? dereference(c, name, copy) : copy;
}

export function blockUse(c: Checker, binding: BlockBinding, name: Token): Expr {
  const { type, literal, isAutomatic } = binding;
  if (isAutomatic && blocksSince(c, name.text).length > 0) {
    const hint = "declare it inside this block, or at program scope";
    return c.error(name, `a block cannot capture the block '${name.text}'`, hint);
  }
  return literal ? { kind: "block", type, span: name, literal } : errorExpr(name);
}

/** The literal as an expression, which saves its captures. */
export function evaluatedLiteral(span: Span, type: BlockType, literal: BlockLiteral): Expr {
  const statements = [...literal.captures.values()].map(
    ({ saved, value }): Stmt => ({
      kind: "declaration",
      variable: saved,
      initializer: { kind: "value", value },
    }),
  );
  const result: Expr = { kind: "block", type, span, literal };
  return { kind: "sequence", type, span, statements, result };
}

/** For an expression of a block's type. */
export function literalOf(block: Expr): BlockLiteral {
  let last: Expr | undefined = block;
  while (last?.kind === "sequence") last = last.result;
  if (last?.kind !== "block") throw new Error("a block expression has no literal");
  return last.literal;
}

export function savedCaptures(block: Expr): Expr[] {
  const { captures } = literalOf(block);
  return [...captures.values()].map(({ saved }) => variablePlace(saved, block.span));
}

/** An expression that has the effects of `block`, and then the value of `use`. */
export function afterBlock(block: Expr, use: Expr): Expr {
  const statements: Stmt[] = [{ kind: "expression", expr: block }];
  return { kind: "sequence", type: use.type, span: use.span, statements, result: use };
}

export function callBlock(c: Checker, span: Span, block: Expr, operands: Expr[]): Expr {
  if (block.type.kind !== "block") return errorExpr(span);
  const { result, params } = block.type.signature;
  if (operands.length !== params.length) {
    const noun = params.length === 1 ? "argument" : "arguments";
    return c.error(span, `the block takes ${params.length} ${noun}, not ${operands.length}`);
  }
  const given = operands.map((operand, i) =>
    convertImplicitly(c, operand, params[i].declared.type, `in argument ${i + 1} of the block`),
  );
  if (given.some(isError) || result.kind === "error") return errorExpr(span);
  if (result !== voidType && !isComplete(result)) {
    return c.error(span, `the block returns the incomplete type ${quoted(result)}`);
  }
  const { declaration } = literalOf(block);
  if (!c.fn?.calls.has(declaration)) c.fn?.calls.set(declaration, span);
  const callee = { kind: "function", declaration } as const;
  const args = [...savedCaptures(block), ...given];
  return afterBlock(block, { kind: "call", type: result, span, callee, args });
}

/** A `return` in a block whose literal names no type. The first one settles it. */
export function inferredReturn(
  c: Checker,
  block: BlockLiteral,
  span: Span,
  operand: Expr | undefined,
): Expr | undefined {
  let value = operand && rvalue(c, operand);
  if (value?.type.kind === "block") value = c.error(span, "a block cannot return a block");
  const type = value?.type ?? voidType;
  block.inferredResult ??= type;
  const earlier = block.inferredResult;
  if (sameType(earlier, type) || type.kind === "error" || earlier.kind === "error") return value;
  return c.error(
    span,
    `the block returns ${quoted(type)} here, but ${quoted(earlier)} before`,
    "write its type after the '^'",
  );
}
