import { mkdtempSync, readdirSync, rmSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { build, type Environment } from "../../src/compiler/compile.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import { printModule } from "../../src/compiler/ir/print.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import { DiskCache } from "../../src/devices/cpu/cache.js";
import { DiskBuildCache } from "../../src/driver/weft/build-cache.js";

const parent = mkdtempSync(join(tmpdir(), "weftcl-builds-"));
afterAll(() => rmSync(parent, { recursive: true }));

/** Each call of `recall` stands for a new process. */
function newCache() {
  const folder = mkdtempSync(join(parent, "cache-"));
  const files = new Map<string, string>();
  function recall(text: string, { options = "", compiler = "one", hasFma = true } = {}) {
    let wasCompiled = false;
    const readInclude = (path: string) => files.get(path);
    const compile = (environment: Environment) => {
      wasCompiled = true;
      return build({ name: "k.cl", text }, parseBuildOptions(options, "build"), environment);
    };
    const cache = new DiskBuildCache(new DiskCache(folder, 2 ** 26), compiler);
    const environment = { extensions: [], features: [], hasFma, readInclude };
    const { module, diagnostics, preprocessed } = cache.recall(
      [options, text],
      environment,
      compile,
    );
    return { wasCompiled, module, preprocessed, log: renderDiagnostics(diagnostics) };
  }
  return { folder, files, recall };
}

const storing = (value: string) => `kernel void k(global int *x) { *x = ${value}; }`;

test("a second build has the first one's code, signatures, log and text", () => {
  const { recall } = newCache();
  const source = `#warning mind the gap
    constant int table[] = {1, 2, 3};
    constant int *constant middle = table + 1;
    typedef struct { float3 at; char tag; } Body;
    kernel void k(global Body *bodies, local long *room, int n) {
      local float shared[4];
      while (n-- > 0) bodies[n].at.x = shared[n & 3] + sin(bodies[n].at.y) + middle[*room];
    }`;
  const [first, second] = [recall(source), recall(source)];
  expect([first.wasCompiled, second.wasCompiled]).toEqual([true, false]);
  verifyModule(second.module as Module);
  expect(printModule(second.module as Module)).toBe(printModule(first.module as Module));
  expect(second.log).toContain("mind the gap");
  expect(second.log).toBe(first.log);
  expect(second.preprocessed).toBe(first.preprocessed);
});

test("other options, another device or another compiler build again", () => {
  const { recall } = newCache();
  recall(storing("1"));
  for (const change of [{ options: "-w" }, { hasFma: false }, { compiler: "two" }]) {
    expect(recall(storing("1"), change).wasCompiled).toBe(true);
  }
  expect(recall(storing("1")).wasCompiled).toBe(false);
});

test("a header that changes, is shadowed or is gone builds again", () => {
  const { files, recall } = newCache();
  const again = () => recall(`#include <n.h>\n${storing("N")}`, { options: "-I /near -I /far" });
  files.set("/far/n.h", "#define N 111");
  expect(again().preprocessed).toContain("111");
  expect(again().wasCompiled).toBe(false);
  files.set("/far/n.h", "#define N 222");
  expect(again().preprocessed).toContain("222");
  files.set("/near/n.h", "#define N 333");
  expect(again().preprocessed).toContain("333");
  files.clear();
  expect(again().module).toBeUndefined();
});

test("a build that reads the clock, or fails, is not kept", () => {
  const { folder, recall } = newCache();
  const timed = `#define JOIN(a, b) a##b\n${storing("JOIN(__TI, ME__)[7]")}`;
  expect(recall(timed).module).toBeDefined();
  expect(recall(storing("unknown")).module).toBeUndefined();
  expect(readdirSync(folder)).toEqual([]);
});

test("a damaged entry is replaced", () => {
  const { folder, recall } = newCache();
  recall(storing("1"));
  truncateSync(join(folder, readdirSync(folder)[0]), 100);
  expect(recall(storing("1")).wasCompiled).toBe(true);
  expect(recall(storing("1")).wasCompiled).toBe(false);
});

test("a long path through the blocks is kept too", () => {
  const { recall } = newCache();
  const source = `kernel void k(global int *x) { ${"if (*x) x++;".repeat(2000)} }`;
  recall(source);
  expect(recall(source).wasCompiled).toBe(false);
});
