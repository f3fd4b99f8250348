import { expect, test } from "vitest";
import { renderDiagnostics } from "../../src/compiler/render-diagnostics.js";
import { run } from "./support.js";

function renderAt(source: string, message = "wrong") {
  const span = run(source).tokens.find((token) => token.text === "here");
  return renderDiagnostics([{ severity: "error", message, span }]);
}

test("shows the place, the line and a caret", () => {
  expect(renderAt("a\r\n\tb = here;\r\nc")).toBe(
    "src/main.cl:2:6: error: wrong\n  \tb = here;\n  \t    ^~~~\n",
  );
});

test("shows a hint, and a diagnostic with no place", () => {
  expect(renderDiagnostics([{ severity: "warning", message: "odd", hint: "try this" }])).toBe(
    "warning: odd\n  hint: try this\n",
  );
});

test("clips a long line around the caret", () => {
  const [, line, caret] = renderAt(`${"a ".repeat(5000)}here${" b".repeat(5000)}`).split("\n");
  expect(line).toMatch(/^ {2}\.\.\.[a ]{100}here[b ]{96}\.\.\.$/);
  expect(caret.indexOf("^")).toBe(line.indexOf("here"));
});

test("spells out control characters", () => {
  expect(renderAt("/*\x1b[2J\u202e*/here", "bell \x07")).toBe(
    `src/main.cl:1:10: error: bell <U+0007>\n  /*<U+001B>[2J<U+202E>*/here\n${" ".repeat(25)}^~~~\n`,
  );
});
