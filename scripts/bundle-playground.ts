/** Builds the playground as a flat folder of static files, with its libraries inside. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Metafile } from "esbuild";
import { REPOSITORY, replace } from "./bundler.js";

const ENTRY_POINTS = {
  index: "src/playground/index.html",
  icon: "src/playground/icon.svg",
  style: "src/playground/styles/index.css",
  main: "src/playground/main.ts",
  "check-worker": "src/playground/check/worker.ts",
  "run-worker": "src/playground/run/worker.ts",
};

export async function bundlePlayground(folder: string): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: REPOSITORY,
    entryPoints: ENTRY_POINTS,
    outdir: folder,
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    // The longest ending decides, so the page is copied and each lesson's text is imported.
    loader: { ".html": "copy", ".svg": "copy", ".lesson.html": "text", ".cl": "text" },
    metafile: true,
    write: false,
  });
  mkdirSync(folder, { recursive: true });
  outputFiles.forEach(replace);
  writeFileSync(join(folder, "licenses.txt"), licenses(metafile));
}

/** Copies of a library must carry its licence. */
function licenses({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map((folder) => {
    const text = readFileSync(join(REPOSITORY, folder, "LICENSE"), "utf8");
    return `${folder.split("node_modules/").at(-1)}\n\n${text}`;
  });
  return `The playground contains these libraries.\n\n${notices.join("\n\n")}`;
}
