/** The rows of the builtin tables, and how they become overloads. */
import { hasLibraryDefinition } from "./library.js";
import type { Overload } from "./overload.js";
import { type Bindings, fill } from "./placeholders.js";

/** A family of overloads. Its texts hold placeholders, and `NAME` is the builtin's name. */
export interface Row {
  /** The result and the parameters: `V(V, __A V_INT *)`. */
  signature: string;
  /** Each placeholder's values. There is an overload for every combination. */
  over?: Record<string, readonly string[]>;
  /**
   * The scalar function that is called for each component; `__NAME__V_ELEMENT` by default. Where
   * the library does not have it for `half`, the builtin is computed in `float`.
   */
  symbol?: string;
  /** Replaces `symbol` under `-cl-fast-relaxed-math`, for the types that the library has it in. */
  relaxedSymbol?: string;
  /** `symbol` takes the arguments as they are, and is called once. */
  whole?: boolean;
}

/** Where two rows of a name give the same parameters, the first holds. */
export type BuiltinTable = Record<string, readonly Row[]>;

export interface BuiltinOptions {
  fastRelaxedMath?: boolean;
  /**
   * No placeholder stands for a `half` type. For a call with no such argument, those overloads
   * would only cost time and make it ambiguous.
   */
  omitsHalf?: boolean;
}

export const signedScalars = ["char", "short", "int", "long"];
export const unsignedScalars = ["uchar", "ushort", "uint", "ulong"];
export const integerScalars = [...signedScalars, ...unsignedScalars];
export const floatScalars = ["float", "double"];
export const realScalars = [...floatScalars, "half"];
export const allScalars = [...integerScalars, ...realScalars];
export const writableSpaces = ["global", "local", "private", "generic"];
export const readableSpaces = [...writableSpaces, "constant"];

/** The types of each scalar at each length: by default all, as the specification's `gentype`. */
export function gentypes(scalars: readonly string[], lengths = [1, 2, 3, 4, 8, 16]): string[] {
  return scalars.flatMap((scalar) =>
    lengths.map((length) => (length === 1 ? scalar : scalar + length)),
  );
}

export function expandRows(
  name: string,
  rows: readonly Row[],
  options: BuiltinOptions,
): Overload[] {
  const overloads = new Map<string, Overload>();
  for (const row of rows) {
    for (const bindings of combinations(row.over ?? {}, options)) {
      const [result, params] = fill(row.signature, bindings).split(/[()]/);
      if (overloads.has(params)) continue;
      overloads.set(params, {
        result,
        params: params === "" ? [] : params.split(", "),
        symbol: chooseSymbol(name, row, bindings, options),
        perComponent: !row.whole,
      });
    }
  }
  return [...overloads.values()];
}

function chooseSymbol(name: string, row: Row, bindings: Bindings, options: BuiltinOptions): string {
  const spell = (template: string): string => fill(template.replace("NAME", name), bindings);
  if (options.fastRelaxedMath && row.relaxedSymbol) {
    const relaxed = spell(row.relaxedSymbol);
    if (hasLibraryDefinition(relaxed)) return relaxed;
  }
  const symbol = spell(row.symbol ?? "__NAME__V_ELEMENT");
  if (row.whole || !isHalf(bindings.V ?? "") || hasLibraryDefinition(symbol)) return symbol;
  return `__in_float__${row.signature.split(",").length}__${name}`;
}

function isHalf(type: string): boolean {
  return type.startsWith("half");
}

function combinations(
  choices: Record<string, readonly string[]>,
  { omitsHalf }: BuiltinOptions,
): Bindings[] {
  let all: Bindings[] = [{}];
  for (const [name, listed] of Object.entries(choices)) {
    const values = omitsHalf ? listed.filter((value) => !isHalf(value)) : listed;
    all = all.flatMap((bindings) => values.map((value) => ({ ...bindings, [name]: value })));
  }
  return all;
}
