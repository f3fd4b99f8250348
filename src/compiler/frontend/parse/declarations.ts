/** Parses declarations, function definitions and the translation unit. */
import type { Span } from "../../diagnostics.js";
import { type FunctionDecl, isPrivate, type Stmt, type Variable } from "../ast.js";
import { declareFunction, startDefinition } from "../check/functions.js";
import {
  declareVariable,
  defineTentatively,
  initializeVariable,
  newVariable,
} from "../check/variables.js";
import { type FunctionType, sameQualifiers, sameType } from "../types/types.js";
import type { Attributes } from "./attributes.js";
import { blockDeclarator } from "./blocks.js";
import { type Declarator, declarator } from "./declarators.js";
import { constantExpression } from "./expressions.js";
import { initializer } from "./initializers.js";
import type { Parser } from "./parser.js";
import { pragmas } from "./pragmas.js";
import { stringBytes } from "./primaries.js";
import { declarationSpecifiers, type Specifiers } from "./specifiers.js";
import { functionBody } from "./statements.js";

/** static-assertion: "_Static_assert" "(" constant-expression ("," string-literal)? ")" ";" */
export function staticAssertion(p: Parser): void {
  const keyword = p.next();
  p.expect("(");
  const value = constantExpression(p, "a static assertion's condition");
  const bytes = p.accept(",") ? stringBytes(p) : [];
  p.expect(")");
  const reason = bytes.length > 0 ? `: ${new TextDecoder().decode(Uint8Array.from(bytes))}` : "";
  if (value === 0n) p.c.error(keyword, `static assertion failed${reason}`);
  p.expectSemicolon();
}

function typedefDeclarator(p: Parser, { name, span, declared, attributes }: Declarator): void {
  const { type } = declared;
  if (type.kind === "record") {
    type.name ??= name;
    type.alias ??= name;
  }
  const earlier = p.c.scope.names.get(name);
  const repeats =
    earlier?.kind === "typedef" &&
    (earlier.declared.type.kind === "error" ||
      (sameType(earlier.declared.type, type) && sameQualifiers(earlier.declared, declared)));
  if (repeats) p.c.scope.names.delete(name);
  const align = attributes.aligned ?? declared.align;
  p.c.bind(name, span, { kind: "typedef", span, declared: { ...declared, align } });
}

function functionDeclarator(
  p: Parser,
  { storage, isInline, isKernel }: Specifiers,
  { name, span, attributes }: Declarator,
  type: FunctionType,
): FunctionDecl {
  const { requiredLocalSize, reported, overloadable = false } = attributes;
  return declareFunction(p.c, {
    name,
    span,
    type,
    storage,
    isInline,
    isKernel,
    isOverloadable: overloadable,
    attributes: { requiredLocalSize, reported },
  });
}

/** init-declarator: declarator ("=" initializer)? */
function variableDeclarator(
  p: Parser,
  specifiers: Specifiers,
  read: Declarator,
  into: Stmt[],
): void {
  const { name, span, declared, attributes } = read;
  if (specifiers.isKernel) p.c.error(span, `'${name}' is not a function, so it cannot be a kernel`);
  const hasInitializer = p.accept("=");
  const { storage } = specifiers;
  const { aligned } = attributes;
  const variable = declareVariable(p.c, { name, span, declared, storage, aligned, hasInitializer });
  const contents = hasInitializer ? initializer(p, variable.declared.type) : undefined;
  if (contents) initializeVariable(p.c, variable, contents);
  else if (storage !== "extern") defineTentatively(p.c, variable);
  if (!isPrivate(variable) || variable.declared.type.kind === "error") return;
  p.addLocal(variable);
  into.push({ kind: "declaration", variable, initializer: contents });
}

export function bindParameters(p: Parser, type: FunctionType): Variable[] {
  return type.params.map(({ name, span, declared }) => {
    const variable = newVariable(name, span, declared);
    if (name) p.c.bind(name, span, variable);
    return variable;
  });
}

/** function-definition: declaration-specifiers declarator compound-statement */
function functionDefinition(p: Parser, fn: FunctionDecl, span: Span, type: FunctionType): void {
  const { c } = p;
  if (c.fn) p.abandon(p.token, "a function cannot be defined inside another", "is a '}' missing?");
  startDefinition(c, fn, span, type);
  c.fn = fn;
  c.enterScope();
  fn.definition = { params: bindParameters(p, type), body: functionBody(p) };
  c.leaveScope();
  c.fn = undefined;
}

/**
 * declaration: declaration-specifiers (init-declarator ("," init-declarator)*)? ";"
 *            | function-definition | static-assertion
 */
export function declaration(p: Parser, into: Stmt[], leading: Attributes = {}): void {
  if (p.at("_Static_assert")) {
    staticAssertion(p);
    return;
  }
  const specifiers = declarationSpecifiers(p, leading);
  if (p.accept(";")) return;
  do {
    const read = declarator(p, specifiers, "named");
    const { type } = read.declared;
    if (specifiers.storage === "typedef") {
      typedefDeclarator(p, read);
    } else if (type.kind === "block") {
      blockDeclarator(p, specifiers.storage, read, into);
    } else if (type.kind !== "function") {
      variableDeclarator(p, specifiers, read, into);
    } else if (read.name !== "printf" || !type.variadic) {
      const fn = functionDeclarator(p, specifiers, read, type);
      if (!p.at("{")) continue;
      functionDefinition(p, fn, read.span, type);
      return;
    }
  } while (p.accept(","));
  p.expectSemicolon();
}

/** translation-unit: (declaration | ";")* */
export function translationUnit(p: Parser): void {
  for (pragmas(p); !p.atEnd(); pragmas(p)) {
    if (!p.accept(";") && !p.accept("__extension__")) p.recovering(() => declaration(p, []));
  }
}
