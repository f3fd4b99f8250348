/** Runs the built package's command, and builds C hosts against the system's OpenCL headers. */
import { execFileSync, type SpawnSyncOptions, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import { lackOfKoffi, skipFor } from "../support/needs.js";

export const inRepository = (path: string) =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

export function run(program: string, args: string[], options: SpawnSyncOptions = {}) {
  const env = { ...process.env, ...options.env };
  const { status, stdout, stderr } = spawnSync(program, args, {
    timeout: 100_000,
    ...options,
    env,
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

export function weftcl(args: string[], options?: SpawnSyncOptions) {
  return run(process.execPath, [inRepository("dist/cli.js"), ...args], options);
}

/** Its name has what a shell or a C literal would trip over. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), `weftcl "it's" $x ??- é-`));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const hasHostTools =
  process.platform === "linux" &&
  run("cc", ["-x", "c", "-", "-o", "/dev/null", "-lOpenCL"], {
    input: "#include <CL/cl.h>\nint main(void) {}",
  }).status === 0;

const lack = hasHostTools ? lackOfKoffi() : "needs Linux, cc and ocl-icd-opencl-dev";
export const canBuildHosts = lack === undefined;

export function skipWithoutHostTools() {
  skipFor(lack);
}

export function buildHost(source: string, folder: string, libraries: string[] = []) {
  const program = join(folder, basename(source, ".c"));
  execFileSync("cc", [inRepository(source), "-o", program, "-pthread", "-lOpenCL", ...libraries]);
  return program;
}
