/** Writes preprocessed tokens back as source text. */
import { quote } from "./spelling.js";
import type { Token } from "./token.js";

/** After this pragma no macro is expanded, so a name that was left standing stays so. */
export const PREPROCESSED_PRAGMA = "weftcl preprocessed";

/** Up to this many lines are skipped with line ends, and more with `#line`. */
const MAX_BLANK_LINES = 8;

/**
 * Text that needs no other file and, whatever macros are predefined, preprocesses to the same
 * tokens in the same files and lines. Columns are not kept. The tokens must be those of a program
 * that parses: a stray `#` or backslash could be read as a directive or a line splice.
 */
export function printTokens(tokens: readonly Token[]): string {
  const pieces = [`#pragma ${PREPROCESSED_PRAGMA}\n`];
  let file: string | undefined;
  let line = 0;
  let lineIsEmpty = true;
  for (const token of tokens) {
    if (token.kind === "end") break;
    const isPragma = token.kind === "pragma";
    const gap = token.line - line;
    const leastGap = isPragma && !lineIsEmpty ? 1 : 0;
    if (token.file !== file || gap < leastGap || gap > MAX_BLANK_LINES) {
      const name = token.file === file ? "" : ` ${quote(token.file)}`;
      pieces.push(`${lineIsEmpty ? "" : "\n"}#line ${token.line}${name}\n`);
    } else if (gap > 0 || !lineIsEmpty) {
      pieces.push(gap > 0 ? "\n".repeat(gap) : " ");
    }
    pieces.push(isPragma ? `#pragma ${token.text}\n` : token.text);
    file = token.file;
    line = isPragma ? token.line + 1 : token.line;
    lineIsEmpty = isPragma;
  }
  return pieces.join("") + (lineIsEmpty ? "" : "\n");
}
