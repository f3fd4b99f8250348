import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, describe, expect, test } from "vitest";
import { hostProcessor } from "../../src/devices/cpu/host.js";
import { findLlvmFiles, usualFolders } from "../../src/devices/cpu/llvm/locate.js";
import { cpuLevels } from "../../src/devices/cpu/targets.js";
import { lackOfNative, skipFor } from "../support/needs.js";
import { launch, openTestDevice } from "./support.js";

skipFor(lackOfNative());

// Within node_modules, so that the bundle finds koffi.
const root = fs.mkdtempSync(join(import.meta.dirname, "../../node_modules/.weftcl-test-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

function bundle(buildId: string) {
  const outfile = join(root, `${buildId}.mjs`);
  buildSync({
    entryPoints: [join(import.meta.dirname, "scenarios.ts")],
    bundle: true,
    format: "esm",
    platform: "node",
    define: { WEFTCL_BUILD_ID: JSON.stringify(buildId) },
    outfile,
  });
  return outfile;
}

const script = bundle("one");

function play(scenario: string, env: Record<string, string> = {}, path = script) {
  const options = { env, encoding: "utf8", timeout: 60_000 } as const;
  return spawnSync(process.execPath, [path, scenario], options);
}

function output(...args: Parameters<typeof play>) {
  const { status, stdout, stderr } = play(...args);
  expect([status, stderr]).toEqual([0, ""]);
  return stdout.trim();
}

test.each([
  ["pending", "reported"],
  ["exitAtOnce", "exiting"],
  ["exitWhileCompiling", "exiting"],
  ["exitWhileRunning", "exiting"],
  ["workers", "33 33"],
  ["terminateWorker", "terminated"],
])("the process ends cleanly: %s", (scenario, expected) => {
  expect(output(scenario)).toBe(expected);
});

test("no thread reads the pool's memory after Node has freed it", () => {
  // glibc then unmaps that memory when it is freed, which makes a late read fatal.
  const env = { MALLOC_MMAP_THRESHOLD_: "32768", WEFTCL_THREADS: "16" };
  for (let i = 0; i < 3; i++) expect(output("endAfterLaunch", env)).toBe("ending");
});

test("an uncaught error ends the process under a kernel that never would", () => {
  expect(play("throwWhileRunning").status).toBe(1);
});

test.runIf(process.platform === "linux")("an idle device's threads do not run", async () => {
  const threads = () => fs.readdirSync("/proc/self/task");
  const { load, run } = openTestDevice({ WEFTCL_THREADS: "3" });
  const before = threads();
  run(launch(load("empty"), 1000));
  const own = threads().filter((thread) => !before.includes(thread));
  const activity = () =>
    own.flatMap((thread) =>
      fs.readFileSync(`/proc/self/task/${thread}/status`, "utf8").match(/^State.*|ctxt_sw.*/gm),
    );
  expect(own.length).toBe(3);
  await expect
    .poll(
      async () => {
        const earlier = activity().join();
        await new Promise((resolve) => setTimeout(resolve, 100));
        return activity().join() === earlier && !earlier.includes("running");
      },
      { timeout: 30_000 },
    )
    .toBe(true);
});

describe("libLLVM", () => {
  const installed = new Map(findLlvmFiles(usualFolders()).map((file) => [file.version, file.path]));

  test.each([...installed])("version %i runs code, and refuses a stray symbol", (version, path) => {
    expect(output("compute", { WEFTCL_LLVM: path })).toContain(
      `33 stray=true generated=1 native, LLVM ${version},`,
    );
  });

  test("the newest is the default", () => {
    expect(output("compute")).toContain(`LLVM ${Math.max(...installed.keys())},`);
  });

  test.each([
    [join(root, "absent.so"), "which cannot be loaded"],
    [script, "which cannot be loaded"],
    [
      process.platform === "darwin" ? "libm.dylib" : "libm.so.6",
      "which is not libLLVM 15 or later",
    ],
  ])("a wrong WEFTCL_LLVM is an error (%#)", (path, reason) => {
    expect(play("compute", { WEFTCL_LLVM: path }).stderr).toContain(
      `WEFTCL_LLVM is '${path}', ${reason}`,
    );
  });
});

test.each(hostProcessor().levels)("WEFTCL_CPU=%s runs code", (level) => {
  expect(output("compute", { WEFTCL_CPU: level })).toMatch(
    new RegExp(`^33 .*${cpuLevels[level].title}$`),
  );
});

test("processes share cached code, unless what shapes it differs or it is damaged", () => {
  const folder = join(root, "cache");
  const generates = (env: Record<string, string> = {}, path = script) => {
    const text = output(
      "compute",
      { WEFTCL_CACHE_DIR: folder, WEFTCL_CACHE_SIZE: "1M", ...env },
      path,
    );
    expect(text).toMatch(/^33 /);
    return !text.includes("generated=0");
  };
  expect(generates({ WEFTCL_CACHE_SIZE: "0" })).toBe(true);
  expect(fs.existsSync(folder)).toBe(false);
  expect([generates(), generates()]).toEqual([true, false]);
  expect(generates({ IDENTITY: "another program" })).toBe(true);
  expect(generates({}, bundle("two"))).toBe(true);
  const [, lower] = hostProcessor().levels;
  if (lower) expect(generates({ WEFTCL_CPU: lower })).toBe(true);
  for (const name of fs.readdirSync(folder)) fs.truncateSync(join(folder, name), 200);
  expect([generates(), generates()]).toEqual([true, false]);
});
