/**
 * The parser's place in the tokens, and its way out of a syntax error.
 *
 * The parser is recursive descent. It calls the checks as it goes, because C cannot be parsed
 * without knowing which names are types, and so it builds the checked tree directly.
 */
import type { Span } from "../../diagnostics.js";
import type { Token } from "../../preprocess/token.js";
import type { Label, SwitchCase, Variable } from "../ast.js";
import type { Checker } from "../check/checker.js";
import { MAX_NESTING } from "../limits.js";
import type { CType } from "../types/types.js";
import { isKeyword } from "./keywords.js";

export interface OpenSwitch {
  type: CType;
  cases: SwitchCase[];
  defaultLabel?: Label;
  /** Declared since the last label: the next one lets a jump pass their initializers. */
  variables: Variable[];
}

/** A statement expression. A jump may leave one but never enter it. */
export interface Region {
  readonly parent: Region | undefined;
}

export interface JumpTargets {
  readonly breakLabel?: Label;
  readonly continueLabel?: Label;
  readonly openSwitch?: OpenSwitch;
  readonly region?: Region;
}

export interface NamedLabel extends Label {
  definition?: { span: Span; region: Region | undefined };
  gotos: { span: Span; region: Region | undefined }[];
}

/** Unwinds to the enclosing statement or declaration. The reason is already in the log. */
class Abandoned extends Error {}

/** After a `}`, these show that it closed an initializer or a type and not a block. */
const continuations: ReadonlySet<string> = new Set([";", ",", ")"]);

export class Parser {
  token: Token;
  jumps: JumpTargets = {};
  /** Of the function being read. */
  labels = new Map<string, NamedLabel>();
  locals: Variable[] = [];
  /** How many labels and cases have been read. */
  labelCount = 0;
  depth = 0;
  /** The greatest depth so far, which a postfix operator adds to. */
  deepest = 0;
  private readonly tokens: Token[] = [];
  private index = 0;
  /** Set aside, since one may stand between any two tokens. The next is the last. */
  private readonly pragmas: { before: number; token: Token }[] = [];

  constructor(
    tokens: readonly Token[],
    readonly c: Checker,
  ) {
    for (const token of tokens) {
      if (token.kind === "pragma") this.pragmas.push({ before: this.tokens.length, token });
      else this.tokens.push(token);
    }
    this.pragmas.reverse();
    this.token = this.tokens[0];
  }

  /** A jump may pass a private variable's declaration. */
  addLocal(variable: Variable): void {
    this.locals.push(variable);
    this.jumps.openSwitch?.variables.push(variable);
  }

  /** Gives each pragma that has been passed, once. */
  takePragma(): Token | undefined {
    const next = this.pragmas.at(-1);
    return next && next.before <= this.index ? this.pragmas.pop()?.token : undefined;
  }

  peek(distance = 1): Token {
    return this.tokens[Math.min(this.index + distance, this.tokens.length - 1)];
  }

  next(): Token {
    const { token } = this;
    if (token.kind !== "end") this.token = this.tokens[++this.index];
    return token;
  }

  at(text: string): boolean {
    return this.token.text === text;
  }

  atEnd(): boolean {
    return this.token.kind === "end";
  }

  atIdentifier(): boolean {
    return this.token.kind === "identifier" && !isKeyword(this.token.text);
  }

  accept(text: string): boolean {
    if (this.token.text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): Token {
    return this.at(text) ? this.next() : this.expected(`'${text}'`);
  }

  /** A `;` that is missing at the end of a line is taken as read, so the next line is kept. */
  expectSemicolon(): void {
    if (this.accept(";")) return;
    const last = this.tokens[this.index - 1];
    if (last.line === this.token.line && !this.at("}")) this.expected("';'");
    this.c.error(last, `expected ';' after '${last.text}'`);
  }

  identifier(what: string): Token {
    return this.atIdentifier() ? this.next() : this.expected(what);
  }

  expected(what: string): never {
    const { token } = this;
    if (token.kind === "end") {
      this.c.log.fatal(
        this.tokens[this.index - 1],
        `expected ${what} before the end of the program`,
      );
    }
    this.abandon(token, `expected ${what}, found '${token.text}'`);
  }

  abandon(span: Span, message: string, hint?: string): never {
    this.c.error(span, message, hint);
    this.abandonSilently();
  }

  /** For an error that has been reported. */
  abandonSilently(): never {
    throw new Abandoned();
  }

  /** Goes one level deeper. The caller restores `depth`. */
  descend(): void {
    this.reach(++this.depth);
  }

  reach(depth: number): void {
    if (depth > this.deepest) this.deepest = depth;
    this.limitDepth(depth);
  }

  limitDepth(depth: number): void {
    if (depth <= MAX_NESTING) return;
    this.c.log.fatal(this.token, `this is nested more than ${MAX_NESTING} levels deep`);
  }

  nested<T>(parse: (p: Parser) => T): T {
    this.descend();
    const result = parse(this);
    this.depth--;
    return result;
  }

  /** Parses a statement, a declaration or a member. After a syntax error, skips to its end. */
  recovering(parse: () => void): void {
    const { index, depth, jumps, c } = this;
    const { scope, fn } = c;
    try {
      parse();
    } catch (thrown) {
      if (!(thrown instanceof Abandoned)) throw thrown;
      Object.assign(this, { depth, jumps });
      Object.assign(c, { scope, fn });
      this.skipConstruct(index);
    }
  }

  /** Counts brackets from the construct's start, to find its end past the current token. */
  private skipConstruct(start: number): void {
    const isFor = this.tokens[start].text === "for";
    let braces = 0;
    let parentheses = 0;
    let i = start;
    for (; this.tokens[i].kind !== "end"; i++) {
      const { text } = this.tokens[i];
      if (text === "}" && braces === 0 && i >= this.index) break;
      if (text === "{" || text === "}") braces += text === "{" ? 1 : -1;
      if (text === "(" || text === ")") parentheses += text === "(" ? 1 : -1;
      const after = this.tokens[i + 1].text;
      const ends =
        text === ";" ? !isFor || parentheses <= 0 : text === "}" && !continuations.has(after);
      if (ends && braces <= 0 && i >= this.index && after !== "else") {
        i++;
        break;
      }
    }
    this.index = Math.min(Math.max(i, start + 1), this.tokens.length - 1);
    this.token = this.tokens[this.index];
  }
}
