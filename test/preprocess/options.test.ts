import { expect, test } from "vitest";
import { InvalidOptionsError, parseBuildOptions } from "../../src/compiler/options.js";

test("-D takes every form", () => {
  const text = String.raw`-DA -D B=2 -DC= -D "D=a b" -DE="c d" -DF=\"s\" -DG='g' -D H(x,y)=x==y`;
  expect(parseBuildOptions(text, "build").macros).toEqual([
    ["A", "1"],
    ["B", "2"],
    ["C", ""],
    ["D", "a b"],
    ["E", "c d"],
    ["F", '"s"'],
    ["G", "'g'"],
    ["H(x,y)", "x==y"],
  ]);
});

test("-I takes quoted folders", () => {
  const text = ' -I a\t-Ib -I "two  spaces"\n-I"old -g copy" -I C:\\kernels ';
  expect(parseBuildOptions(text, "compile").includeFolders).toEqual([
    "a",
    "b",
    "two  spaces",
    "old -g copy",
    "C:\\kernels",
  ]);
});

test.each([
  ["", "build", { standard: 120, optimize: true, warnings: "show", flushSubnormals: false }],
  ["-cl-std=CL3.0 -cl-opt-disable", "build", { standard: 300, optimize: false }],
  ["-cl-fast-relaxed-math", "link", { fastRelaxedMath: true, finiteMathOnly: true }],
  ["-cl-denorms-are-zero -cl-mad-enable -g", "compile", { flushSubnormals: true }],
  ["-Werror", "build", { warnings: "error" }],
  ["-w -Werror", "build", { warnings: "hide" }],
  ["-enable-link-options -create-library", "link", { createLibrary: true }],
] as const)("%j for a %s", (text, stage, expected) => {
  expect(parseBuildOptions(text, stage)).toMatchObject(expected);
});

test.each([
  ["-O9", "build", "unknown option '-O9'"],
  ["-D", "build", "'-D' needs a value"],
  ["-D 1x", "build", "neither NAME nor NAME=DEFINITION"],
  ['-I "a', "build", "never closed"],
  ["-cl-std=CL9", "build", "names none of the versions"],
  ["-create-library", "build", "of the linker only"],
  ["-DA", "link", "of the compiler only"],
  ["-enable-link-options", "link", "needs '-create-library'"],
] as const)("%j is refused for a %s", (text, stage, message) => {
  expect(() => parseBuildOptions(text, stage)).toThrow(InvalidOptionsError);
  expect(() => parseBuildOptions(text, stage)).toThrow(message);
});
