/** Each file of diagnostics/ is a program with mistakes, beside the exact log of building it. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { buildLog } from "./support.js";

const folder = new URL("diagnostics/", import.meta.url);

test.each(readdirSync(folder).filter((name) => name.endsWith(".cl")))("%s", async (name) => {
  const log = buildLog(readFileSync(new URL(name, folder), "utf8"));
  await expect(log).toMatchFileSnapshot(`diagnostics/${name.replace(/cl$/, "log")}`);
});

test("-Werror fails a build that only warns, and -w silences it", () => {
  const source = "kernel void k(global int *p) { global float *q = p; }";
  expect(buildLog(source)).toMatch(/^test.cl:1:50: warning: /);
  expect(buildLog(source, "-Werror")).toMatch(/^test.cl:1:50: error: /);
  expect(buildLog(source, "-w")).toBe("");
});

test("a version of the language that the device lacks is refused", () => {
  expect(buildLog("", "-cl-std=CL2.0")).toContain("this device has no OpenCL C 2.0");
});

test("the end of the program inside a construct is one error", () => {
  expect(buildLog("kernel void k() { if (1) { int x = 1;").match(/error: .*/g)).toEqual([
    "error: expected '}' before the end of the program",
  ]);
});
