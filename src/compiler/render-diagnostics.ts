/** Turns diagnostics into a build log: the place, the message, the source line and a caret. */
import type { Diagnostic, Span } from "./diagnostics.js";

/** How much of a long source line is shown on each side of the caret. */
const CONTEXT = 100;
const MAX_MESSAGE_LENGTH = 1000;

export function renderDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map((diagnostic) => `${linesOf(diagnostic).join("\n")}\n`).join("");
}

function linesOf({ severity, message, span, hint }: Diagnostic): string[] {
  const place = span ? `${harmless(clip(span.file))}:${span.line}:${span.column}: ` : "";
  return [
    `${place}${severity}: ${harmless(clip(message))}`,
    ...(span ? excerpt(span) : []),
    ...(hint ? [`  hint: ${harmless(clip(hint))}`] : []),
  ];
}

function excerpt({ source: { text }, start, end }: Span): string[] {
  const behind = text.slice(Math.max(0, start - CONTEXT - 1), start).split(/[\r\n]/);
  const before = behind[behind.length - 1];
  const [after] = text.slice(start, start + CONTEXT + 1).split(/[\r\n]/);
  if (`${before}${after}`.trim() === "") return [];

  const left = harmless(before.length > CONTEXT ? `...${before.slice(1)}` : before);
  const right = harmless(after.length > CONTEXT ? `${after.slice(0, CONTEXT)}...` : after);
  const marked = harmless(after.slice(0, Math.min(end - start, CONTEXT)));
  const underline = "^".padEnd([...marked].length, "~");
  return [`  ${left}${right}`, `  ${left.replace(/[^\t]/gu, " ")}${underline}`];
}

function clip(text: string): string {
  return text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH)}...` : text;
}

/** Spells out the characters that could steer a terminal, or reorder or hide what it shows. */
function harmless(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (character) => {
    if (character === "\t") return character;
    if (character === "\ufeff") return "";
    const code = character.codePointAt(0) as number;
    return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}
