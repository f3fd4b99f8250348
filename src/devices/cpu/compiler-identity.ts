/** Names the running compiler, so that it never takes cached code that another one made. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A digest of the sources, which the bundler defines. */
declare const WEFTCL_BUILD_ID: string | undefined;

/** Gives `undefined` if a file has changed since `loadTime`: what runs may then be either. */
export function identifyFiles(folders: string[], loadTime: number): string | undefined {
  const files = folders
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((name) => join(folder, name as string)),
    )
    .sort()
    .map((path) => ({ path, stats: statSync(path, { throwIfNoEntry: false }) }));
  if (files.some(({ stats }) => !stats || stats.ctimeMs > loadTime)) return undefined;
  return files.map(({ path, stats }) => `${path} ${stats?.size} ${stats?.ctimeMs}`).join("\n");
}

/** Gives `undefined` when it cannot be told. */
export function compilerIdentity(): string | undefined {
  if (typeof WEFTCL_BUILD_ID === "string") return WEFTCL_BUILD_ID;
  const here = fileURLToPath(new URL(".", import.meta.url));
  return identifyFiles([here, join(here, "../../compiler")], performance.timeOrigin);
}
