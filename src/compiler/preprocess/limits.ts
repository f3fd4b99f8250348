/** What the preprocessor refuses, so that no input can take all the time, memory or stack. */
export const preprocessLimits = {
  /** The source and its included files together, counting a file each time it is read. */
  sourceCharacters: 128 << 20,
  includeDepth: 200,
  includes: 65_536,
  /** Macro calls within macro arguments, and operators within operators in `#if`. */
  nesting: 500,
  /** Tokens handled while expanding one use of a macro in the source, and all uses together. */
  tokensPerExpansion: 2_000_000,
  expandedTokens: 50_000_000,
  /** Of a token made by `#` or `##`. */
  tokenLength: 1 << 20,
  outputTokens: 4_000_000,
} as const;
