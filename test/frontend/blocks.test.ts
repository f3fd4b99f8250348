/** Blocks in the front end: calls in the interpreter, from source and from SPIR-V, and mistakes. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { build } from "../../src/compiler/compile.js";
import { parseBuildOptions } from "../../src/compiler/options.js";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import { commonFeatures } from "../../src/runtime/capabilities.js";
import { ENVIRONMENT } from "../../src/typegen/compile-file.js";
import { compileToSpirv, lackOfClang, readSpirv } from "../spirv/support.js";
import { buildModule, interpret } from "../support/interpret.js";
import { failedLines, languageProgram, newReport } from "../support/language-programs.js";
import { describeUnless } from "../support/needs.js";

const inFolder = (name: string) => new URL(`blocks/${name}`, import.meta.url);

function checkProgram(name: string, translate: (source: string) => ReturnType<typeof buildModule>) {
  const { source, kernels } = languageProgram(inFolder(name));
  let module: ReturnType<typeof buildModule> | undefined;
  test.each(kernels)("%s", (kernel) => {
    module ??= translate(source);
    const report = newReport();
    interpret(module, kernel, 1, [report, 0]);
    expect(failedLines(report)).toEqual([]);
  });
}

describe.each(["calls.cl", "beyond-clang.cl"])("%s", (name) => {
  checkProgram(name, (source) => buildModule(source, { options: "-cl-std=CL2.0" }));
});

describeUnless(lackOfClang(), "calls.cl as SPIR-V", () => {
  checkProgram("calls.cl", (source) => readSpirv(compileToSpirv(source, ["-cl-std=CL2.0", "-O0"])));
});

function buildLog(text: string, options: string, features = ENVIRONMENT.features) {
  const source = { name: "test.cl", text };
  const environment = { ...ENVIRONMENT, features };
  return renderDiagnostics(
    build(source, parseBuildOptions(options, "build"), environment).diagnostics,
  );
}

test("mistakes.cl", async () => {
  const log = buildLog(readFileSync(inFolder("mistakes.cl"), "utf8"), "-cl-std=CL3.0");
  await expect(log).toMatchFileSnapshot("blocks/mistakes.log");
});

describe("without device-side enqueue", () => {
  const gpuFeatures = commonFeatures.map(({ name }) => name);

  test.each([
    ["kernel void k() { ^{}(); }", "a block"],
    ["typedef void (^Task)(void);", "a block"],
    ["kernel void k(queue_t q) {}", "'queue_t'"],
    ["kernel void k() { enqueue_kernel(); }", "'enqueue_kernel'"],
  ])("%s is refused, with the way out", (source, subject) => {
    const logs = [buildLog(source, ""), buildLog(source, "-cl-std=CL3.0", gpuFeatures)];
    for (const log of logs) {
      expect(log.match(/error: .*/g)).toEqual([`error: ${subject} needs device-side enqueue`]);
    }
    expect(logs[0]).toContain("build with -cl-std=CL2.0");
    expect(logs[1]).toContain("this device lacks the feature __opencl_c_device_enqueue");
  });

  test("a program may have the names for itself", () => {
    const source = `typedef struct { int head; } queue_t;
      enum { CL_COMPLETE, CLK_SUCCESS };
      int enqueue_kernel(global queue_t *queue) { return queue->head; }
      kernel void k(global queue_t *q) { int ndrange_t = CLK_SUCCESS; q->head = enqueue_kernel(q) ^ ndrange_t; }`;
    expect(buildLog(source, "")).toBe("");
  });
});
