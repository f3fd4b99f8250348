/** Between tokens and the text that spells them. */
import { BuildStopped, Log } from "../diagnostics.js";
import { type RawToken, tokenize } from "./lexer.js";

/** The tokens as they were written, with one space for any white space between them. */
export function spell(tokens: readonly RawToken[]): string {
  return tokens
    .map((token, index) => (index > 0 && token.spaceBefore ? ` ${token.text}` : token.text))
    .join("");
}

export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
}

/** Undoes `quote`. Other escapes stay as they are. */
export function unquote(literal: string): string {
  const escapes: Record<string, string> = { n: "\n", r: "\r" };
  return literal.slice(1, -1).replace(/\\(["\\nr])/g, (_, name: string) => escapes[name] ?? name);
}

/** The `#` operator (6.10.3.2). */
export function stringize(tokens: readonly RawToken[]): string {
  const escaped = tokens.map((token) =>
    token.kind === "string" || token.kind === "char"
      ? { ...token, text: quote(token.text).slice(1, -1) }
      : token,
  );
  return `"${spell(escaped)}"`;
}

/** The tokens of a piece of text that no file holds; none if it opens a comment. */
export function tokensOf(text: string): RawToken[] {
  try {
    return tokenize({ name: "", text }, new Log()).slice(0, -1);
  } catch (error) {
    if (error instanceof BuildStopped) return [];
    throw error;
  }
}
