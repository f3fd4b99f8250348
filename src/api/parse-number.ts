/** Numbers as people type them: `3`, `-0.5`, `1e-3f`, `0xff`, `inf`. */
import type { ScalarName } from "../compiler/signature.js";

const NAMED_FLOATS = new Map([
  ["inf", Number.POSITIVE_INFINITY],
  ["infinity", Number.POSITIVE_INFINITY],
  ["nan", Number.NaN],
]);

/** Whether the number fits its type is checked where it becomes an argument. */
export function parseNumber(scalar: ScalarName, text: string): number | bigint {
  const isNegative = text.startsWith("-");
  const digits = text.replace(/^[+-]/, "").toLowerCase();
  const isInteger = /^(\d+|0x[\da-f]+)$/.test(digits);
  if (isInteger && !["half", "float", "double"].includes(scalar)) {
    return isNegative ? -BigInt(digits) : BigInt(digits);
  }
  const decimal = isInteger
    ? digits
    : /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)[fh]?$/.exec(digits)?.[1];
  const magnitude = decimal ? Number(decimal) : NAMED_FLOATS.get(digits);
  if (magnitude === undefined) throw new Error(`expected a number, not '${text}'`);
  if (decimal && !Number.isFinite(magnitude)) throw new Error(`${text} is out of range`);
  return isNegative ? -magnitude : magnitude;
}
