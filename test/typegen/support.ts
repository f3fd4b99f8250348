import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { repository, workspace } from "../cli/support.js";

/** A user's project that holds the fixtures, and has the built package as a dependency. */
export function project(files: Record<string, string> = {}) {
  const space = workspace({ "package.json": '{ "type": "module" }', ...files });
  cpSync(join(repository, "test/typegen/fixtures"), space.folder, { recursive: true });
  mkdirSync(space.path("node_modules"));
  symlinkSync(repository, space.path("node_modules/weftcl"));

  /** What `tsc` says of these files. */
  function typeErrors(files: string[], compilerOptions: object): string {
    const strict = { strict: true, noEmit: true, skipLibCheck: true, types: [] };
    const lib = ["es2023", "dom"];
    const config = { files, compilerOptions: { ...strict, lib, ...compilerOptions } };
    writeFileSync(space.path("tsconfig.json"), JSON.stringify(config));
    const tsc = join(repository, "node_modules/.bin/tsc");
    const result = spawnSync(tsc, ["--pretty", "false"], { cwd: space.folder, encoding: "utf8" });
    return result.stdout + result.stderr;
  }
  return { ...space, typeErrors };
}
