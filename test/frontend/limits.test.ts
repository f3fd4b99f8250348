import fc from "fast-check";
import { expect, test } from "vitest";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { interpret } from "../support/interpret.js";
import { languagePrograms } from "../support/language-programs.js";
import { buildLog, compileText } from "./support.js";

function kernel(body: string) {
  return `kernel void k(global int *out, int one) { ${body} }`;
}

function sequence(count: number, part: (i: number) => string, separator = "") {
  return Array.from({ length: count }, (_, i) => part(i)).join(separator);
}

function chain(term: string, operator: string) {
  return `*out = (${sequence(10_000, () => term, operator)});`;
}

test.each([
  ["+", chain("one", "+"), 10_000],
  ["contracted +", chain("0.5f * one", "+"), 5000],
  ["==", chain("one", "=="), 1],
  [",", chain("++one", ","), 10_001],
  ["&&", chain("!*out", "&&"), 1],
  ["||", chain("*out", "||"), 0],
  ["?:", `*out = ${sequence(2000, (i) => `one + 1998 == ${i} ? ${i} :`)} -1;`, 1999],
  ["else if", sequence(2000, (i) => `if (one + 1998 == ${i}) *out = ${i};`, " else "), 1999],
  ["case", `switch (one + 776) { ${sequence(2000, (i) => `case ${i}: ++*out;`)} }`, 1223],
])("a long chain of %s builds and runs", (_, body, expected) => {
  const out = new Int32Array(1);
  interpret(kernel(body), "k", 1, [out, 1]);
  expect(out[0]).toBe(expected);
});

test("a long chain of calls builds", () => {
  const calls = sequence(5000, (i) => `void f${i + 1}() { f${i}(); }`);
  expect(buildLog(`void f0() {} ${calls} ${kernel("f5000();")}`)).toBe("");
});

const nestings: [string, (depth: number) => string][] = [
  ["parentheses", (n) => `*out = ${"one | *out && (".repeat(n)}one${")".repeat(n)};`],
  ["blocks", (n) => "{".repeat(n) + "}".repeat(n)],
  ["loops", (n) => `${"for (;one;) ".repeat(n)};`],
  ["unary operators", (n) => `*out = ${"!".repeat(n)}one;`],
  ["casts", (n) => `*out = ${"(int)".repeat(n)}one;`],
  ["assignments", (n) => `${"one += ".repeat(n)}1;`],
  ["calls", (n) => `*out = ${"abs(".repeat(n)}one${")".repeat(n)};`],
  ["subscripts", (n) => `*out = ${"out[".repeat(n >> 1)}0${"]".repeat(n >> 1)};`],
  ["members", (n) => `struct s { struct s *p; } a; a.p${"->p".repeat(n)} = 0;`],
  ["statement expressions", (n) => `${"({".repeat(n >> 1)}one;${"});".repeat(n >> 1)}`],
  ["tables", (n) => `${"({ int t[] = {".repeat(n >> 2)}one${"}; t[one]; })".repeat(n >> 2)};`],
  ["pointers", (n) => `int ${"*".repeat(n)}p;`],
  ["declarators", (n) => `int ${"(".repeat(n)}x${")".repeat(n)};`],
  ["initializers", (n) => `int x = ${"{".repeat(n)}1${"}".repeat(n)};`],
  ["structs", (n) => `${"struct {".repeat(n)}int x;${"} s;".repeat(n - 1)}} a = {1}, b = a;`],
  ["typedefs", (n) => `typedef int t0; ${sequence(n, (i) => `typedef t${i} t${i + 1}[1];`)}`],
];

test.each(nestings)("%s nest up to the limit and no further", (_, nest) => {
  expect(buildLog(kernel(nest(250)))).toBe("");
  expect(buildLog(kernel(nest(5000)))).toContain("this is nested more than 256 levels deep");
});

test.each([
  [kernel("char a[1L << 31];"), "'a' is larger than the limit of 1073741824 bytes"],
  [kernel("int a[] = {[1 << 29] = 1};"), "'a' is larger than the limit"],
  ["typedef char t[1 << 30][1 << 30];", "the type is larger than the limit"],
  ["constant char a[1 << 29] = {1};", "the __constant variables together exceed the limit"],
  [kernel(`*out = ${"1".repeat(3000)};`), "a number may have at most 2048 characters"],
])("an oversized object is refused: %#", (source, message) => {
  expect(buildLog(source)).toContain(message);
});

test("copying a huge or much-repeated type emits little", () => {
  const doubling = sequence(26, (i) => `typedef struct { t${i} a, b; } t${i + 1};`);
  const source = `typedef int t0; ${doubling} ${kernel("t26 a, b = a;")}`;
  const insts = compileText(source).module?.funcs.flatMap((f) => f.blocks.flatMap((b) => b.insts));
  expect(insts?.length).toBeLessThan(10_000);
});

test("a mutated program gives either errors or valid IR", () => {
  const programs = languagePrograms().map(({ source }) => source.split(/(?<=\W)(?=\w)|(?=\W)/));
  const edit = fc.record({ at: fc.nat(), from: fc.nat(), removed: fc.nat(2), added: fc.nat(2) });
  const edits = fc.array(fc.noBias(edit), { minLength: 1, maxLength: 2 });
  const property = fc.property(fc.constantFrom(...programs), edits, (program, changes) => {
    const pieces = [...program];
    for (const { at, from, removed, added } of changes) {
      const start = from % program.length;
      pieces.splice(at % pieces.length, removed, ...program.slice(start, start + added));
    }
    const { module, diagnostics } = compileText(pieces.join(""));
    expect(diagnostics.some(({ severity }) => severity === "error")).toBe(!module);
    if (module) verifyModule(module);
  });
  fc.assert(property, { seed: 1, numRuns: 250, endOnFailure: true });
});
