/** What the compiler has to say about a program, as data. */

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

/** A range of a file's text, with the line and column (both from 1) of its start. */
export interface Span {
  readonly source: SourceFile;
  readonly start: number;
  readonly end: number;
  /** The name and line to report, which `#line` can change. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  message: string;
  /** Absent where no place in the source is at fault, as for a link error. */
  span?: Span;
  hint?: string;
}

/** Ends a build that cannot go on. The reason is already in the log. */
export class BuildStopped extends Error {}

const MAX_ERRORS = 50;
const MAX_WARNINGS = 200;

export class Log {
  readonly diagnostics: Diagnostic[] = [];
  errorCount = 0;
  private warningCount = 0;

  constructor(private readonly warnings: "show" | "hide" | "error" = "show") {}

  error(span: Span | undefined, message: string, extra: { hint?: string } = {}): void {
    this.diagnostics.push({ severity: "error", message, span, ...extra });
    if (++this.errorCount === MAX_ERRORS) this.fatal(undefined, "too many errors; stopping here");
  }

  warning(span: Span | undefined, message: string, extra: { hint?: string } = {}): void {
    if (this.warnings === "error") {
      this.error(span, message, extra);
    } else if (this.warnings === "show" && ++this.warningCount <= MAX_WARNINGS) {
      this.diagnostics.push({ severity: "warning", message, span, ...extra });
    }
  }

  /** Adds a second place to the diagnostic before it. */
  note(span: Span, message: string): void {
    this.diagnostics.push({ severity: "note", message, span });
  }

  fatal(span: Span | undefined, message: string, extra: { hint?: string } = {}): never {
    this.diagnostics.push({ severity: "error", message, span, ...extra });
    this.errorCount++;
    throw new BuildStopped(message);
  }
}
