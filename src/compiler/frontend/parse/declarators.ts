/** Parses declarators, which derive pointers, arrays and functions from the specifiers' type. */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import { requireEnqueue } from "../check/blocks.js";
import { quoted } from "../types/names.js";
import {
  arrayOf,
  blockOf,
  type CType,
  errorType,
  functionOf,
  isArithmetic,
  isComplete,
  type Parameter,
  type Qualified,
  scalars,
  vectorLengths,
  vectorOf,
  voidType,
} from "../types/types.js";
import { type Attributes, attributes } from "./attributes.js";
import { constantExpression } from "./expressions.js";
import type { Parser } from "./parser.js";
import {
  declarationSpecifiers,
  type Qualifiers,
  qualifier,
  type Specifiers,
  startsType,
} from "./specifiers.js";
import { limitTypeSize } from "./tags.js";

export interface Declarator {
  /** Empty if there is none. */
  name: string;
  span: Span;
  declared: Qualified;
  /** The specifiers' and its own. */
  attributes: Attributes;
}

/** A parameter may have a name or not. */
type Naming = "named" | "abstract" | "parameter";

/** Makes the next type from the one before it. */
type Derivation = (from: Qualified) => Qualified;

interface Reading {
  naming: Naming;
  name: Token | undefined;
  attributes: Attributes;
}

/** Reads a `*` or a `^`, and the qualifiers after it. */
function derivationQualifiers(p: Parser, reading: Reading): Qualifiers {
  p.next();
  const qualifiers: Qualifiers = {};
  do attributes(p, reading.attributes);
  while (qualifier(p, qualifiers));
  return qualifiers;
}

function pointerDerivation(p: Parser, reading: Reading): Derivation {
  const star = p.token;
  const qualifiers = derivationQualifiers(p, reading);
  return (from) => {
    const { kind } = from.type;
    if (
      kind !== "function" &&
      kind !== "block" &&
      kind !== "image" &&
      kind !== "sampler" &&
      kind !== "pipe"
    ) {
      return { ...qualifiers, type: p.c.declaredPointer(from) };
    }
    return { type: p.c.typeError(star, `OpenCL C has no pointers to ${kind}s`) };
  };
}

export function blockType(p: Parser, caret: Span, signature: CType): CType {
  if (signature.kind !== "function") {
    const hint = "declare a block as in 'int (^name)(int)'";
    return p.c.typeError(caret, `'^' needs a function's type, not ${quoted(signature)}`, hint);
  }
  if (!signature.variadic) return blockOf(signature);
  return p.c.typeError(caret, "a block cannot take a variable number of arguments");
}

function blockDerivation(p: Parser, reading: Reading): Derivation {
  const caret = p.token;
  const qualifiers = derivationQualifiers(p, reading);
  if (!requireEnqueue(p.c, caret, "a block")) return () => ({ type: errorType });
  return (from) => ({ ...qualifiers, type: blockType(p, caret, from.type) });
}

function arrayType(p: Parser, span: Span, element: CType, length: bigint | undefined): CType {
  if (length !== undefined && length < 0n) {
    return p.c.typeError(span, `an array cannot have the length ${length}`);
  }
  if (!isComplete(element) || ["image", "sampler", "pipe"].includes(element.kind)) {
    return p.c.typeError(span, `an array cannot have elements of type ${quoted(element)}`);
  }
  return limitTypeSize(p, span, arrayOf(element, length === undefined ? length : Number(length)));
}

/** array-suffix: "[" (qualifier | "static")* constant-expression? "]" */
function arrayDerivation(p: Parser): Derivation {
  const open = p.next();
  const pointerQualifiers: Qualifiers = {};
  while (qualifier(p, pointerQualifiers) || p.accept("static"));
  const isUnsized = p.at("]");
  const length = isUnsized
    ? undefined
    : constantExpression(p, "an array's length", "OpenCL C has no variable-length arrays");
  p.expect("]");
  if (!isUnsized && length === undefined) return () => ({ type: errorType });
  const { isRestrict } = pointerQualifiers;
  return (from) => {
    const type = arrayType(p, open, from.type, length);
    return { ...from, type, alias: undefined, isRestrict };
  };
}

function parameterType(p: Parser, { name, span, declared }: Declarator): Qualified {
  const { type, space, isRestrict } = declared;
  if (type.kind === "array") {
    const pointee = { ...declared, type: type.element, alias: undefined };
    return { type: p.c.declaredPointer(pointee), isRestrict, space: "private" };
  }
  let problem: CType | undefined;
  if (type === voidType || type.kind === "function" || type.kind === "block") {
    problem = p.c.typeError(span, `a parameter cannot have the type ${quoted(type)}`);
  } else if (space && space !== "private" && type.kind !== "error") {
    const hint = "only what a pointer points to can be";
    problem = p.c.typeError(span, `the parameter '${name}' cannot be __${space}`, hint);
  }
  return { ...declared, type: problem ?? type, space: "private" };
}

/** parameter-list: "(" ("void" | parameter ("," parameter)* ("," "...")?)? ")" */
export function functionDerivation(p: Parser): Derivation {
  const open = p.next();
  const params: Parameter[] = [];
  let variadic = false;
  if (p.at("void") && p.peek().text === ")") p.next();
  while (!p.at(")") && !variadic) {
    if (params.length > 0 && !p.accept(",")) p.expected("',' or ')'");
    variadic = p.accept("...");
    if (variadic) continue;
    const read = declarator(p, declarationSpecifiers(p), "parameter");
    params.push({ name: read.name, span: read.span, declared: parameterType(p, read) });
  }
  p.expect(")");
  return ({ type }) => {
    const canReturn = !["array", "function", "pipe", "block"].includes(type.kind);
    const result = canReturn
      ? type
      : p.c.typeError(open, `a function cannot return ${quoted(type)}`);
    return { type: functionOf(result, params, variadic) };
  };
}

/** Tells a parenthesized declarator from the parameter list of an abstract one. */
function atInnerDeclarator(p: Parser, naming: Naming): boolean {
  if (!p.at("(")) return false;
  const next = p.peek();
  return naming === "named" || (next.text !== ")" && !startsType(p, next));
}

/** derivations: (("*" | "^") qualifier*)* (identifier | "(" derivations ")")? (array-suffix | parameter-list)* */
function derivations(p: Parser, reading: Reading): Derivation[] {
  const pointers: Derivation[] = [];
  while (p.at("*") || p.at("^")) {
    pointers.push((p.at("*") ? pointerDerivation : blockDerivation)(p, reading));
  }
  let inner: Derivation[] = [];
  if (atInnerDeclarator(p, reading.naming)) {
    p.next();
    inner = p.nested(() => derivations(p, reading));
    p.expect(")");
  } else if (reading.naming === "named" || (reading.naming === "parameter" && p.atIdentifier())) {
    reading.name = p.identifier("a name");
  }
  const suffixes: Derivation[] = [];
  while (p.at("[") || p.at("(")) {
    suffixes.push(p.at("[") ? arrayDerivation(p) : p.nested(functionDerivation));
  }
  return pointers.concat(suffixes.reverse(), inner);
}

function vectorized(p: Parser, base: Qualified, { vector }: Attributes): Qualified {
  const { type } = base;
  if (!vector || type.kind === "error") return base;
  const length = vector.inBytes ? vector.count / type.size : vector.count;
  if (isArithmetic(type) && type !== scalars.bool && vectorLengths.includes(length)) {
    return { ...base, type: vectorOf(type, length), alias: undefined };
  }
  return { type: p.c.typeError(vector.span, `there is no vector of ${length} ${quoted(type)}`) };
}

/** declarator: attributes derivations attributes */
export function declarator(p: Parser, specifiers: Specifiers, naming: Naming): Declarator {
  const start = p.token;
  const reading: Reading = { naming, name: undefined, attributes: { ...specifiers.attributes } };
  attributes(p, reading.attributes);
  const steps = derivations(p, reading);
  attributes(p, reading.attributes);
  let declared = vectorized(p, specifiers.base, reading.attributes);
  for (const derive of steps) {
    const derived = derive(declared);
    // What is built on a wrong type is wrong too, but a function's body is still worth checking.
    const isWrong = declared.type.kind === "error" && derived.type.kind !== "function";
    if (!isWrong) declared = derived;
    p.limitDepth(declared.type.depth);
  }
  const { name } = reading;
  return { name: name?.text ?? "", span: name ?? start, declared, attributes: reading.attributes };
}

/** type-name: declaration-specifiers declarator */
export function typeName(p: Parser): Qualified {
  const start = p.token;
  const specifiers = declarationSpecifiers(p);
  if (specifiers.storage) p.c.error(start, `a type name cannot be ${specifiers.storage}`);
  return declarator(p, specifiers, "abstract").declared;
}
