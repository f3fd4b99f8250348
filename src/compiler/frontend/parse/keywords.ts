/** The reserved words, with GNU's spellings of them. */
import { accessKeywords, spaceKeywords } from "../types/names.js";

function spellings(...words: string[]): [string, string][] {
  return words.flatMap((word) =>
    [word, `__${word}`, `__${word}__`].map((key): [string, string] => [key, word]),
  );
}

function plain(words: string): [string, string][] {
  return words.split(" ").map((word) => [word, word]);
}

/** The words that can begin a declaration, each with its usual spelling. */
export const specifierKeywords: ReadonlyMap<string, string> = new Map([
  ...plain("void bool char short int long half float double unsigned struct union enum"),
  ...plain("typedef static extern auto register kernel _Alignas _Noreturn"),
  ...spellings("const", "volatile", "restrict", "inline", "signed", "typeof"),
  ...spaceKeywords,
  ...accessKeywords,
  ["_Bool", "bool"],
  ["__kernel", "kernel"],
  ["__attribute__", "__attribute__"],
  ["__attribute", "__attribute__"],
]);

const otherKeywords: ReadonlySet<string> = new Set([
  ..."if else for while do switch case default break continue goto return".split(" "),
  ..."sizeof vec_step true false _Alignof __alignof __alignof__ _Static_assert".split(" "),
]);

export function isKeyword(text: string): boolean {
  return specifierKeywords.has(text) || otherKeywords.has(text);
}
