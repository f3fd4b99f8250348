/**
 * Lets one library definition, or one table row, stand for many types.
 *
 * A symbol is a stem and its arguments, joined by `__`: `__max__uint`. A definition whose name has
 * placeholders for arguments, such as `__max__U`, serves every symbol that fits them. The first
 * definition that fits is taken, so special cases come before general ones.
 *
 * A placeholder is a letter of `placeholderKinds`, with a digit if one name needs two of a kind. It
 * is replaced where it is a whole word, stands between the `__` of a name, or ends the name of an
 * `as_`, a `convert_` or an intrinsic. Any of `properties` can follow it, and they apply from left to right:
 * `V_ELEMENT_UNSIGNED`.
 *
 * `EACH(V) statement;` repeats the statement for each component of `V`, with `K` as the index and
 * `.sK` as the selector. A scalar has one component, and no selector.
 */

export type Bindings = Record<string, string>;

const placeholderKinds: Record<string, RegExp> = {
  /** Scalars: any, real (`half` too), `float` or `double`, integer, signed, unsigned. */
  T: /^(u?(char|short|int|long)|half|float|double)$/,
  R: /^(half|float|double)$/,
  F: /^(float|double)$/,
  I: /^u?(char|short|int|long)$/,
  S: /^(char|short|int|long)$/,
  U: /^u(char|short|int|long)$/,
  /** A vector or a scalar: of any type, or of `half`. */
  V: /^(u?(char|short|int|long)|half|float|double)\d*$/,
  H: /^half\d*$/,
  /** An address space, so `__A` is its qualifier. */
  A: /^(global|local|constant|private|generic)$/,
  /** Any word. */
  W: /./,
};

interface Scalar {
  bits: number;
  signed: string;
  /** The next wider type of the same kind. */
  wide?: string;
  min: string;
  max: string;
}

const scalars: Record<string, Scalar> = {
  char: { bits: 8, signed: "char", wide: "short", min: "(-128)", max: "127" },
  uchar: { bits: 8, signed: "char", wide: "ushort", min: "0", max: "255" },
  short: { bits: 16, signed: "short", wide: "int", min: "(-32768)", max: "32767" },
  ushort: { bits: 16, signed: "short", wide: "uint", min: "0", max: "65535" },
  int: { bits: 32, signed: "int", wide: "long", min: "(-0x7fffffff - 1)", max: "0x7fffffff" },
  uint: { bits: 32, signed: "int", wide: "ulong", min: "0U", max: "0xffffffffU" },
  long: { bits: 64, signed: "long", min: "(-0x7fffffffffffffffL - 1)", max: "0x7fffffffffffffffL" },
  ulong: { bits: 64, signed: "long", min: "0UL", max: "0xffffffffffffffffUL" },
  half: { bits: 16, signed: "short", wide: "float", min: "HALF_MIN", max: "HALF_MAX" },
  float: { bits: 32, signed: "int", wide: "double", min: "FLT_MIN", max: "FLT_MAX" },
  double: { bits: 64, signed: "long", min: "DBL_MIN", max: "DBL_MAX" },
};

/** Each takes a type as its element and its length suffix. Types keep their length. */
const properties: Record<string, (element: string, length: string) => string | undefined> = {
  ELEMENT: (element) => element,
  LENGTH: (_, length) => length || "1",
  /** The integers of the same width. */
  SIGNED: (element, length) => scalars[element].signed + length,
  UNSIGNED: (element, length) => `u${scalars[element].signed}${length}`,
  WIDE: (element, length) => scalars[element].wide?.concat(length),
  INT: (_, length) => `int${length}`,
  HALF: (_, length) => `half${length}`,
  TRIPLE: (element) => `${element}3`,
  /** The type that covers the same memory, which differs for three components. */
  PADDED: (element, length) => element + (length === "3" ? "4" : length),
  BITS: (element) => String(scalars[element].bits),
  PAIR: (element) => `${element}2`,
  /** Of a floating-point type: the bits below the exponent, and the exponent's bias. */
  FRACTION: (element) => ({ float: "23", double: "52" })[element],
  BIAS: (element) => ({ float: "127", double: "1023" })[element],
  /** As in `INT_MIN` and `FLT_MIN`. */
  MIN: (element) => scalars[element].min,
  MAX: (element) => scalars[element].max,
};

const PLACEHOLDER =
  /(?<=\b|__|\bas_|\bconvert_|\b__ir_|\b__ir_atomic_)([A-Z]\d?)((?:_[A-Z]+)*)(?=\b|__)/g;
const EACH = /\bEACH\((\w+)\)([^;]*;)/g;

/** What `pattern`'s placeholders must be for it to equal `args`, if it can. */
export function bind(pattern: readonly string[], args: readonly string[]): Bindings | undefined {
  if (pattern.length !== args.length) return undefined;
  const bindings: Bindings = {};
  for (const [index, part] of pattern.entries()) {
    const arg = args[index];
    if (part === arg) continue;
    if (!/^[A-Z]\d?$/.test(part) || !placeholderKinds[part[0]].test(arg)) return undefined;
    bindings[part] ??= arg;
    if (bindings[part] !== arg) return undefined;
  }
  return bindings;
}

export function fill(template: string, bindings: Bindings): string {
  return template.replace(PLACEHOLDER, (whole, name: string, path: string) => {
    const value = bindings[name];
    if (value === undefined) return whole;
    return path === "" ? value : path.slice(1).split("_").reduce(propertyOf, value);
  });
}

/** Writes out the `EACH` statements of a definition whose placeholders are filled. */
export function repeatStatements(text: string): string {
  return text.replace(EACH, (_, type: string, statement: string) => {
    const length = Number(propertyOf(type, "LENGTH"));
    const copies = Array.from({ length }, (_, index) =>
      statement
        .replaceAll(".sK", length === 1 ? "" : `.s${index.toString(16)}`)
        .replace(/\bK\b/g, String(index)),
    );
    return copies.join("");
  });
}

function propertyOf(type: string, property: string): string {
  const element = type.replace(/\d+$/, "");
  const value = properties[property]?.(element, type.slice(element.length));
  if (value === undefined) throw new Error(`the library asks for ${property} of ${type}`);
  return value;
}
