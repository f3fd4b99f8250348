/** Fills a macro's body with the arguments of one use, and applies `#` and `##` (6.10.3.1-3). */
import type { Log } from "../diagnostics.js";
import { makeToken, type RawToken } from "./lexer.js";
import { preprocessLimits } from "./limits.js";
import type { BodyPart, Macro } from "./macros.js";
import { stringize, tokensOf } from "./spelling.js";

export interface MacroUse {
  macro: Macro;
  name: RawToken;
  args: RawToken[][];
}

/** What substitution needs of the expander. */
export interface Expansion {
  readonly log: Log;
  expandAll(tokens: RawToken[]): RawToken[];
  /** Counts tokens against the limits. */
  charge(tokens: number): void;
}

/** Making a long token costs about as much as handling one token for so many characters. */
const CHARACTERS_PER_TOKEN = 32;

export function substitute(use: MacroUse, expansion: Expansion): RawToken[] {
  const { macro, name, args } = use;
  const result: RawToken[] = [];
  const expandedArgs: RawToken[][] = [];
  /** The operands of `##` so far gave tokens, the last of which is in `result`. */
  let hasLeftOperand = false;
  let spaceBefore = name.spaceBefore;

  const append = (token: RawToken): void => {
    const fits = token.spaceBefore === spaceBefore;
    const { kind, text, painted } = token;
    result.push(fits ? token : makeToken(kind, text, token, spaceBefore, false, painted));
    spaceBefore = false;
  };

  const tokensFor = (part: BodyPart): RawToken[] => {
    if (part.parameter < 0) return [makeToken(part.token.kind, part.token.text, name, spaceBefore)];
    const arg = args[part.parameter];
    if (part.stringized) {
      return [makeToken("string", checkLength(stringize(arg), name, expansion), name, spaceBefore)];
    }
    if (part.pastedToPrevious || part.pastedToNext) return arg;
    expandedArgs[part.parameter] ??= expansion.expandAll(arg);
    return expandedArgs[part.parameter];
  };

  for (let index = 0; index < macro.body.length; index++) {
    const part = macro.body[index];
    if (!part.pastedToPrevious) {
      hasLeftOperand = false;
      if (index > 0 && part.spaceBefore) spaceBefore = true;
    }
    const tokens = tokensFor(part);
    expansion.charge(tokens.length + 1);
    const afterComma = isVariadicAfterComma(macro, index);
    if (tokens.length === 0) {
      if (afterComma) result.pop();
      hasLeftOperand &&= !afterComma;
      continue;
    }
    if (afterComma) result.push(tokens[0]);
    else if (hasLeftOperand)
      result.push(...paste(result.pop() as RawToken, tokens[0], use, expansion));
    else append(tokens[0]);
    for (let next = 1; next < tokens.length; next++) result.push(tokens[next]);
    hasLeftOperand = true;
  }
  return result;
}

/** GNU's `, ## __VA_ARGS__` pastes nothing: it drops the comma when there are no arguments. */
function isVariadicAfterComma(macro: Macro, index: number): boolean {
  const part = macro.body[index];
  return (
    macro.variadic &&
    part.pastedToPrevious &&
    !part.stringized &&
    part.parameter + 1 === macro.parameters?.length &&
    macro.body[index - 1].token.text === ","
  );
}

function paste(left: RawToken, right: RawToken, use: MacroUse, expansion: Expansion): RawToken[] {
  const text = checkLength(left.text + right.text, use.name, expansion);
  if (left.kind === "identifier" && /^\w+$/.test(right.text)) {
    return [makeToken("identifier", text, use.name, left.spaceBefore)];
  }
  const tokens = tokensOf(text);
  if (tokens.length === 1 && tokens[0].end - tokens[0].start === text.length) {
    return [makeToken(tokens[0].kind, tokens[0].text, use.name, left.spaceBefore)];
  }
  expansion.log.error(use.name, `pasting '${left.text}' and '${right.text}' does not give a token`);
  return [left, right];
}

function checkLength(text: string, at: RawToken, expansion: Expansion): string {
  const limit = preprocessLimits.tokenLength;
  if (text.length > limit) {
    expansion.log.fatal(at, `'${at.text}' makes a token of more than ${limit} characters`);
  }
  expansion.charge(Math.floor(text.length / CHARACTERS_PER_TOKEN));
  return text;
}
