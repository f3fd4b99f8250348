import { BuildStopped, Log } from "../../src/compiler/diagnostics.js";
import { preprocess } from "../../src/compiler/preprocess/preprocess.js";
import type { Token } from "../../src/compiler/preprocess/token.js";

export interface Setup {
  macros?: [string, string][];
  includeFolders?: string[];
  files?: Record<string, string>;
}

export function run(text: string, { macros = [], includeFolders = [], files = {} }: Setup = {}) {
  const log = new Log();
  let tokens: Token[] = [];
  try {
    const setup = { macros, includeFolders, readInclude: (path: string) => files[path] };
    tokens = preprocess({ name: "src/main.cl", text }, setup, log).slice(0, -1);
  } catch (error) {
    if (!(error instanceof BuildStopped)) throw error;
  }
  return { tokens, diagnostics: log.diagnostics };
}

/** The output's tokens with a space between each two. Throws on any diagnostic. */
export function expand(text: string, setup?: Setup) {
  const { tokens, diagnostics } = run(text, setup);
  if (diagnostics.length > 0) throw new Error(diagnostics[0].message);
  return tokens.map(({ kind, text }) => (kind === "pragma" ? `<${text}>` : text)).join(" ");
}

export function messages(text: string, setup?: Setup) {
  return run(text, setup).diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
}
