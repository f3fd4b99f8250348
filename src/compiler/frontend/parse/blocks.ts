/** Parses block literals, and the declarations of block variables. */
import type { Span } from "../../diagnostics.js";
import type { BlockLiteral, Expr, FunctionDecl, Stmt } from "../ast.js";
import { evaluatedLiteral, literalOf, requireEnqueue } from "../check/blocks.js";
import { type BlockBinding, errorExpr, isError } from "../check/checker.js";
import { convertImplicitly } from "../check/conversions.js";
import { startDefinition } from "../check/functions.js";
import type { StorageClass } from "../check/variables.js";
import { type BlockType, type FunctionType, functionOf, voidType } from "../types/types.js";
import { attributes } from "./attributes.js";
import { bindParameters } from "./declarations.js";
import { blockType, type Declarator, functionDerivation, typeName } from "./declarators.js";
import { assignmentExpression } from "./expressions.js";
import type { Parser } from "./parser.js";
import { functionBody } from "./statements.js";

/** block-head: parameter-list? | type-name */
function blockHead(p: Parser): FunctionType {
  if (p.at("{")) return functionOf(voidType, [], false);
  const { type } = p.at("(") ? functionDerivation(p)({ type: voidType }) : typeName(p);
  if (type.kind === "function") return type;
  if (type.kind === "array" || type.kind === "block") p.expected("the block's parameters");
  return functionOf(type, [], false);
}

function newLiteral(p: Parser, span: Span, type: FunctionType, infers: boolean): BlockLiteral {
  const declaration: FunctionDecl = {
    name: `${p.c.fn?.name ?? "program"}.block`,
    span,
    type,
    linkage: "internal",
    isKernel: false,
    isOverloadable: false,
    isLibrary: false,
    attributes: {},
    calls: new Map(),
  };
  p.c.unit.functions.push(declaration);
  declaration.block = { declaration, captures: new Map(), infersResult: infers };
  return declaration.block;
}

/** No jump leaves a block, and its labels are its own. */
function blockBody(p: Parser, literal: BlockLiteral): void {
  const { c, labels, locals, jumps } = p;
  const { fn } = c;
  const { declaration } = literal;
  c.fn = declaration;
  c.enterScope();
  c.scope.block = literal;
  p.jumps = {};
  const params = bindParameters(p, declaration.type);
  const body = functionBody(p);
  c.leaveScope();
  c.fn = fn;
  Object.assign(p, { labels, locals, jumps });

  const captures = [...literal.captures.values()];
  const all = [...captures.map(({ inner }) => inner), ...params];
  declaration.definition = { params: all, body };
  declaration.type = functionOf(literal.inferredResult ?? declaration.type.result, all, false);
  for (const { saved } of captures) p.addLocal(saved);
}

/**
 * block-literal: "^" attributes block-head compound-statement
 *
 * A `variable` that it initializes may be used in its body, so that a block can enqueue itself.
 */
export function blockLiteral(p: Parser, variable?: BlockBinding): Expr {
  const { c } = p;
  const span = p.next();
  const isAllowed = requireEnqueue(c, span, "a block");
  attributes(p, {});
  const infers = p.at("{") || p.at("(");
  const head = p.nested(blockHead);
  if (!p.at("{")) p.expected("the block's '{'");
  const literal = newLiteral(p, span, head, infers);
  if (variable) variable.literal = literal;
  startDefinition(c, literal.declaration, span, head);
  p.nested(() => blockBody(p, literal));
  const signature = functionOf(literal.declaration.type.result, head.params, head.variadic);
  const type = blockType(p, span, signature);
  const isValid = isAllowed && type.kind === "block" && signature.result.kind !== "error";
  return isValid ? evaluatedLiteral(span, type, literal) : errorExpr(span);
}

function misdeclaration(
  p: Parser,
  storage: StorageClass | undefined,
  { name, declared: { space } }: Declarator,
): string | undefined {
  if (storage === "extern") return `the block '${name}' cannot be extern`;
  if (space === "local" || space === "generic") return `the block '${name}' cannot be __${space}`;
  return p.at("=") ? undefined : `the block '${name}' needs an initializer, since it is const`;
}

function blockInitializer(p: Parser, binding: BlockBinding): Expr {
  const mayUseItself = p.at("^") && !binding.isAutomatic;
  const value = mayUseItself ? blockLiteral(p, binding) : p.nested(assignmentExpression);
  return convertImplicitly(p.c, value, binding.type, "in an initializer");
}

/** block-declarator: declarator "=" assignment-expression. Appends its effects to `into`. */
export function blockDeclarator(
  p: Parser,
  storage: StorageClass | undefined,
  read: Declarator,
  into: Stmt[],
): void {
  const { c } = p;
  const { name, span, declared } = read;
  const problem = misdeclaration(p, storage, read);
  if (problem) c.error(span, problem);
  const isAutomatic = Boolean(c.fn) && !storage && (declared.space ?? "private") === "private";
  const type = declared.type as BlockType;
  const binding: BlockBinding = { kind: "block", span, type, isAutomatic, literal: undefined };
  c.bind(name, span, binding);
  if (!p.accept("=")) return;
  const value = blockInitializer(p, binding);
  binding.literal = isError(value) ? undefined : literalOf(value);
  const [captured] = binding.literal?.captures.keys() ?? [];
  if (captured && !isAutomatic) {
    c.error(
      span,
      `the block '${name}' outlives its function, so it cannot capture '${captured.name}'`,
    );
  }
  into.push({ kind: "expression", expr: value });
}
