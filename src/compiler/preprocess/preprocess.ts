/**
 * The C99 preprocessor (6.10), with the GNU additions that kernels use.
 *
 * This file carries out the directives and hands the text between them to the expander. Faults go
 * to the log; after one that leaves no way to go on, `BuildStopped` is thrown.
 */
import type { Log, SourceFile } from "../diagnostics.js";
import { evaluateCondition } from "./condition.js";
import { Expander, type TokenSource } from "./expander.js";
import { headerName, IncludeFinder, type IncludeSetup } from "./includes.js";
import type { IncludeInliner } from "./inline-includes.js";
import { Lexer, makeToken, type RawToken } from "./lexer.js";
import { preprocessLimits } from "./limits.js";
import { MacroTable } from "./macros.js";
import { PREPROCESSED_PRAGMA } from "./print-tokens.js";
import { spell, tokensOf, unquote } from "./spelling.js";
import type { Token } from "./token.js";

export interface PreprocessSetup extends IncludeSetup {
  /** Defined in order before the source is read: `["SQUARE(x)", "((x) * (x))"]`. */
  macros: [definition: string, body: string][];
  inliner?: IncludeInliner;
  /** Asked at the first use of `__DATE__` or `__TIME__`. */
  clock?: () => Date;
}

/** The program's tokens, ending in an `end` token. */
export function preprocess(source: SourceFile, setup: PreprocessSetup, log: Log): Token[] {
  return new Preprocessor(setup, log).run(source);
}

interface OpenFile {
  lexer: Lexer;
  conditionals: Conditional[];
}

/** An `#if` whose `#endif` has not been met. */
interface Conditional {
  directive: RawToken;
  /** One of its groups has been chosen. */
  decided: boolean;
  hasElse: boolean;
}

class Preprocessor implements TokenSource {
  private readonly macros: MacroTable;
  private readonly expander: Expander;
  private readonly includes: IncludeFinder;
  private readonly files: OpenFile[] = [];
  private charactersRead = 0;
  private includeCount = 0;
  private expandsMacros = true;

  constructor(
    private readonly setup: PreprocessSetup,
    private readonly log: Log,
  ) {
    this.macros = new MacroTable(log, setup.clock);
    this.expander = new Expander(this, this.macros, log);
    this.includes = new IncludeFinder(setup);
  }

  run(source: SourceFile): Token[] {
    for (const [definition, body] of this.setup.macros) {
      const line = { name: "<command line>", text: `${definition} ${body}` };
      const tokens = new Lexer(line, this.log).restOfLine();
      this.define(tokens[0], tokens);
    }
    this.open(source, undefined);
    this.setup.inliner?.open(source);

    const output: Token[] = [];
    for (;;) {
      const token = this.nextOutput();
      if (!token) continue;
      output.push(token);
      if (token.kind === "end") return output;
      const limit = preprocessLimits.outputTokens;
      if (output.length > limit) this.log.fatal(token, `the program has more than ${limit} tokens`);
    }
  }

  next(): RawToken {
    for (;;) {
      const token = this.file.lexer.next();
      if (token.startsLine && token.text === "#") {
        const pragma = this.directive(token);
        if (pragma) return pragma;
      } else if (token.kind !== "end" || !this.close()) {
        return token;
      }
    }
  }

  atOpeningParenthesis(): boolean {
    return this.file.lexer.atOpeningParenthesis();
  }

  private get file(): OpenFile {
    return this.files[this.files.length - 1];
  }

  private nextOutput(): RawToken | undefined {
    const token = (this.expandsMacros ? this.expander.next() : this.next()) as RawToken;
    if (token.kind === "identifier" && token.text === "_Pragma") return this.pragmaOperator(token);
    if (token.kind === "other" && /^["']/.test(token.text)) {
      this.log.fatal(token, `the closing ${token.text[0]} is missing`);
    }
    if (token.kind === "pragma" && token.text === PREPROCESSED_PRAGMA) {
      this.expandsMacros = false;
      return undefined;
    }
    return token;
  }

  private open(source: SourceFile, directive: RawToken | undefined): void {
    const { sourceCharacters, includeDepth, includes } = preprocessLimits;
    this.charactersRead += source.text.length;
    if (this.charactersRead > sourceCharacters) {
      this.log.fatal(directive, `the source has more than ${sourceCharacters} characters`);
    }
    if (this.files.length > includeDepth) {
      this.log.fatal(directive, `#include is nested more than ${includeDepth} deep`, {
        hint: "a file may be including itself; give it an include guard or '#pragma once'",
      });
    }
    if (this.includeCount++ > includes) {
      this.log.fatal(directive, `the program includes files more than ${includes} times`);
    }
    this.files.push({ lexer: new Lexer(source, this.log), conditionals: [] });
  }

  /** Returns to the including file, if there is one. */
  private close(): boolean {
    for (const { directive } of this.file.conditionals.splice(0)) {
      this.log.error(directive, `this #${directive.text} has no #endif`);
    }
    this.setup.inliner?.close();
    if (this.files.length === 1) return false;
    this.files.pop();
    return true;
  }

  /** Carries out the directive that `hash` begins. Only a pragma leaves a token. */
  private directive(hash: RawToken): RawToken | undefined {
    const name = this.file.lexer.nextOnLine();
    if (!name) return undefined;
    const rest = this.file.lexer.restOfLine();
    switch (name.text) {
      case "define":
        this.define(name, rest);
        break;
      case "undef":
        if (this.checkMacroName(name, rest)) this.macros.undefine(rest[0].text);
        break;
      case "include":
        this.setup.inliner?.drop(hash, rest.at(-1) ?? name);
        this.include(name, rest);
        break;
      case "if":
      case "ifdef":
      case "ifndef":
        this.file.conditionals.push({ directive: name, decided: false, hasElse: false });
        if (!this.entersGroup(name, rest)) this.skipGroups();
        break;
      case "elif":
      case "else":
      case "endif":
        if (!this.entersGroup(name, rest)) this.skipGroups();
        break;
      case "line":
        this.renumber(name, this.expandLine(name, rest));
        break;
      case "error":
        this.log.error(name, spell(rest) || "#error");
        break;
      case "warning":
        this.log.warning(name, spell(rest) || "#warning");
        break;
      case "pragma":
        if (rest[0]?.text === "once") this.setup.inliner?.drop(hash, rest[0]);
        return this.pragma(hash, rest);
      default:
        // `# 12 "file"` is how other preprocessors write `#line`.
        if (name.kind === "number") this.renumber(name, [name, ...rest]);
        else this.log.error(name, `unknown directive '#${name.text}'`);
    }
    return undefined;
  }

  private expandLine(directive: RawToken, tokens: RawToken[]): RawToken[] {
    this.expander.startCounting(directive);
    return this.expander.expandAll(tokens);
  }

  private checkMacroName(directive: RawToken, tokens: RawToken[]): boolean {
    if (tokens[0]?.kind === "identifier" && tokens[0].text !== "defined") return true;
    this.log.error(tokens[0] ?? directive, "expected the name of a macro");
    return false;
  }

  private define(directive: RawToken, tokens: RawToken[]): void {
    if (this.checkMacroName(directive, tokens)) this.macros.define(tokens[0], tokens.slice(1));
  }

  private include(directive: RawToken, tokens: RawToken[]): void {
    const name = headerName(tokens) ?? headerName(this.expandLine(directive, tokens));
    const at = tokens[0] ?? directive;
    if (!name) this.log.fatal(at, 'expected "FILE" or <FILE> after #include');
    const file = this.includes.find(name, this.file.lexer.source);
    if (!file) {
      this.log.fatal(at, `cannot find the included file '${name}'`, {
        hint: "name its folder with the option -I",
      });
    }
    if (this.includes.isMarkedOnce(file)) return;
    this.open(file, at);
    this.setup.inliner?.open(file, tokens.at(-1));
  }

  /** Takes any of the conditional directives, and says whether the text after it is compiled. */
  private entersGroup(directive: RawToken, tokens: RawToken[]): boolean {
    const conditional = this.file.conditionals.at(-1);
    if (!conditional) {
      this.log.error(directive, `this #${directive.text} has no #if`);
      return true;
    }
    if (directive.text === "endif") {
      this.file.conditionals.pop();
      return true;
    }
    if (conditional.hasElse) this.log.error(directive, `#${directive.text} cannot follow #else`);
    conditional.hasElse ||= directive.text === "else";
    if (conditional.decided) return false;
    conditional.decided = this.holds(directive, tokens);
    return conditional.decided;
  }

  private skipGroups(): void {
    const { lexer } = this.file;
    let depth = 0;
    while (lexer.skipToDirective()) {
      const name = lexer.nextOnLine();
      if (!name) continue;
      if (name.text === "if" || name.text === "ifdef" || name.text === "ifndef") {
        depth++;
      } else if (depth > 0) {
        if (name.text === "endif") depth--;
      } else if (name.text === "elif" || name.text === "else" || name.text === "endif") {
        if (this.entersGroup(name, lexer.restOfLine())) return;
      }
    }
  }

  private holds(directive: RawToken, tokens: RawToken[]): boolean {
    if (directive.text === "else") return true;
    if (directive.text === "ifdef" || directive.text === "ifndef") {
      if (!this.checkMacroName(directive, tokens)) return false;
      return this.macros.isDefined(tokens[0].text) === (directive.text === "ifdef");
    }
    this.expander.startCounting(directive);
    const expanded = this.expander.isolate(tokens, () => this.expandCondition());
    return expanded !== undefined && evaluateCondition(expanded, directive, this.log);
  }

  private expandCondition(): RawToken[] | undefined {
    const result: RawToken[] = [];
    for (let token = this.expander.next(); token; token = this.expander.next()) {
      if (token.text !== "defined" && token.text !== "__has_include") {
        result.push(token);
        continue;
      }
      const holds = token.text === "defined" ? this.readDefined() : this.readHasInclude();
      if (holds === undefined) {
        const operand = token.text === "defined" ? "the name of a macro" : '("FILE") or (<FILE>)';
        this.log.error(token, `expected ${operand} after '${token.text}'`);
        return undefined;
      }
      result.push(makeToken("number", holds ? "1" : "0", token, true));
    }
    return result;
  }

  private readDefined(): boolean | undefined {
    const first = this.expander.nextUnexpanded();
    const name = first?.text === "(" ? this.expander.nextUnexpanded() : first;
    if (name?.kind !== "identifier") return undefined;
    if (name !== first && this.expander.nextUnexpanded()?.text !== ")") return undefined;
    return this.macros.isDefined(name.text);
  }

  private readHasInclude(): boolean | undefined {
    if (this.expander.nextUnexpanded()?.text !== "(") return undefined;
    const operand: RawToken[] = [];
    for (;;) {
      const inBrackets = operand[0]?.text === "<";
      const token = inBrackets ? this.expander.nextUnexpanded() : this.expander.next();
      if (!token) return undefined;
      if (token.text === ")") break;
      operand.push(token);
    }
    const name = headerName(operand);
    return name ? this.includes.find(name, this.file.lexer.source) !== undefined : undefined;
  }

  private renumber(directive: RawToken, [line, file]: RawToken[]): void {
    if (!/^\d{1,10}$/.test(line?.text ?? "") || (file && file.kind !== "string")) {
      this.log.error(line ?? directive, 'expected a line number, and then perhaps "FILE"');
      return;
    }
    this.file.lexer.renumber(Number(line.text), file && unquote(file.text));
  }

  /** _Pragma "(" string ")" */
  private pragmaOperator(keyword: RawToken): RawToken | undefined {
    const open = this.expander.next();
    const literal = this.expander.next();
    if (open?.text !== "(" || literal?.kind !== "string" || this.expander.next()?.text !== ")") {
      this.log.fatal(keyword, "expected a string in parentheses after '_Pragma'");
    }
    const tokens = tokensOf(literal.text.slice(1, -1).replace(/\\(["\\])/g, "$1"));
    const placed = tokens.map(({ kind, text }) => makeToken(kind, text, keyword, true));
    return this.pragma(keyword, placed);
  }

  private pragma(at: RawToken, tokens: RawToken[]): RawToken | undefined {
    if (tokens[0]?.text === "once") {
      this.includes.markOnce(this.file.lexer.source);
      return undefined;
    }
    const expands = tokens[0]?.text === "unroll" && this.expandsMacros;
    const words = expands ? [tokens[0], ...this.expandLine(at, tokens.slice(1))] : tokens;
    return makeToken("pragma", words.map((word) => word.text).join(" "), at, true);
  }
}
