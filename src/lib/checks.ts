/** The checks of arguments, as the libraries throw them. */
import { checksThatThrow } from "../checks.js";
import { ClError, type Context, type DeviceBuffer } from "../index.js";

export { describe, isRecord, withArticle } from "../checks.js";

const CL_INVALID_VALUE = -30;

export function refusal(reason: string): ClError {
  return new ClError(CL_INVALID_VALUE, reason);
}

export const { invalid, checkInteger, checkOptions, choose } = checksThatThrow(refusal);

export function checkContext(context: Context): void {
  if (typeof context?.build !== "function") throw invalid("the context", "a context", context);
}

/** The name that typed arrays and the API's objects give themselves. */
export function tagOf(value: unknown): string | undefined {
  return (value as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag];
}

export function isBuffer(value: unknown): value is DeviceBuffer {
  return tagOf(value)?.startsWith("buffer of ") ?? false;
}

/** That a buffer can be used in this context now. */
export function checkUsable(what: string, buffer: DeviceBuffer, context: Context): void {
  if (buffer.context !== context) throw refusal(`${what} belongs to another context`);
  if (buffer.released) throw refusal(`${what} has been released`);
}

/** Takes a bigint, or a number that is certain not to have been rounded. */
export function checkBigInteger(what: string, value: unknown, min: bigint, max: bigint): bigint {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) {
    const integer = BigInt(value as number | bigint);
    if (integer >= min && integer <= max) return integer;
  }
  const advice = max > Number.MAX_SAFE_INTEGER ? " (a bigint beyond 2^53)" : "";
  throw invalid(what, `an integer from ${min} to ${max}${advice}`, value);
}

export function checkFlag(what: string, value: unknown = false): boolean {
  if (typeof value !== "boolean") throw invalid(what, "true or false", value);
  return value;
}
