/**
 * Follows a run of the preprocessor, and writes the source again with the text of each included
 * file in place of its directive. Macros, conditionals and comments stay, so another device's
 * compiler still makes its own choices, and `#line` keeps the places that it reports.
 */
import type { SourceFile, Span } from "../diagnostics.js";
import { quote } from "./spelling.js";

interface OpenFile {
  text: string;
  /** How much of the text has been written. */
  position: number;
  /** The end of the directive that included it. */
  includedAt?: Span;
}

export class IncludeInliner {
  private readonly pieces: string[] = [];
  private readonly files: OpenFile[] = [];

  /** The whole text, once the preprocessor has ended. */
  get text(): string {
    return this.pieces.join("");
  }

  /** `includedAt` is the last token of a directive that was dropped just before. */
  open({ name, text }: SourceFile, includedAt?: Span): void {
    if (includedAt) this.pieces.push(`#line 1 ${quote(name)}\n`);
    this.files.push({ text, position: text.startsWith("\ufeff") ? 1 : 0, includedAt });
  }

  /** Leaves out a directive of the current file that has no meaning without other files. */
  drop(first: Span, last: Span): void {
    const file = this.files[this.files.length - 1];
    this.pieces.push(file.text.slice(file.position, first.start));
    file.position = last.end;
  }

  close(): void {
    const file = this.files.pop();
    if (!file) return;
    const { text, position, includedAt } = file;
    this.pieces.push(text.slice(position));
    if (includedAt) this.pieces.push(`\n#line ${includedAt.line + 1} ${quote(includedAt.file)}`);
  }
}
