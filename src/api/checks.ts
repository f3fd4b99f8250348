/** Checks of what callers pass, who may have no type checker, and words for what they passed. */
import { CL_INVALID_VALUE, ClError } from "../driver/index.js";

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

export function invalid(what: string, expected: string, value: unknown): ClError {
  return new ClError(CL_INVALID_VALUE, `${what} must be ${expected}, not ${describe(value)}`);
}

export function checkInteger(what: string, value: unknown, min: number, max?: number): number {
  const isInteger = typeof value === "number" && Number.isSafeInteger(value);
  if (isInteger && value >= min && (max === undefined || value <= max)) return value;
  const range = max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
  throw invalid(what, `an integer ${range}`, value);
}

/** Refuses a misspelt option, which would otherwise be ignored in silence. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) throw invalid("the options", "an object", options);
  for (const name in options) {
    if (known.includes(name)) continue;
    const reason = `there is no option '${name}'; the options are ${known.join(", ")}`;
    throw new ClError(CL_INVALID_VALUE, reason);
  }
}

export function choose<Row>(what: string, name: string, table: Record<string, Row>): Row {
  if (Object.hasOwn(table, name)) return table[name];
  throw invalid(what, `one of ${Object.keys(table).join(", ")}`, name);
}
