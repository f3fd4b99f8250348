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
  /** Texts by base name: a file can have many paths, and only these two are sure to agree. */
  private readonly readOnce = new Map<string, Set<string>>();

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
    const texts = this.readOnce.get(baseName(file)) ?? new Set();
    this.readOnce.set(baseName(file), texts.add(file.text));
  }

  isMarkedOnce(file: SourceFile): boolean {
    return this.readOnce.get(baseName(file))?.has(file.text) ?? false;
  }
}

function baseName({ name }: SourceFile): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

/** The name in `"name"` or `<name>`, if that is how the tokens begin. */
export function headerName(tokens: RawToken[]): string | undefined {
  if (tokens[0]?.kind === "string") return tokens[0].text.slice(1, -1);
  const close = tokens.findIndex((token) => token.text === ">");
  return tokens[0]?.text === "<" && close > 0 ? spell(tokens.slice(1, close)) : undefined;
}
