/** Embeds the builtin library's OpenCL C files in a module, since the compiler reads no files. */
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../src/compiler/builtins", import.meta.url));
const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".cl"))
  .sort();
const sources = Object.fromEntries(
  names.map((name) => [name, readFileSync(join(folder, name), "utf8")]),
);

const draft = join(folder, `${process.pid}.generated.ts`);
const table = JSON.stringify(sources, null, 2);
writeFileSync(draft, `export const librarySources: Record<string, string> = ${table};\n`);
renameSync(draft, join(folder, "sources.generated.ts"));
