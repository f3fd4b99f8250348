/** Parses `struct`, `union` and `enum`. */
import type { Span } from "../../diagnostics.js";
import { intConst } from "../../ir/constants.js";
import type { Token } from "../../preprocess/token.js";
import type { Tag } from "../check/checker.js";
import { MAX_TYPE_BYTES } from "../limits.js";
import { completeRecord, type Member } from "../types/layout.js";
import { quoted } from "../types/names.js";
import {
  type CType,
  type IntegerType,
  integerOfSize,
  isComplete,
  type Qualified,
  type RecordType,
  scalars,
} from "../types/types.js";
import { attributes } from "./attributes.js";
import { staticAssertion } from "./declarations.js";
import { declarator } from "./declarators.js";
import { constantExpression } from "./expressions.js";
import type { Parser } from "./parser.js";
import { pragmas } from "./pragmas.js";
import { declarationSpecifiers } from "./specifiers.js";

/**
 * The tag that the name refers to, or else `fresh`, declared. A definition, and a declaration of
 * the tag alone, look no further than the current scope.
 */
function resolveTag<T extends Tag>(p: Parser, name: Token | undefined, fresh: T): T {
  const { c } = p;
  if (!name) return p.at("{") ? fresh : p.expected("a name or '{'");
  const found = p.at("{") || p.at(";") ? c.scope.tags?.get(name.text) : c.lookUpTag(name.text);
  if (!found) {
    c.bindTag(name.text, fresh);
    return fresh;
  }
  if (found.keyword !== fresh.keyword) {
    c.error(name, `'${name.text}' was declared with '${found.keyword}', not '${fresh.keyword}'`);
    return fresh;
  }
  if (!p.at("{") || !found.isDefined) return found as T;
  c.error(name, `'${fresh.keyword} ${name.text}' is defined twice`);
  return fresh;
}

function memberType(p: Parser, name: string, span: Span, { type, space }: Qualified): CType {
  if (space && space !== "private") {
    return p.c.typeError(span, `the member '${name}' cannot have an address space of its own`);
  }
  if (["image", "sampler", "pipe", "function", "block"].includes(type.kind)) {
    return p.c.typeError(span, `a member cannot have the type ${quoted(type)}`);
  }
  const isFlexibleArray = type.kind === "array" && p.at(";") && p.peek().text === "}";
  if (isComplete(type) || isFlexibleArray) return type;
  return p.c.typeError(span, `the member '${name}' has the incomplete type ${quoted(type)}`);
}

function claimNames(p: Parser, span: Span, names: Iterable<string>, taken: Set<string>): void {
  for (const name of names) {
    if (taken.has(name)) p.c.error(span, `there is already a member '${name}'`);
    taken.add(name);
  }
}

/** member-declaration: declaration-specifiers (declarator ("," declarator)*)? ";" */
function memberDeclaration(p: Parser, members: Member[], taken: Set<string>): void {
  const start = p.token;
  const specifiers = declarationSpecifiers(p);
  const { base } = specifiers;
  if (specifiers.storage) p.c.error(start, `a member cannot be ${specifiers.storage}`);
  if (p.accept(";")) {
    if (base.type.kind !== "record" || base.type.name) return;
    claimNames(p, start, base.type.paths.keys(), taken);
    members.push({ name: "", declared: base, ...specifiers.attributes });
    return;
  }
  do {
    const { name, span, declared, attributes } = declarator(p, specifiers, "named");
    if (p.at(":")) {
      p.c.error(p.next(), "OpenCL C has no bit-fields");
      constantExpression(p, "a width");
    }
    claimNames(p, span, [name], taken);
    const type = memberType(p, name, span, declared);
    const { packed, aligned } = attributes;
    members.push({ name, declared: { ...declared, type }, packed, aligned });
  } while (p.accept(","));
  p.expectSemicolon();
}

/** member-list: "{" (member-declaration | static-assertion | ";")* "}" */
function memberList(p: Parser): Member[] {
  const members: Member[] = [];
  const taken = new Set<string>();
  p.expect("{");
  while (!p.accept("}")) {
    if (p.atEnd()) p.expected("'}'");
    p.recovering(() => {
      if (p.at("_Static_assert")) staticAssertion(p);
      else if (!p.accept(";") && !p.accept("__extension__")) memberDeclaration(p, members, taken);
    });
  }
  return members;
}

/** record-specifier: ("struct" | "union") attributes identifier? (member-list attributes)? */
export function recordSpecifier(p: Parser): Qualified {
  pragmas(p);
  const start = p.next();
  const keyword = start.text as RecordType["keyword"];
  const packing = attributes(p, {});
  const name = p.atIdentifier() ? p.next() : undefined;
  const record = resolveTag<RecordType>(p, name, {
    kind: "record",
    keyword,
    name: name && `${keyword} ${name.text}`,
    isDefined: false,
    fields: undefined,
    paths: new Map(),
    size: 0,
    align: 1,
    depth: 0,
  });
  if (!p.at("{")) return { type: record };
  record.isDefined = true;
  const packLimit = p.c.packLimits[p.c.packLimits.length - 1];
  const members = p.nested(memberList);
  completeRecord(record, members, attributes(p, packing), packLimit);
  p.limitDepth(record.depth);
  return { type: limitTypeSize(p, start, record) };
}

export function limitTypeSize(p: Parser, span: Span, type: CType): CType {
  if (type.size <= MAX_TYPE_BYTES) return type;
  p.c.log.fatal(span, `the type is larger than the limit of ${MAX_TYPE_BYTES} bytes`);
}

function holds({ size, signed }: IntegerType, value: bigint): boolean {
  return value === (signed ? BigInt.asIntN(size * 8, value) : BigInt.asUintN(size * 8, value));
}

/** enumerator-list: "{" enumerator ("," enumerator)* ","? "}" */
function enumeratorList(p: Parser): bigint[] {
  const values: bigint[] = [];
  p.expect("{");
  do {
    if (p.at("}") && values.length > 0) break;
    const name = p.identifier("an enumerator");
    attributes(p, {});
    const given = p.accept("=") ? constantExpression(p, "an enumerator's value") : undefined;
    const value = given ?? (values.at(-1) ?? -1n) + 1n;
    const type =
      [scalars.int, scalars.uint, scalars.long].find((t) => holds(t, value)) ?? scalars.ulong;
    const constant = intConst(type.ir, value);
    p.c.bind(name.text, name, { kind: "enumerator", span: name, type, value: constant });
    values.push(value);
  } while (p.accept(","));
  p.expect("}");
  return values;
}

/** As in Clang, an enum is unsigned unless it has a negative value. */
function underlyingType(values: bigint[], isPacked: boolean): IntegerType {
  const signed = values.some((value) => value < 0n);
  const types = (isPacked ? [1, 2, 4] : [4]).map((size) => integerOfSize(size, signed));
  return types.find((type) => values.every((v) => holds(type, v))) ?? integerOfSize(8, signed);
}

/** enum-specifier: "enum" attributes identifier? (enumerator-list attributes)? */
export function enumSpecifier(p: Parser): Qualified {
  p.next();
  const packing = attributes(p, {});
  const name = p.atIdentifier() ? p.next() : undefined;
  const tag = resolveTag<Tag & { keyword: "enum" }>(p, name, {
    keyword: "enum",
    isDefined: false,
    type: scalars.uint,
  });
  if (p.at("{")) {
    tag.isDefined = true;
    const values = p.nested(enumeratorList);
    tag.type = underlyingType(values, attributes(p, packing).packed ?? false);
  }
  return { type: tag.type, alias: name && `enum ${name.text}` };
}
