/**
 * Writes `NAME.generated.ts` beside each `NAME.cl` of `src/lib/` and of checked mode, since they also
 * run where there are no files. They are specialized by macros at run time, so they travel as text.
 */
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../src", import.meta.url));
const files = ["lib", "compiler/check"].flatMap((part) =>
  readdirSync(join(folder, part), { recursive: true, encoding: "utf8" }).map((name) =>
    join(part, name),
  ),
);

for (const file of files.filter((name) => name.endsWith(".cl"))) {
  const text = readFileSync(join(folder, file), "utf8");
  const draft = join(folder, `${process.pid}.generated.ts`);
  writeFileSync(draft, `export const source: string = ${JSON.stringify(text)};\n`);
  renameSync(draft, join(folder, file.replace(/\.cl$/, ".generated.ts")));
}
