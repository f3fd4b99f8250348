/** Finds the files that `#include` and `__has_include` name. */
import type { SourceFile } from "../diagnostics.js";
import type { RawToken } from "./lexer.js";
import { spell } from "./spelling.js";

export interface IncludeSetup {
  includeFolders: string[];
  /** The text of the file, if there is one. */
  readInclude: (path: string) => string | undefined;
}

export class IncludeFinder {
  private readonly texts = new Map<string, string | undefined>();
  private readonly readOnce = new Set<string>();

  constructor(private readonly setup: IncludeSetup) {}

  /** Looks beside the including file, then in each include folder, then for the name as given. */
  find(name: string, includer: SourceFile): SourceFile | undefined {
    const beside = includer.name.slice(0, includer.name.lastIndexOf("/") + 1);
    const folders = /^([A-Za-z]:)?[/\\]/.test(name) ? [] : [beside, ...this.setup.includeFolders];
    for (const folder of [...folders, ""]) {
      const path = folder === "" || folder.endsWith("/") ? folder + name : `${folder}/${name}`;
      if (!this.texts.has(path)) this.texts.set(path, this.setup.readInclude(path));
      const text = this.texts.get(path);
      if (text !== undefined) return { name: path, text };
    }
    return undefined;
  }

  /** For `#pragma once`. */
  markOnce(file: SourceFile): void {
    this.readOnce.add(identityOf(file));
  }

  isMarkedOnce(file: SourceFile): boolean {
    return this.readOnce.size > 0 && this.readOnce.has(identityOf(file));
  }
}

/** One file can have many paths, and only its last name and its text are sure to be the same. */
function identityOf({ name, text }: SourceFile): string {
  return `${name.slice(name.lastIndexOf("/") + 1)}/${text}`;
}

/** The name in `"name"` or `<name>`, if that is how the tokens begin. */
export function headerName(tokens: RawToken[]): string | undefined {
  if (tokens[0]?.kind === "string") return tokens[0].text.slice(1, -1);
  const close = tokens.findIndex((token) => token.text === ">");
  return tokens[0]?.text === "<" && close > 0 ? spell(tokens.slice(1, close)) : undefined;
}
