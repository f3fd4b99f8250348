/** Finds the text of a line that a finding names. */
import type { SourcePosition } from "../../compiler/ir/ir.js";
import { SOURCE_NAME } from "../program/translate.js";

const LINE_DIRECTIVE = /^\s*#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?/;
const MAX_SHOWN_LENGTH = 200;

/** `#line` is followed, as the preprocessor follows it. */
function findLine(text: string, name: string, wanted: SourcePosition): string | undefined {
  let [file, line] = [name, 1];
  for (const content of text.split(/\r\n?|\n/)) {
    const directive = LINE_DIRECTIVE.exec(content);
    if (directive) {
      line = Number(directive[1]);
      file = directive[2]?.replace(/\\(.)/g, "$1") ?? file;
      continue;
    }
    if (file === wanted.file && line === wanted.line && content.trim()) return content.trim();
    line++;
  }
  return undefined;
}

export class SourceLines {
  private readonly known = new WeakMap<SourcePosition, string | undefined>();

  constructor(
    /** As the application gave it. */
    private readonly source: string | undefined,
    /** All that a binary or a linked program has. */
    private readonly preprocessed: readonly string[],
    private readonly readFile: (path: string) => string | undefined,
  ) {}

  at(position: SourcePosition): string | undefined {
    if (!this.known.has(position)) {
      this.known.set(position, this.find(position)?.slice(0, MAX_SHOWN_LENGTH));
    }
    return this.known.get(position);
  }

  private find(position: SourcePosition): string | undefined {
    const { file } = position;
    const inUnits = (): string | undefined => {
      const lines = this.preprocessed.flatMap(
        (text) => findLine(text, SOURCE_NAME, position) ?? [],
      );
      // Linked units may all have one name, and then nothing tells which is meant.
      return new Set(lines).size === 1 ? lines[0] : undefined;
    };
    return (
      findLine(this.source ?? "", SOURCE_NAME, position) ??
      findLine(this.readFile(file) ?? "", file, position) ??
      inUnits()
    );
  }
}
