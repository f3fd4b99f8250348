import type { Span } from "../diagnostics.js";

/**
 * A token is its own span. One that came out of a macro's body has the span of the macro's use.
 *
 * - `identifier` includes keywords, and `number` is any preprocessing number.
 * - `char` and `string` keep their quotes and escapes.
 * - `punctuator` has digraphs replaced.
 * - `pragma` is a whole `#pragma` or `_Pragma`. Its text is the tokens after the word `pragma`,
 *   joined by single spaces, with macros expanded for `unroll`.
 * - `other` is a character that belongs to no token.
 */
export interface Token extends Span {
  readonly kind:
    | "identifier"
    | "number"
    | "char"
    | "string"
    | "punctuator"
    | "pragma"
    | "other"
    | "end";
  readonly text: string;
}
