/** Installs the package into a project outside the checkout, as a user would get it. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { repository } from "../cli/support.js";

/** Without what `npm test` and Vitest set, which would lead back to the checkout. */
const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(package|lifecycle)_|npm_config_(local_)?prefix$|NODE_ENV$|NODE_PATH$)/.test(name),
  ),
);

export function run(folder: string, program: string, ...args: string[]): string {
  const options = { cwd: folder, env: userEnvironment, stdio: "pipe", timeout: 500_000 } as const;
  return execFileSync(program, args, { ...options, encoding: "utf8" });
}

/** Packing rebuilds dist/, which other tests are running from, so it is done in a copy. */
function copySources(copy: string) {
  const isSource = (path: string) => !path.endsWith(".generated.ts");
  for (const name of readdirSync(repository)) {
    if (["node_modules", "dist", ".git"].includes(name)) continue;
    cpSync(join(repository, name), join(copy, name), { recursive: true, filter: isSource });
  }
}

function tarball(copy: string): string[] {
  symlinkSync(join(repository, "node_modules"), join(copy, "node_modules"));
  mkdirSync(join(copy, "dist"));
  writeFileSync(join(copy, "dist/chunk-STALE.js"), "");
  const name = run(copy, "npm", "pack", "--silent").trim().split("\n").at(-1);
  return ["--ignore-scripts", join(copy, name)];
}

function gitUrl(copy: string): string[] {
  const settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  run(copy, "git", "init");
  run(copy, "git", "add", ".");
  run(copy, "git", ...settings, "commit", "--no-verify", "-m", "Sources");
  return [`git+${pathToFileURL(copy)}`];
}

/** From a tarball, with install scripts off, or with `WEFTCL_TEST_INSTALL=git` from a git URL. */
export function install(scratch: string): string {
  const [copy, project] = [join(scratch, "sources"), join(scratch, "my project")];
  copySources(copy);
  const what = process.env.WEFTCL_TEST_INSTALL === "git" ? gitUrl(copy) : tarball(copy);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...what);

  // What a user would add for development, and the package must not depend on.
  mkdirSync(join(scratch, "node_modules/@types"), { recursive: true });
  for (const name of ["@types/node", "vite"]) {
    symlinkSync(join(repository, "node_modules", name), join(scratch, "node_modules", name));
  }
  return project;
}
