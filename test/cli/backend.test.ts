/** How the CPU device's back end is chosen, on machines that lack what the native one needs. */
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { adviceFor } from "../../src/devices/cpu/llvm/advice.js";
import { run } from "../icd/support.js";
import { lackOfKoffi, lackOfNative, skipFor } from "../support/needs.js";
import { repository, workspace } from "./support.js";

const { folder, path, weftcl } = workspace({
  "ramp.cl": "kernel void k(global int *x) { x[get_global_id(0)] = get_global_id(0) * 7; }",
  "package.json": '{ "type": "module" }',
  "hide-llvm.cjs": `
    const fs = require("node:fs");
    const { readdirSync } = fs;
    fs.readdirSync = (...args) => readdirSync(...args).filter((name) => !/^libLLVM/.test(name));
    require("node:module").syncBuiltinESMExports();`,
});
const RUN = "run ramp.cl --global 3 --arg x=zeros:3 --out x=-";
const unset = { WEFTCL_BACKEND: "", WEFTCL_LLVM: "", OCL_ICD_VENDORS: folder };

test("a wrong WEFTCL_BACKEND is an error", () => {
  const { status, stderr } = weftcl(RUN, { WEFTCL_BACKEND: "fast" });
  expect(stderr).toContain("WEFTCL_BACKEND is 'fast', but must be native or wasm");
  expect(status).toBe(1);
});

test("WEFTCL_BACKEND=wasm does not look at libLLVM", () => {
  const variables = { ...unset, WEFTCL_BACKEND: "wasm", WEFTCL_LLVM: path("absent.so") };
  const [{ version, backend }] = JSON.parse(weftcl("devices --json", variables).stdout);
  expect(version).toContain("WebAssembly");
  expect(backend).toEqual({ name: "wasm", reason: "WEFTCL_BACKEND is 'wasm'" });
});

describe("with libLLVM", () => {
  skipFor(lackOfNative());

  test("the back end is native, also once the cache knows that the library loads", () => {
    for (let turn = 0; turn < 2; turn++) {
      const { stdout } = weftcl("devices", { ...unset, WEFTCL_CACHE_DIR: path("cache") });
      expect(stdout).toMatch(/\(native, LLVM.*\n +back end +native code: found .*libLLVM/);
      expect(stdout).not.toContain("for more speed");
    }
  });
});

describe("without libLLVM", () => {
  skipFor(lackOfKoffi());
  const hidden = { ...unset, NODE_OPTIONS: "--require ./hide-llvm.cjs" };

  test("the back end is WebAssembly, and the command says how to get the other", () => {
    expect(weftcl("devices", hidden).stdout).toMatch(
      /back end +WebAssembly: no libLLVM 15 or later was found\n +for more speed +.*llvm/i,
    );
    expect(weftcl(RUN, hidden).stdout).toBe("0\n7\n14\n");
  });

  test.each([
    [RUN, "native", /WEFTCL_BACKEND is 'native', but no libLLVM .* To get it: .*llvm/i],
    ["build ramp.cl --emit asm", "", /no libLLVM .* To get it: .*llvm/i],
  ])("what needs it is an error: %s", (line, backend, message) => {
    const { status, stderr } = weftcl(line, { ...hidden, WEFTCL_BACKEND: backend });
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
  });
});

describe("without koffi", () => {
  cpSync(join(repository, "dist"), path("dist"), {
    recursive: true,
    filter: (source) => !/dist.(types|docs-|playground)/.test(source),
  });
  mkdirSync(path("node_modules"));
  for (const name of ["commander", "pngjs"]) {
    symlinkSync(join(repository, "node_modules", name), path(`node_modules/${name}`), "junction");
  }
  const bare = (line: string) =>
    run(process.execPath, ["dist/cli.js", ...line.split(" ")], {
      cwd: folder,
      env: { ...unset, NODE_PATH: "" },
    });

  test("kernels run", () => {
    expect(bare("devices").stdout).toMatch(
      /WebAssembly: the package koffi is not installed\n +for more speed +npm install koffi/,
    );
    expect(bare(RUN)).toMatchObject({ status: 0, stdout: "0\n7\n14\n" });
  });

  test("the installable driver says what it lacks", () => {
    const { status, stderr } = bare("icd install --dir vendors");
    expect(stderr).toMatch(process.platform === "linux" ? /koffi is not installed/ : /Linux/);
    expect(status).toBe(1);
  });
});

test.each([
  ["linux", "ID=debian\n", "sudo apt install libllvm19"],
  ["linux", "ID=pop\nID_LIKE=ubuntu\nUBUNTU_CODENAME=jammy\n", "sudo apt install libllvm15"],
  ["linux", 'VERSION_ID="9"\nID="rocky"\nID_LIKE="rhel fedora"\n', "sudo dnf install llvm-libs"],
  ["linux", "ID=manjaro\nID_LIKE=arch\n", "sudo pacman -S llvm-libs"],
  ["linux", "ID=alpine\n", "apk add llvm"],
  ["linux", "", "install libLLVM 15 or later, and set WEFTCL_LLVM to its path"],
  ["darwin", "", "brew install llvm"],
] as const)("the advice for %s with %j", (platform, release, advice) => {
  expect(adviceFor(platform, release)).toBe(advice);
});
