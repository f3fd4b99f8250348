/**
 * Embeds the scripts of the WebAssembly device's Workers as text. So they start in the same way
 * from source, from any bundle, and in an app whose bundler knows nothing of them.
 */
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = fileURLToPath(new URL("../src/devices/wasm/worker", import.meta.url));

for (const platform of ["node", "browser"] as const) {
  const { outputFiles } = await build({
    entryPoints: [join(folder, `${platform}.ts`)],
    bundle: true,
    platform,
    target: "es2022",
    minify: true,
    write: false,
  });
  const draft = join(folder, `${process.pid}.generated.ts`);
  const text = JSON.stringify(outputFiles[0].text);
  writeFileSync(draft, `export const workerScript: string = ${text};\n`);
  renameSync(draft, join(folder, `${platform}.generated.ts`));
}
