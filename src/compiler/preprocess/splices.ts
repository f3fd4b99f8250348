/** Translation phases 1 and 2: replaces trigraphs, and joins lines that end in a backslash. */

/** At `offset` in the joined text, `removed` characters of the original are missing. */
export interface Cut {
  offset: number;
  removed: number;
  endsLine: boolean;
}

const trigraphs: Record<string, string> = {
  "=": "#",
  "(": "[",
  "/": "\\",
  ")": "]",
  "'": "^",
  "<": "{",
  "!": "|",
  ">": "}",
  "-": "~",
};

// C compilers allow blanks between the backslash and the end of the line, since they are invisible.
const SPLICE_OR_TRIGRAPH = /(?:\\|\?\?\/)[ \t]*(?:\r\n?|\n)|\?\?([=(/)'<!>-])/g;

export function joinLines(original: string): { text: string; cuts: Cut[] } {
  const cuts: Cut[] = [];
  let removedSoFar = 0;
  const text = original.replace(
    SPLICE_OR_TRIGRAPH,
    (match, trigraph: string | undefined, index: number) => {
      const replacement = trigraph ? trigraphs[trigraph] : "";
      const removed = match.length - replacement.length;
      cuts.push({
        offset: index - removedSoFar + replacement.length,
        removed,
        endsLine: !trigraph,
      });
      removedSoFar += removed;
      return replacement;
    },
  );
  return { text, cuts };
}
