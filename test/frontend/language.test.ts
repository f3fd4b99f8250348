import { describe, expect, test } from "vitest";
import { buildModule, interpret } from "../support/interpret.js";
import { failedLines, languagePrograms, newReport } from "../support/language-programs.js";

describe.each(languagePrograms())("$name", ({ source, kernels }) => {
  let module: ReturnType<typeof buildModule> | undefined;

  test.each(kernels)("%s", (kernel) => {
    module ??= buildModule(source);
    const report = newReport();
    interpret(module, kernel, 1, [report, 0]);
    expect(failedLines(report)).toEqual([]);
  });
});
