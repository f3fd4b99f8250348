/** The checks of arguments, as the API throws them. */
import { checksThatThrow } from "../checks.js";
import { CL_INVALID_VALUE, ClError } from "../driver/index.js";

export { describe, isRecord, withArticle } from "../checks.js";

export const { invalid, checkInteger, checkOptions, choose } = checksThatThrow(
  (reason) => new ClError(CL_INVALID_VALUE, reason),
);
