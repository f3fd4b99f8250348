/**
 * Checks of what callers pass, who may have no type checker, and words for what they passed. The
 * API and the libraries share them. The libraries are bundled apart, so this file imports nothing.
 */

/** "a Float32Array", "an Int32Array". */
export function withArticle(noun: string): string {
  return `${/^[aeio]/i.test(noun) ? "an" : "a"} ${noun}`;
}

export function describe(value: unknown): string {
  if (typeof value === "string") return `the string ${JSON.stringify(value.slice(0, 40))}`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const tag = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
  return withArticle(tag ?? "object");
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export interface Checks<Refusal extends Error> {
  invalid(what: string, expected: string, value: unknown): Refusal;
  checkInteger(what: string, value: unknown, min: number, max?: number): number;
  /** Refuses a misspelt option, which would otherwise be ignored in silence. */
  checkOptions(options: unknown, known: readonly string[]): void;
  choose<Row>(what: string, name: string, table: Record<string, Row>): Row;
}

export function checksThatThrow<Refusal extends Error>(
  refusal: (reason: string) => Refusal,
): Checks<Refusal> {
  const invalid: Checks<Refusal>["invalid"] = (what, expected, value) =>
    refusal(`${what} must be ${expected}, not ${describe(value)}`);
  return {
    invalid,

    checkInteger(what, value, min, max): number {
      const isInteger = typeof value === "number" && Number.isSafeInteger(value);
      if (isInteger && value >= min && (max === undefined || value <= max)) return value;
      const range = max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
      throw invalid(what, `an integer ${range}`, value);
    },

    checkOptions(options, known): void {
      if (!isRecord(options)) throw invalid("the options", "an object", options);
      for (const name in options) {
        if (known.includes(name)) continue;
        throw refusal(`there is no option '${name}'; the options are ${known.join(", ")}`);
      }
    },

    choose<Row>(what: string, name: string, table: Record<string, Row>): Row {
      if (Object.hasOwn(table, name)) return table[name];
      throw invalid(what, `one of ${Object.keys(table).join(", ")}`, name);
    },
  };
}
