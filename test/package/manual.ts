/**
 * The code in the README and the manual. A block's opening line says what is done with it:
 *
 * - `ts`: joined with the page's others into one program, which is type-checked and run. It must
 *   print just what the comments after its `console.log` calls say.
 * - a language and a file name: saved under that name. TypeScript is type-checked.
 * - `console`: the lines after `$ ` are run, and must print the other lines.
 * - anything else, such as `sh` or `ts no-run`: nothing.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../cli/support.js";

export const PROGRAM = "page.ts";

export const pageNames = [
  "README.md",
  ...readdirSync(join(repository, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const BLOCK = /^```(\S*) *(\S*)\n(.*?)^```/gms;

export function readPage(name: string) {
  const blocks = [...readFileSync(join(repository, name), "utf8").matchAll(BLOCK)].map(
    ([, language, mark, text]) => ({ language, mark, text }),
  );
  const joined = (wanted: string) =>
    blocks
      .filter(({ language, mark }) => language === wanted && mark === "")
      .map(({ text }) => text)
      .join("");

  const program = joined("ts");
  const files = blocks
    .filter(({ mark }) => mark.includes("."))
    .map(({ mark, text }) => [mark, text]);
  const session = joined("console").split("\n").filter(Boolean);
  return {
    name,
    files: program ? [...files, [PROGRAM, program]] : files,
    hasProgram: program !== "",
    printed: [...program.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]),
    commands: session.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2)),
    commandsPrint: session.filter((line) => !line.startsWith("$ ")),
  };
}
