/** Acts on the pragmas that concern the language. C says to ignore all others. */
import { tokenize } from "../../preprocess/lexer.js";
import type { Token } from "../../preprocess/token.js";
import type { Checker } from "../check/checker.js";
import { boundedConstant } from "./expressions.js";
import { Parser } from "./parser.js";

const MAX_UNROLL_COUNT = 2 ** 31 - 1;

/** A count of 0 means not to unroll, as in Clang. */
function unrollCount(outer: Parser, pragma: Token, text: string): number | undefined {
  if (text === "") return Infinity;
  const { source, start, end, file, line, column } = pragma;
  const tokens = tokenize({ name: file, text: `${text} ;` }, outer.c.log).map(
    ({ kind, text }): Token => ({ kind, text, source, start, end, file, line, column }),
  );
  const p = new Parser(tokens, outer.c);
  p.depth = outer.depth;
  let count: number | undefined;
  p.recovering(() => {
    count = boundedConstant(p, "an unroll count", 0, MAX_UNROLL_COUNT);
  });
  return count === 0 ? 1 : count;
}

function contraction(c: Checker, pragma: Token, setting: string | undefined): void {
  if (setting === "ON" || setting === "OFF" || setting === "DEFAULT") {
    c.contracts = setting !== "OFF";
  } else {
    c.log.warning(pragma, "FP_CONTRACT takes ON, OFF or DEFAULT");
  }
}

/** Every extension that the device has is always on, so the pragma can only warn. */
function extension(c: Checker, pragma: Token, [name, colon, behavior]: string[]): void {
  if (colon !== ":" || (behavior !== "enable" && behavior !== "disable")) {
    c.log.warning(pragma, "expected '#pragma OPENCL EXTENSION name : enable' or ': disable'");
  } else if (behavior === "enable" && !c.dialect.extensions.includes(name)) {
    c.log.warning(pragma, `this device does not have the extension '${name}'`);
  }
}

/** `pack(N)`, `pack()`, `pack(push)`, `pack(push, N)` and `pack(pop)`. */
function pack(c: Checker, pragma: Token, text: string): void {
  const match = /^\((?:(pop)|(push)?,?(1|2|4|8|16)?)\)$/.exec(text);
  if (!match) {
    c.error(pragma, "'#pragma pack' takes 'push', 'pop', or an alignment from 1 to 16");
    return;
  }
  const [, pops, pushes, alignment] = match;
  const limits = c.packLimits;
  const limit = alignment ? Number(alignment) : undefined;
  if (pushes) limits.push(limit ?? limits[limits.length - 1]);
  else if (!pops) limits[limits.length - 1] = limit ?? Infinity;
  else if (limits.length > 1) limits.pop();
}

/** Applies the pragmas up to the current token. Gives the unroll count, if one of them has it. */
export function pragmas(p: Parser): number | undefined {
  let unroll: number | undefined;
  for (let pragma = p.takePragma(); pragma; pragma = p.takePragma()) {
    const [first, ...rest] = pragma.text.split(" ");
    if (first === "unroll") unroll = unrollCount(p, pragma, rest.join(" "));
    else if (first === "nounroll") unroll = 1;
    else if (first === "pack") pack(p.c, pragma, rest.join(""));
    else if (first !== "OPENCL" && first !== "STDC") continue;
    else if (rest[0] === "FP_CONTRACT") contraction(p.c, pragma, rest[1]);
    else if (rest[0] === "EXTENSION") extension(p.c, pragma, rest.slice(1));
  }
  return unroll;
}
