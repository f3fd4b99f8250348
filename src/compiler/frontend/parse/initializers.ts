/** Parses initializers, with designators and with braces left out (C99 6.7.8). */
import type { Span } from "../../diagnostics.js";
import type { Expr, Initializer } from "../ast.js";
import { memberPath, variablePlace } from "../check/access.js";
import { errorExpr, isError } from "../check/checker.js";
import { convertImplicitly, integerConstant } from "../check/conversions.js";
import { checkedVariable, initializeVariable } from "../check/variables.js";
import { bracedVector } from "../check/vectors.js";
import { MAX_VARIABLE_BYTES } from "../limits.js";
import { partOf } from "../types/layout.js";
import { quoted } from "../types/names.js";
import {
  type ArrayType,
  type CType,
  errorType,
  type IntegerType,
  isAggregate,
  type Qualified,
  type RecordType,
  scalars,
} from "../types/types.js";
import { assignmentExpression, boundedConstant } from "./expressions.js";
import type { Parser } from "./parser.js";

/** The next part to be initialized in one aggregate. */
interface Cursor {
  readonly type: ArrayType | RecordType;
  readonly elements: Map<number, Initializer>;
  index: number;
}

/** Cursors from the aggregate that the braces belong to, down through those without braces. */
type Path = Cursor[];

function innermost(path: Path): Cursor {
  return path[path.length - 1];
}

function partCount({ type }: Cursor): number {
  return type.kind === "array" ? (type.length ?? MAX_VARIABLE_BYTES) : (type.fields?.length ?? 0);
}

function currentType({ type, index }: Cursor): CType {
  return partOf(type, index)[0];
}

function isUnion({ type }: Cursor): boolean {
  return type.kind === "record" && type.keyword === "union";
}

function setCurrent(cursor: Cursor, initializer: Initializer): void {
  if (isUnion(cursor)) cursor.elements.clear();
  cursor.elements.set(cursor.index, initializer);
}

/** Goes into the current part, keeping what earlier designators gave it. */
function enterCurrent(p: Parser, span: Span, path: Path): void {
  const cursor = innermost(path);
  const type = currentType(cursor);
  if (!isAggregate(type)) p.abandon(span, `${quoted(type)} has no parts to designate`);
  const earlier = cursor.elements.get(cursor.index);
  const elements = earlier?.kind === "aggregate" ? earlier.elements : new Map();
  setCurrent(cursor, { kind: "aggregate", elements });
  path.push({ type, elements, index: 0 });
  if (type.size === 0) p.abandon(span, `${quoted(type)} has no room for a value`);
}

function advance(path: Path): void {
  for (;;) {
    const cursor = innermost(path);
    cursor.index = isUnion(cursor) ? partCount(cursor) : cursor.index + 1;
    if (path.length === 1 || cursor.index < partCount(cursor)) return;
    path.pop();
  }
}

/** designator: "[" constant-expression "]" | "." identifier. Tells whether it is valid. */
function designator(p: Parser, path: Path): boolean {
  const opener = p.next();
  const cursor = innermost(path);
  const { type } = cursor;
  if ((opener.text === "[") !== (type.kind === "array")) {
    p.abandon(opener, `'${opener.text}' cannot designate a part of ${quoted(type)}`);
  }
  if (type.kind === "array") {
    const index = boundedConstant(p, "a designator's index", 0, partCount(cursor) - 1);
    p.expect("]");
    cursor.index = index ?? 0;
    return index !== undefined;
  }
  const indices = memberPath(p.c, type, p.identifier("a member's name"));
  indices?.forEach((index, level) => {
    if (level > 0) enterCurrent(p, opener, path);
    innermost(path).index = index;
  });
  return indices !== undefined;
}

function atDesignator(p: Parser): boolean {
  return p.at("[") || p.at(".");
}

/** designation: designator+ "=" */
function designation(p: Parser, path: Path): void {
  path.length = 1;
  for (;;) {
    if (!designator(p, path)) p.abandonSilently();
    if (!atDesignator(p)) break;
    enterCurrent(p, p.token, path);
  }
  p.expect("=");
}

function isCharacterArray(type: CType): type is ArrayType & { element: IntegerType } {
  return type.kind === "array" && (type.element === scalars.char || type.element === scalars.uchar);
}

/** An initializer that is one expression. */
function valueInitializer(p: Parser, type: CType, value: Expr): Initializer {
  const { span } = value;
  if (value.kind === "string" && isCharacterArray(type)) {
    const bytes = value.variable.data?.bytes ?? new Uint8Array();
    if (bytes.length - 1 > (type.length ?? Infinity)) {
      p.c.log.warning(span, `the string is too long for ${quoted(type)}`);
    }
    const elements = new Map<number, Initializer>();
    bytes.subarray(0, type.length).forEach((byte, index) => {
      elements.set(index, { kind: "value", value: integerConstant(type.element, byte, span) });
    });
    return { kind: "aggregate", elements };
  }
  if (value.kind === "compoundLiteral" && value.type === type) return value.initializer;
  if (type.kind === "array" && !isError(value)) {
    return { kind: "value", value: p.c.error(span, "an array's initializer needs braces") };
  }
  return { kind: "value", value: convertImplicitly(p.c, value, type, "in an initializer") };
}

function takesWhole(type: CType, value: Expr): boolean {
  if (!isAggregate(type) || isError(value)) return true;
  return value.kind === "string"
    ? isCharacterArray(type)
    : type.kind === "record" && type === value.type;
}

function nextElement(p: Parser, path: Path): void {
  if (p.at("{")) {
    const cursor = innermost(path);
    const type = currentType(cursor);
    if (type.kind === "array" && type.length === undefined) enterCurrent(p, p.token, path);
    setCurrent(cursor, initializer(p, type));
    return;
  }
  const value = assignmentExpression(p);
  while (!takesWhole(currentType(innermost(path)), value)) enterCurrent(p, value.span, path);
  const cursor = innermost(path);
  setCurrent(cursor, valueInitializer(p, currentType(cursor), value));
}

/** Calls `item` for each one up to the closing brace. */
function commaSeparated(p: Parser, item: () => void): void {
  while (!p.accept("}")) {
    item();
    if (!p.at("}") && !p.accept(",")) p.expected("',' or '}'");
  }
}

function skipExcess(p: Parser, type: CType, isFirst: boolean): void {
  if (isFirst) p.c.log.warning(p.token, `${quoted(type)} has no room for this initializer`);
  initializer(p, errorType);
}

function aggregateInitializer(p: Parser, type: ArrayType | RecordType): Initializer {
  const root: Cursor = { type, elements: new Map(), index: 0 };
  const path = [root];
  let excess = 0;
  commaSeparated(p, () => {
    if (atDesignator(p)) designation(p, path);
    if (root.index >= partCount(root)) {
      skipExcess(p, type, excess++ === 0);
    } else {
      nextElement(p, path);
      advance(path);
    }
  });
  return { kind: "aggregate", elements: root.elements };
}

/** Braces around a scalar, or around the string that fills an array. */
function singleInitializer(p: Parser, span: Span, type: CType): Initializer {
  let first: Initializer | undefined;
  let excess = 0;
  commaSeparated(p, () => {
    if (first) skipExcess(p, type, excess++ === 0);
    else first = initializer(p, type);
  });
  return first ?? valueInitializer(p, type, integerConstant(scalars.int, 0, span));
}

function skipBraces(p: Parser): void {
  for (let open = 1; open > 0; p.next()) {
    if (p.atEnd()) p.expected("'}'");
    if (p.at("{") || p.at("}")) open += p.at("{") ? 1 : -1;
  }
}

/** braced-initializer: "{" (designation? initializer ("," designation? initializer)* ","?)? "}" */
function bracedInitializer(p: Parser, type: CType): Initializer {
  const open = p.expect("{");
  if (type.kind === "error") {
    skipBraces(p);
    return { kind: "value", value: errorExpr(open) };
  }
  if (type.kind === "vector") {
    const parts: Expr[] = [];
    commaSeparated(p, () => parts.push(assignmentExpression(p)));
    return { kind: "value", value: bracedVector(p.c, open, type, parts) };
  }
  const isString = isCharacterArray(type) && p.token.kind === "string" && p.peek().text !== "[";
  if (isAggregate(type) && !isString) return aggregateInitializer(p, type);
  return singleInitializer(p, open, type);
}

/** initializer: assignment-expression | braced-initializer */
export function initializer(p: Parser, type: CType): Initializer {
  if (p.at("{")) return p.nested(() => bracedInitializer(p, type));
  return valueInitializer(p, type, assignmentExpression(p));
}

/** The braces after `(type)`. */
export function compoundLiteral(p: Parser, span: Span, declared: Qualified): Expr {
  const { c } = p;
  // At program scope, one that is only a value for another's initializer needs no space.
  const isOnlyValue =
    !c.fn && !declared.space && !(c.hasGlobalVariables && isAggregate(declared.type));
  const variable = checkedVariable(c, {
    name: "compound literal",
    span,
    declared: isOnlyValue ? { ...declared, space: "constant" } : declared,
    storage: undefined,
    aligned: undefined,
    hasInitializer: true,
  });
  const contents = initializer(p, variable.declared.type);
  initializeVariable(c, variable, contents);
  const place = variablePlace(variable, span);
  if (isError(place)) return errorExpr(span);
  return { ...place, kind: "compoundLiteral", variable, initializer: contents };
}
