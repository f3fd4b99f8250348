/**
 * Replaces macros in a stream of tokens (6.10.3).
 *
 * Each replacement is pushed on a stack and rescanned from there, with its macro marked busy until
 * its last token has been passed. So a token costs the same however deep it lies, and only
 * arguments within arguments use the JavaScript stack.
 */
import type { Log } from "../diagnostics.js";
import { makeToken, type RawToken } from "./lexer.js";
import { preprocessLimits } from "./limits.js";
import type { Macro, MacroTable } from "./macros.js";
import { type Expansion, substitute } from "./substitute.js";

/** The text of the files, with directives carried out. */
export interface TokenSource {
  next(): RawToken;
  atOpeningParenthesis(): boolean;
}

interface Frame {
  tokens: RawToken[];
  position: number;
  /** Absent for tokens that are expanded in isolation: reading stops at their end. */
  macro: Macro | undefined;
}

export class Expander implements Expansion {
  private readonly frames: Frame[] = [];
  private nesting = 0;
  /** What in the source is being expanded, for the limits to blame. */
  private outermostUse: RawToken | undefined;
  private tokensForUse = 0;
  private tokensInAll = 0;
  /** A macro that expanded to nothing had white space before it. */
  private spacePending = false;

  constructor(
    private readonly source: TokenSource,
    private readonly macros: MacroTable,
    readonly log: Log,
  ) {}

  /** The next token that is not replaced; nothing at the end of an isolated list. */
  next(): RawToken | undefined {
    for (;;) {
      const inSource = this.currentFrame() === undefined;
      const token = this.nextUnexpanded();
      if (token?.kind !== "identifier" || token.painted) return token;
      const macro = this.macros.find(token.text);
      if (!macro) return token;
      if (macro.busy) return paint(token);
      if (macro.parameters && !this.atOpeningParenthesis()) return token;
      if (inSource) this.startCounting(token);
      this.replace(token, macro);
    }
  }

  nextUnexpanded(): RawToken | undefined {
    const frame = this.currentFrame();
    const token: RawToken | undefined = frame ? frame.tokens[frame.position++] : this.source.next();
    if (!this.spacePending) return token;
    this.spacePending = false;
    return token && makeToken(token.kind, token.text, token, true, false, token.painted);
  }

  /** While `read` runs, `tokens` are all the input there is. */
  isolate<T>(tokens: RawToken[], read: () => T): T {
    const limit = preprocessLimits.nesting;
    if (++this.nesting > limit) {
      this.log.fatal(this.outermostUse, `macro calls are nested more than ${limit} deep`);
    }
    const { spacePending } = this;
    const depth = this.frames.length;
    this.spacePending = false;
    this.frames.push({ tokens, position: 0, macro: undefined });
    const result = read();
    while (this.frames.length > depth) this.popFrame();
    this.spacePending = spacePending;
    this.nesting--;
    return result;
  }

  expandAll(tokens: RawToken[]): RawToken[] {
    return this.isolate(tokens, () => {
      const result: RawToken[] = [];
      for (let token = this.next(); token; token = this.next()) result.push(token);
      return result;
    });
  }

  /** Begins the expansion of a macro in the source, or of a directive. */
  startCounting(use: RawToken): void {
    this.outermostUse = use;
    this.tokensForUse = 0;
  }

  charge(tokens: number): void {
    const { tokensPerExpansion, expandedTokens } = preprocessLimits;
    this.tokensForUse += tokens;
    this.tokensInAll += tokens;
    if (this.tokensForUse > tokensPerExpansion) {
      const message = `expanding this macro takes more than ${tokensPerExpansion} tokens`;
      this.log.fatal(this.outermostUse, message);
    }
    if (this.tokensInAll > expandedTokens) {
      const message = `expanding the program's macros takes more than ${expandedTokens} tokens`;
      this.log.fatal(this.outermostUse, message);
    }
  }

  private replace(name: RawToken, macro: Macro): void {
    const args = macro.parameters ? this.readArguments(name, macro, macro.parameters.length) : [];
    if (!args) return;
    const tokens = macro.compute
      ? [computedToken(macro.compute(name), name)]
      : substitute({ macro, name, args }, this);
    this.spacePending = tokens.length === 0 && name.spaceBefore;
    macro.busy = true;
    this.frames.push({ tokens, position: 0, macro });
  }

  private readArguments(name: RawToken, macro: Macro, count: number): RawToken[][] | undefined {
    this.nextUnexpanded();
    const args: RawToken[][] = [[]];
    for (let depth = 0; ; ) {
      const token = this.nextUnexpanded();
      if (!token || token.kind === "end") {
        this.log.fatal(name, `the arguments of the macro '${name.text}' are never closed`);
      }
      this.charge(1);
      if (token.kind === "punctuator") {
        if (token.text === "(") depth++;
        if (token.text === ")" && --depth < 0) break;
        if (token.text === "," && depth === 0 && !(macro.variadic && args.length === count)) {
          args.push([]);
          continue;
        }
      }
      // The macro may no longer be busy by the time this argument is expanded.
      const isBusy = token.kind === "identifier" && this.macros.find(token.text)?.busy;
      args[args.length - 1].push(isBusy ? paint(token) : token);
    }

    if (count === 0 && args.length === 1 && args[0].length === 0) return [];
    if (macro.variadic && args.length === count - 1) args.push([]);
    if (args.length === count) return args;
    const needed = macro.variadic ? `at least ${count - 1}` : count;
    const noun = count === 1 ? "argument" : "arguments";
    this.log.error(name, `the macro '${name.text}' takes ${needed} ${noun}, not ${args.length}`);
    return undefined;
  }

  private atOpeningParenthesis(): boolean {
    const frame = this.currentFrame();
    return frame ? frame.tokens[frame.position]?.text === "(" : this.source.atOpeningParenthesis();
  }

  /** Leaves the replacements that have been read to their end. */
  private currentFrame(): Frame | undefined {
    while (this.frames.length > 0) {
      const frame = this.frames[this.frames.length - 1];
      if (frame.position < frame.tokens.length || !frame.macro) return frame;
      this.popFrame();
    }
    return undefined;
  }

  private popFrame(): void {
    const macro = this.frames.pop()?.macro;
    if (macro) macro.busy = false;
  }
}

function paint(token: RawToken): RawToken {
  return makeToken(token.kind, token.text, token, token.spaceBefore, false, true);
}

function computedToken(text: string, use: RawToken): RawToken {
  return makeToken(text.startsWith('"') ? "string" : "number", text, use, use.spaceBefore);
}
