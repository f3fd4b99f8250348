/** Bundles TypeScript entry points into a folder that running programs may be using. */
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build, type OutputFile, type Plugin } from "esbuild";

export const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));

function commonOptions(buildId: string): BuildOptions & { write: false } {
  return {
    absWorkingDir: REPOSITORY,
    bundle: true,
    platform: "node",
    target: "node20",
    packages: "external",
    // Less text parses sooner. Names stay, for the sake of stack traces and profiles.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    define: { WEFTCL_BUILD_ID: JSON.stringify(buildId) },
    write: false,
  };
}

/** Writes one CommonJS script, the form that V8 can keep as bytecode. Its first line names the build. */
export async function bundleScript(entryPoint: string, path: string): Promise<void> {
  const buildId = hashSources();
  const common = commonOptions(buildId);
  const scriptUrl = 'const scriptUrl = require("node:url").pathToFileURL(__filename).href;';
  const { outputFiles } = await build({
    ...common,
    entryPoints: [entryPoint],
    outfile: path,
    format: "cjs",
    banner: { js: `// ${buildId}\n"use strict";${scriptUrl}` },
    define: { ...common.define, "import.meta.url": "scriptUrl" },
  });
  outputFiles.forEach(replace);
}

/**
 * Writes `NAME.js` for each entry point, beside the chunks that they share or load on demand.
 * Packages stay external, so the folder must be able to resolve the repository's dependencies.
 */
export async function bundle(entryPoints: Record<string, string>, folder: string): Promise<void> {
  await bundleModules({ entryPoints }, folder);
}

async function bundleModules(options: Omit<BuildOptions, "write">, folder: string): Promise<void> {
  const { outputFiles } = await build({
    ...commonOptions(hashSources()),
    ...options,
    outdir: folder,
    splitting: true,
    format: "esm",
    chunkNames: "chunk-[hash]",
  });

  // Chunks are named by their contents and go first, so an entry point never lacks one.
  const isChunk = (file: OutputFile): boolean => basename(file.path).startsWith("chunk-");
  mkdirSync(folder, { recursive: true });
  for (const file of outputFiles.filter(isChunk)) replace(file);
  for (const file of outputFiles.filter((file) => !isChunk(file))) replace(file);
}

/** Writes `browser.js`, one file with nothing of Node. An import of Node's would fail the build. */
export async function bundleForBrowsers(folder: string): Promise<void> {
  const { outputFiles } = await build({
    ...commonOptions(hashSources()),
    entryPoints: ["src/browser.ts"],
    outdir: folder,
    format: "esm",
    platform: "browser",
    target: "es2022",
    packages: "bundle",
    minify: true,
  });
  outputFiles.forEach(replace);
}

/** The library reaches the API by the package's name, so a page gets the browser's and Node its own. */
const apiByName: Plugin = {
  name: "api-by-name",
  setup({ onResolve }): void {
    onResolve({ filter: /\/index\.js$/ }, ({ path, resolveDir }) =>
      join(resolveDir, path) === join(REPOSITORY, "src/index.js")
        ? { path: "weftcl", external: true }
        : undefined,
    );
  },
};

/** Writes `NAME.js` for each `src/lib/NAME/index.ts`. They use nothing of Node. */
export async function bundleLibrary(folder: string): Promise<void> {
  const sources = join(REPOSITORY, "src/lib");
  const entryPoints = readdirSync(sources, { recursive: true, encoding: "utf8" })
    .filter((name) => /^\w+.index\.ts$/.test(name))
    .map((name) => ({ in: join(sources, name), out: dirname(name) }));
  await bundleModules({ entryPoints, platform: "neutral", plugins: [apiByName] }, folder);
}

/** The compiler's identity in the disk cache, which any change to the sources must invalidate. */
function hashSources(): string {
  const folder = join(REPOSITORY, "src");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const hash = createHash("sha256");
  for (const name of names.filter((name) => name.endsWith(".ts")).sort()) {
    hash.update(`${name}\0`).update(readFileSync(join(folder, name)));
  }
  return hash.digest("hex");
}

export function replace(file: OutputFile): void {
  const draft = `${file.path}.${process.pid}.tmp`;
  writeFileSync(draft, file.contents, { mode: file.text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(draft, file.path);
}
