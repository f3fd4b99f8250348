/** Parses `__attribute__((...))`. */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import type { KernelAttributes } from "../ast.js";
import { MAX_ALIGNMENT } from "../limits.js";
import type { Packing } from "../types/layout.js";
import { typeName as nameOfType } from "../types/names.js";
import { typeName } from "./declarators.js";
import { boundedConstant } from "./expressions.js";
import { specifierKeywords } from "./keywords.js";
import type { Parser } from "./parser.js";

export interface Attributes extends Packing, KernelAttributes {
  overloadable?: boolean;
  /** `ext_vector_type` counts components and `vector_size` bytes. */
  vector?: { span: Span; count: number; inBytes: boolean };
  unroll?: number;
}

/** That of `long16`, which `aligned` gives when it has no argument. */
const GREATEST_ALIGNMENT = 128;
const MAX_INT = 2 ** 31 - 1;

/** These ask for nothing that changes what a program computes here. */
const ignoredAttributes: ReadonlySet<string> = new Set(
  (
    "always_inline noinline flatten gnu_inline const pure convergent noduplicate noreturn nothrow " +
    "unused used maybe_unused deprecated warn_unused_result nonnull may_alias fallthrough hot cold " +
    "optnone nodebug visibility weak format annotate endian nosvm"
  ).split(" "),
);

function count(p: Parser, what: string, least: number, most: number): number | undefined {
  p.expect("(");
  const value = boundedConstant(p, what, least, most);
  p.expect(")");
  return value;
}

/** alignment: "(" constant-expression ")" */
export function alignment(p: Parser, into: Attributes): void {
  const span = p.peek();
  const value = p.at("(") ? count(p, "an alignment", 1, MAX_ALIGNMENT) : GREATEST_ALIGNMENT;
  if (value === undefined) return;
  if (value & (value - 1)) p.c.error(span, `an alignment must be a power of two, not ${value}`);
  else into.aligned = Math.max(into.aligned ?? 1, value);
}

function report(into: Attributes, name: string, args: string): void {
  into.reported = { ...into.reported, [name]: `${name}(${args})` };
}

function workGroupSize(p: Parser, name: string, into: Attributes): void {
  const [x, y, z] = ["(", ",", ","].map((before) => {
    p.expect(before);
    return boundedConstant(p, "a work-group size", 1, MAX_INT) ?? 1;
  });
  p.expect(")");
  report(into, name, `${x},${y},${z}`);
  if (name === "reqd_work_group_size") into.requiredLocalSize = [x, y, z];
}

function skipArguments(p: Parser): void {
  if (!p.accept("(")) return;
  for (let open = 1; open > 0; p.next()) {
    if (p.atEnd() || p.at(";")) p.expected("')'");
    if (p.at("(") || p.at(")")) open += p.at("(") ? 1 : -1;
  }
}

/** attribute: word ("(" arguments ")")? */
function attribute(p: Parser, word: Token, into: Attributes): void {
  const name = word.text.replace(/^__(.+)__$/, "$1");
  switch (name) {
    case "aligned":
      alignment(p, into);
      break;
    case "packed":
    case "overloadable":
      into[name] = true;
      break;
    case "reqd_work_group_size":
    case "work_group_size_hint":
      workGroupSize(p, name, into);
      break;
    case "vec_type_hint":
      p.expect("(");
      report(into, name, nameOfType(p.nested(typeName).type));
      p.expect(")");
      break;
    case "opencl_unroll_hint":
      into.unroll = p.at("(") ? count(p, "an unroll count", 1, MAX_INT) : Infinity;
      break;
    case "ext_vector_type":
    case "vector_size": {
      const size = count(p, "a vector's size", 1, GREATEST_ALIGNMENT);
      if (size) into.vector = { span: word, count: size, inBytes: name === "vector_size" };
      break;
    }
    default:
      if (!ignoredAttributes.has(name))
        p.c.log.warning(word, `unknown attribute '${name}' ignored`);
      skipArguments(p);
  }
}

export function atAttributes(p: Parser): boolean {
  return specifierKeywords.get(p.token.text) === "__attribute__";
}

/** attributes: ("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")* */
export function attributes(p: Parser, into: Attributes): Attributes {
  while (atAttributes(p)) {
    p.next();
    p.expect("(");
    p.expect("(");
    do if (p.token.kind === "identifier") attribute(p, p.next(), into);
    while (p.accept(","));
    p.expect(")");
    p.expect(")");
  }
  return into;
}
