/** The checks of arguments, as the libraries throw them. */
import { checksThatThrow } from "../checks.js";
import { ClError, type Context } from "../index.js";

export { describe, isRecord, withArticle } from "../checks.js";

const CL_INVALID_VALUE = -30;

export function refusal(reason: string): ClError {
  return new ClError(CL_INVALID_VALUE, reason);
}

export const { invalid, checkInteger, checkOptions, choose } = checksThatThrow(refusal);

export function checkContext(context: Context): void {
  if (typeof context?.build !== "function") throw invalid("the context", "a context", context);
}
