/** Parses what comes before a declarator: the type, its qualifiers, and the storage class. */

import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import { requireEnqueue } from "../check/blocks.js";
import type { StorageClass } from "../check/variables.js";
import { enqueueTypes } from "../types/enqueue-types.js";
import { accessKeywords, builtinType, quoted, spaceKeywords } from "../types/names.js";
import {
  type CType,
  errorType,
  type ImageAccess,
  integerOfSize,
  pipeOf,
  type Qualified,
  scalars,
} from "../types/types.js";
import { type Attributes, alignment, attributes } from "./attributes.js";
import { typeName } from "./declarators.js";
import { expression } from "./expressions.js";
import { specifierKeywords } from "./keywords.js";
import type { Parser } from "./parser.js";
import { atPipeSpecifier, declaredPipe } from "./pipes.js";
import { enumSpecifier, recordSpecifier } from "./tags.js";

export interface Specifiers {
  base: Qualified;
  storage: StorageClass | undefined;
  isInline: boolean;
  isKernel: boolean;
  attributes: Attributes;
}

export type Qualifiers = { -readonly [Key in Exclude<keyof Qualified, "type">]?: Qualified[Key] };

/** What has been read so far. */
interface Reading extends Omit<Specifiers, "base"> {
  qualifiers: Qualifiers;
  /** Type keywords, such as `unsigned` and `int`. */
  words: string[];
  /** A type that is given in any other way. */
  named: Qualified | undefined;
  access: ImageAccess | undefined;
  pipe: Token | undefined;
}

export function startsType(p: Parser, token: Token): boolean {
  if (token.kind !== "identifier") return false;
  return specifierKeywords.has(token.text) || p.c.lookUp(token.text)?.kind === "typedef";
}

/** Whether the current name, which nothing declares, stands where only a type can. */
export function atUnknownType(p: Parser): boolean {
  if (!p.atIdentifier()) return false;
  const kind = p.c.lookUp(p.token.text)?.kind;
  if (kind !== undefined && kind !== "undeclared") return false;
  const next = p.peek();
  if (next.text !== "*") return next.kind === "identifier" && next.line === p.token.line;
  return !p.c.fn || p.peek(2).text === "*" || "=;,".includes(p.peek(3).text);
}

/** qualifier: "const" | "volatile" | "restrict" | address-space. Tells whether it read one. */
export function qualifier(p: Parser, into: Qualifiers): boolean {
  const { token } = p;
  const word = specifierKeywords.get(token.text);
  const space = spaceKeywords.get(token.text);
  if (word === "const") into.isConst = true;
  else if (word === "volatile") into.isVolatile = true;
  else if (word === "restrict") into.isRestrict = true;
  else if (!space) return false;
  else if (space === "generic" && !p.c.mayNameGenericSpace) {
    p.c.error(token, "the generic address space needs -cl-std=CL3.0");
  } else if ((into.space ?? space) === space) into.space = space;
  else p.c.error(token, `a type cannot be both __${into.space} and __${space}`);
  p.next();
  return true;
}

/** typeof-specifier: "typeof" "(" (type-name | expression) ")" */
function typeofSpecifier(p: Parser): Qualified {
  p.next();
  p.expect("(");
  let declared: Qualified;
  if (startsType(p, p.token)) {
    declared = p.nested(typeName);
  } else {
    // The address space is left out, so that `typeof(*p) x` declares a private variable.
    const expr = p.nested(expression);
    const { isConst, isVolatile } = "qualified" in expr ? expr.qualified : ({} as Qualifiers);
    declared = { type: expr.type, isConst, isVolatile };
  }
  p.expect(")");
  return declared;
}

function typedefName(p: Parser, reading: Reading): Qualified | undefined {
  if (p.token.kind !== "identifier" || reading.named || reading.words.length > 0) return undefined;
  const binding = p.c.lookUp(p.token.text);
  if (binding?.kind === "typedef") {
    const name = p.next();
    const needsEnqueue = !binding.span && enqueueTypes.has(name.text);
    if (needsEnqueue && !requireEnqueue(p.c, name, `'${name.text}'`)) return { type: errorType };
    return { ...binding.declared, alias: name.text };
  }
  if (!atUnknownType(p)) return undefined;
  const name = p.next();
  p.c.error(name, `there is no type '${name.text}'`);
  p.c.fileScope.names.set(name.text, { kind: "typedef", declared: { type: errorType } });
  return { type: errorType };
}

function setNamed(p: Parser, reading: Reading, parse: (p: Parser) => Qualified): void {
  if (reading.named || reading.words.length > 0) p.expected("a name or ';' after the type");
  reading.named = parse(p);
}

/** Reads one specifier that is a single keyword. */
function keywordSpecifier(p: Parser, word: string, reading: Reading): void {
  const token = p.next();
  switch (word) {
    case "typedef":
    case "static":
    case "extern":
      if ((reading.storage ?? word) !== word) {
        p.c.error(token, `a declaration cannot be both ${reading.storage} and ${word}`);
      }
      reading.storage ??= word;
      break;
    case "inline":
      reading.isInline = true;
      break;
    case "kernel":
      reading.isKernel = true;
      break;
    case "_Alignas":
      alignment(p, reading.attributes);
      break;
    case "auto":
    case "register":
    case "_Noreturn":
      break;
    default:
      if (accessKeywords.has(word)) reading.access = accessKeywords.get(word);
      else if (!reading.named) reading.words.push(word);
      else p.abandon(token, `expected a name or ';' after the type, found '${token.text}'`);
  }
}

/** Tells whether it read one. */
function specifier(p: Parser, reading: Reading): boolean {
  if (!reading.pipe && !reading.named && reading.words.length === 0 && atPipeSpecifier(p)) {
    reading.pipe = p.next();
    return true;
  }
  const word = specifierKeywords.get(p.token.text);
  if (p.at("__block") && atUnknownType(p)) {
    p.c.error(p.next(), "OpenCL C has no '__block' variables", "capture a pointer instead");
    return true;
  }
  if (word === undefined) {
    const named = typedefName(p, reading);
    reading.named ??= named;
    return named !== undefined;
  }
  if (word === "struct" || word === "union") setNamed(p, reading, recordSpecifier);
  else if (word === "enum") setNamed(p, reading, enumSpecifier);
  else if (word === "typeof") setNamed(p, reading, typeofSpecifier);
  else if (word === "__attribute__") attributes(p, reading.attributes);
  else if (!qualifier(p, reading.qualifiers)) keywordSpecifier(p, word, reading);
  return true;
}

/** By the words other than a sign, sorted. `long long` is taken as `long`. */
const integerSizes: ReadonlyMap<string, number> = new Map([
  ["char", 1],
  ["short", 2],
  ["int short", 2],
  ["", 4],
  ["int", 4],
  ["long", 8],
  ["int long", 8],
  ["long long", 8],
  ["int long long", 8],
]);

function keywordType(p: Parser, span: Span, words: string[]): CType {
  if (words.length === 0) {
    p.c.log.warning(span, "the declaration has no type, so it is 'int'");
    return scalars.int;
  }
  const alone = words.length === 1 ? builtinType(words[0]) : undefined;
  if (alone) return alone;
  const sizing = words.filter((word) => !word.endsWith("signed")).sort();
  const size = integerSizes.get(sizing.join(" "));
  const isUnsigned = words.includes("unsigned");
  if (size && !(isUnsigned && words.includes("signed"))) return integerOfSize(size, !isUnsigned);
  return p.c.typeError(span, `'${words.join(" ")}' is not a type of OpenCL C`);
}

function withAccess(p: Parser, span: Span, type: CType, access: ImageAccess | undefined): CType {
  if (!access || type.kind === "error") return type;
  if (type.kind === "pipe") {
    if (access !== "read_write") return pipeOf(type.packet, access);
    return p.c.typeError(span, "a pipe is either __read_only or __write_only");
  }
  if (type.kind !== "image") {
    return p.c.typeError(span, `__${access} applies to images and pipes, not to ${quoted(type)}`);
  }
  const { features, library } = p.c.dialect;
  if (access === "read_write" && !library && !features.includes("__opencl_c_read_write_images")) {
    return p.c.typeError(span, "__read_write images need -cl-std=CL3.0");
  }
  return { ...type, access };
}

/** declaration-specifiers: (storage-class | qualifier | type-specifier | attributes)+ */
export function declarationSpecifiers(p: Parser, leading: Attributes = {}): Specifiers {
  const start = p.token;
  const reading: Reading = {
    storage: undefined,
    isInline: false,
    isKernel: false,
    attributes: leading,
    qualifiers: {},
    words: [],
    named: undefined,
    access: undefined,
    pipe: undefined,
  };
  if (!specifier(p, reading)) p.expected("a type");
  while (specifier(p, reading));
  const { storage, isInline, isKernel, qualifiers, words, access } = reading;
  const named = reading.named ?? { type: keywordType(p, start, words) };
  if (named.space && qualifiers.space && named.space !== qualifiers.space) {
    p.c.error(start, `a type cannot be both __${named.space} and __${qualifiers.space}`);
  }
  const type = reading.pipe ? declaredPipe(p.c, reading.pipe, named.type) : named.type;
  const base = { ...named, ...qualifiers, type: withAccess(p, start, type, access) };
  return { base, storage, isInline, isKernel, attributes: reading.attributes };
}
