import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  buildHost,
  inRepository,
  run,
  scratchFolder,
  skipWithoutHostTools,
  weftcl,
} from "./support.js";

const folder = scratchFolder();
const env = { XDG_CACHE_HOME: join(folder, "cache") };
const exec = (command: string[], more = {}) =>
  weftcl(["exec", "--", ...command], { env: { ...env, ...more }, cwd: folder });

const PYTHON = "/usr/bin/python3";
const hasPythonModule = (name: string) => run(PYTHON, ["-c", `import ${name}`]).status === 0;

skipWithoutHostTools();

describe("weftcl icd", () => {
  test("installs into a relative folder, and removes only its own files", () => {
    const vendors = join(folder, "vendors");
    expect(weftcl(["icd", "install", "--dir", "vendors"], { cwd: folder }).status).toBe(0);
    expect(readFileSync(join(vendors, "weftcl.icd"), "utf8")).toBe(`${vendors}/libweftcl-icd.so\n`);
    writeFileSync(join(vendors, "other.icd"), "");
    expect(weftcl(["icd", "uninstall", "--dir", vendors]).stdout).toMatch(/^Removed/);
    expect(readdirSync(vendors)).toEqual(["other.icd"]);
    expect(weftcl(["icd", "uninstall", "--dir", vendors]).stdout).toMatch(/not installed/);
  });

  test("says so when there is no C compiler", () => {
    const result = weftcl(["icd", "install", "--dir", "none"], {
      cwd: folder,
      env: { PATH: folder },
    });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/cc cannot be run/) });
  });
});

describe("weftcl exec", () => {
  test("passes arguments as text, and ends as the program does", () => {
    const args = ["--help", "a b", "$(id)", "--", "'\""];
    expect(exec(["printf", "%s|", ...args]).stdout).toBe(`${args.join("|")}|`);
    expect(exec(["sh", "-c", "exit 7"]).status).toBe(7);
    expect(exec(["sh", "-c", "kill -TERM $$"]).status).toBe(143);
    expect(exec(["./absent"])).toMatchObject({
      status: 127,
      stderr: expect.stringMatching(/no such program/),
    });
  });

  test("works where the cache folder cannot be made", () => {
    writeFileSync(join(folder, "a file"), "");
    const program = buildHost("examples/first-host.c", folder);
    expect(exec([program], { XDG_CACHE_HOME: join(folder, "a file") })).toMatchObject({
      status: 0,
      stderr: "",
    });
  });

  test("says why there is no device", () => {
    const result = exec([buildHost("examples/first-host.c", folder)], { WEFTCL_THREADS: "many" });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/WEFTCL_THREADS/) });
  });

  test("runs clinfo with one platform and no error", ({ skip }) => {
    skip(run("clinfo", ["--version"]).status !== 0, "needs clinfo");
    const { stdout, stderr } = exec(["clinfo"]);
    expect(stderr).toBe("");
    expect(stdout).toMatch(/Number of platforms +1\n +Platform Name +WeftCL/);
    expect(stdout).not.toMatch(/error -?\d|size mismatch/);
  });
});

describe("the examples", () => {
  test("the first C host", () => {
    const { status, stdout } = exec([buildHost("examples/first-host.c", folder)]);
    expect(stdout).toMatch(/1000000 of 1000000 results are right/);
    expect(status).toBe(0);
  });

  test("PyOpenCL", ({ skip }) => {
    skip(!hasPythonModule("pyopencl"), "needs python3-pyopencl");
    const { status, stdout } = exec([PYTHON, inRepository("examples/heat.py")]);
    expect(stdout).toMatch(/differs from NumPy by at most/);
    expect(status).toBe(0);
  });

  test("MPI", ({ skip }) => {
    skip(
      !hasPythonModule("pyopencl, mpi4py"),
      "needs python3-pyopencl, python3-mpi4py and openmpi-bin",
    );
    const mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"];
    const { status, stdout } = exec([...mpirun, PYTHON, inRepository("examples/primes-mpi.py")]);
    expect(stdout).toMatch(/148933 primes below 2000000, counted by 2 ranks/);
    expect(status).toBe(0);
  });
});
