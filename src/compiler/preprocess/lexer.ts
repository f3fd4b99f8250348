/** Splits source text into preprocessing tokens (C99 6.4), one at a time. */
import type { Log, SourceFile, Span } from "../diagnostics.js";
import { type Cut, joinLines } from "./splices.js";
import type { Token } from "./token.js";

/** A token with what the preprocessor needs to know of it. */
export interface RawToken extends Token {
  readonly spaceBefore: boolean;
  readonly startsLine: boolean;
  /** Names a macro that was being expanded where it was met, and so never expands (6.10.3.4). */
  readonly painted: boolean;
}

/** Every token is made here, so that all have one shape for the JavaScript engine. */
export function makeToken(
  kind: Token["kind"],
  text: string,
  at: Span,
  spaceBefore: boolean,
  startsLine = false,
  painted = false,
): RawToken {
  const { source, start, end, file, line, column } = at;
  return { kind, text, source, start, end, file, line, column, spaceBefore, startsLine, painted };
}

/** The tokens of text that holds no macros or directives, ending in an `end` token. */
export function tokenize(source: SourceFile, log: Log): RawToken[] {
  const lexer = new Lexer(source, log);
  const tokens = [lexer.next()];
  while (tokens[tokens.length - 1].kind !== "end") tokens.push(lexer.next());
  return tokens;
}

const LINE_FEED = 10;
const RETURN = 13;
const SPACE = 32;
const DOUBLE_QUOTE = 34;
const QUOTE = 39;
const STAR = 42;
const DOT = 46;
const SLASH = 47;
const BACKSLASH = 92;

const NAME_BEYOND_ASCII = /[\p{ID_Continue}$]*/uy;
const NUMBER = /[\w.$]*/y;
const REST_OF_LINE = /[^\r\n]*/y;
const PUNCTUATOR =
  /<<=?|>>=?|\.\.\.|%:(?:%:)?|<[:%]|[:%]>|->|\+\+|--|&&|\|\||##|[-+*/%&|^<>=!]=?|[.:#]/y;
const digraphs = new Map([
  ["<:", "["],
  [":>", "]"],
  ["<%", "{"],
  ["%>", "}"],
  ["%:", "#"],
  ["%:%:", "##"],
]);

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95 || code === 36;
}

export class Lexer {
  /** The name that tokens report, which `#line` can change. */
  private file: string;
  private readonly text: string;
  private readonly cuts: Cut[];
  private position = 0;
  private line = 1;
  /** These two turn a position into an offset and a column in the original text. */
  private shift = 0;
  private lineStart = 0;
  private nextCut = 0;
  private spaceBefore = false;
  private startsLine = true;

  constructor(
    readonly source: SourceFile,
    private readonly log: Log,
  ) {
    this.file = source.name;
    const { text, cuts } = joinLines(source.text);
    this.text = text;
    this.cuts = cuts;
    if (text.startsWith("\ufeff")) this.position = this.lineStart = 1;
  }

  next(): RawToken {
    this.skipBlanks(true);
    const from = this.position;
    const start = this.originalOffset(from);
    const { source, file, line, spaceBefore, startsLine } = this;
    const column = start - this.lineStart + 1;
    const kind = this.scanToken();
    let text = this.text.slice(from, this.position);
    if (kind === "punctuator" && text.length > 1) text = digraphs.get(text) ?? text;
    const end = kind === "end" ? start : this.originalOffset(this.position - 1) + 1;
    this.spaceBefore = this.startsLine = false;
    const at = { source, start, end, file, line, column };
    return makeToken(kind, text, at, spaceBefore, startsLine);
  }

  /** The tokens up to the end of the line, which is not passed. */
  restOfLine(): RawToken[] {
    const tokens: RawToken[] = [];
    while (this.skipBlanks(false)) tokens.push(this.next());
    return tokens;
  }

  nextOnLine(): RawToken | undefined {
    return this.skipBlanks(false) ? this.next() : undefined;
  }

  atOpeningParenthesis(): boolean {
    return this.skipBlanks(true) && this.text[this.position] === "(";
  }

  /** Passes the next `#` that starts a line, making no tokens. False at the end of the file. */
  skipToDirective(): boolean {
    while (this.skipBlanks(true)) {
      if (this.startsLine && "#%".includes(this.text[this.position])) {
        if (this.next().text === "#") return true;
      } else {
        this.startsLine = false;
        this.scanToken();
      }
    }
    return false;
  }

  /** At the end of a line: sets what the next line reports as its place. */
  renumber(nextLine: number, file = this.file): void {
    this.originalOffset(this.position);
    this.line = nextLine - 1;
    this.file = file;
  }

  /** Passes white space and comments, and says whether a token follows. */
  private skipBlanks(acrossLines: boolean): boolean {
    const { text } = this;
    while (this.position < text.length) {
      const code = text.charCodeAt(this.position);
      if (code > SLASH && code < 128) return true;
      if (code === SPACE) {
        this.position++;
      } else if (code === LINE_FEED || code === RETURN) {
        if (!acrossLines) return false;
        this.passLineEnd();
        this.startsLine = true;
      } else if (code === SLASH) {
        if (!this.skipComment()) return true;
      } else if (code === 0 || /\s/.test(text[this.position])) {
        this.position++;
      } else {
        return true;
      }
      this.spaceBefore = true;
    }
    return false;
  }

  private passLineEnd(): void {
    this.position += this.text.startsWith("\r\n", this.position) ? 2 : 1;
    this.lineStart = this.originalOffset(this.position - 1) + 1;
    this.line++;
  }

  private skipComment(): boolean {
    const second = this.text.charCodeAt(this.position + 1);
    if (second === SLASH) return this.pass(REST_OF_LINE);
    if (second !== STAR) return false;
    const close = this.text.indexOf("*/", this.position + 2);
    if (close < 0) this.log.fatal(this.spanAhead(2), "this comment is never closed");
    while (this.position < close) {
      const code = this.text.charCodeAt(this.position);
      if (code === LINE_FEED || code === RETURN) this.passLineEnd();
      else this.position++;
    }
    this.position = close + 2;
    return true;
  }

  private scanToken(): Token["kind"] {
    const { text, position } = this;
    if (position === text.length) return "end";
    const code = text.charCodeAt(position);
    if (isLetter(code)) return this.scanIdentifier();
    if (isDigit(code) || (code === DOT && isDigit(text.charCodeAt(position + 1)))) {
      return this.scanNumber();
    }
    if (code === QUOTE || code === DOUBLE_QUOTE) return this.scanLiteral(code);
    if ("(),;[]{}?~".includes(text[position])) {
      this.position++;
      return "punctuator";
    }
    if (this.pass(PUNCTUATOR)) return "punctuator";
    if (this.pass(NAME_BEYOND_ASCII)) return "identifier";
    this.position += (text.codePointAt(position) as number) > 0xffff ? 2 : 1;
    return "other";
  }

  private scanIdentifier(): "identifier" {
    const { text } = this;
    let end = this.position + 1;
    let code = text.charCodeAt(end);
    while (isLetter(code) || isDigit(code)) code = text.charCodeAt(++end);
    this.position = end;
    if (code >= 128) this.pass(NAME_BEYOND_ASCII);
    return "identifier";
  }

  private scanNumber(): "number" {
    const { text } = this;
    for (;;) {
      this.pass(NUMBER);
      const next = text[this.position];
      const signsExponent = (next === "+" || next === "-") && /[ep]/i.test(text[this.position - 1]);
      if (!signsExponent) return "number";
      this.position++;
      if (!/[\w.$]/.test(text.charAt(this.position))) return "number";
    }
  }

  /** A literal that is never closed is an `other` token to the end of its line. */
  private scanLiteral(quote: number): Token["kind"] {
    const { text } = this;
    let escaped = false;
    while (++this.position < text.length) {
      const code = text.charCodeAt(this.position);
      if (code === LINE_FEED || code === RETURN) break;
      if (code === quote && !escaped) {
        this.position++;
        return quote === QUOTE ? "char" : "string";
      }
      escaped = code === BACKSLASH && !escaped;
    }
    return "other";
  }

  /** Moves past what a sticky pattern matches here, and says whether that was anything. */
  private pass(pattern: RegExp): boolean {
    const from = this.position;
    pattern.lastIndex = from;
    if (pattern.test(this.text)) this.position = pattern.lastIndex;
    return this.position > from;
  }

  /** Also counts the joined lines up to `position`, which must never go back. */
  private originalOffset(position: number): number {
    while (this.nextCut < this.cuts.length && this.cuts[this.nextCut].offset <= position) {
      const cut = this.cuts[this.nextCut++];
      this.shift += cut.removed;
      if (cut.endsLine) {
        this.line++;
        this.lineStart = cut.offset + this.shift;
      }
    }
    return position + this.shift;
  }

  private spanAhead(length: number): Span {
    const start = this.originalOffset(this.position);
    const { source, file, line } = this;
    return { source, start, end: start + length, file, line, column: start - this.lineStart + 1 };
  }
}
