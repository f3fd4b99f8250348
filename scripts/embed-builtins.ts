/**
 * Embeds the builtin library's OpenCL C files in a module, since the compiler reads no files. They
 * are split into definitions here, so that a build pays only for those that it uses.
 */
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

interface Template {
  /** The arguments in the definition's name: see `placeholders.ts`. */
  pattern: string[];
  text: string;
}

/** A definition ends at a `;` outside braces, or at the brace that closes a function. */
function splitDefinitions(source: string): string[] {
  const code = source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, " ").replace(/\s+/g, " ");
  const definitions: string[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: mark, index } of code.matchAll(/[{};]/g)) {
    if (mark !== ";") depth += mark === "{" ? 1 : -1;
    if (depth > 0) continue;
    const text = code.slice(start, index + 1).trim();
    if (mark === ";" || /^[^{=]*\) ?\{/.test(text)) {
      definitions.push(text);
      start = index + 1;
    }
  }
  const rest = code.slice(start).trim();
  if (rest !== "") throw new Error(`unfinished definition: ${rest}`);
  return definitions;
}

function nameOf(definition: string): string {
  const name = definition.startsWith("typedef")
    ? /\b(__\w+) ?;$/.exec(definition)
    : /^[^{]*?\b(?!__attribute__)(__\w+) ?[([=;]/.exec(definition);
  if (!name) throw new Error(`the library's names begin with __: ${definition}`);
  return name[1];
}

const folder = fileURLToPath(new URL("../src/compiler/builtins", import.meta.url));
const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".cl"))
  .sort();

const library: Record<string, Template[]> = Object.create(null);
const names = new Set<string>();
for (const file of files) {
  for (const text of splitDefinitions(readFileSync(join(folder, file), "utf8"))) {
    const name = nameOf(text);
    if (names.has(name)) throw new Error(`${file} defines ${name} again`);
    names.add(name);
    const [, stem, ...pattern] = name.split("__");
    library[stem] ??= [];
    library[stem].push({ pattern, text });
  }
}

const draft = join(folder, `${process.pid}.generated.ts`);
const type = "Record<string, { pattern: string[]; text: string }[]>";
writeFileSync(draft, `export const libraryDefinitions: ${type} = ${JSON.stringify(library)};\n`);
renameSync(draft, join(folder, "sources.generated.ts"));
