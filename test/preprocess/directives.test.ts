import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { printTokens } from "../../src/compiler/preprocess/print-tokens.js";
import type { Token } from "../../src/compiler/preprocess/token.js";
import { expand, messages, run } from "./support.js";

describe("conditions", () => {
  test.each([
    "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4",
    "-7 / 2 == -3 && -7 % 2 == -1",
    "-1 > 0u && (1 ? -1 : 0u) > 0 && !(-1 > (0u < 1))",
    "0x7fffffffffffffff > 0 && 0xffffffffffffffff + 1 == 0 && ~0u >> 63 == 1",
    "(1 << 63) < 0 && -8 >> 1u == -4 && 1 << 1000000000000 == 0",
    "9007199254740993 - 9007199254740992 == 1",
    "010 == 8 && 0b11 == 3 && 5ULL == 5l",
    "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 65 && '\\'' == 39",
    "(0 && 1 / 0) || (1 || 1 % 0) && (1 ? 1 : 1 / 0)",
    "defined ONE && defined(ONE) && !defined TWO && TWO == 0 && HAS_ONE",
    "defined FLT_MAX && INT_MIN < 0 && ULONG_MAX > LONG_MAX && true",
    '__has_include("a.h") && __has_include(<a.h>) && !__has_include("b.h")',
  ])("%s", (condition) => {
    const prelude = "#define ONE 1\n#define HAS_ONE defined(ONE)\n";
    const choose = (test: string) =>
      expand(`${prelude}#if ${test}\nyes\n#else\nno\n#endif`, { files: { "a.h": "" } });
    expect([choose(condition), choose(`!(${condition})`)]).toEqual(["yes", "no"]);
  });

  test("the first group that holds is taken, and the others are not looked into", () => {
    const source = `#if 0\ndon't\n#if bad(\n#else\n#endif\n/*\n#else\n*/ "/*"\n#bad\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif`;
    expect(expand(source)).toBe("a");
  });

  test.each([
    ["#if\n#endif", "expected a value at the end of the condition"],
    ["#if 1 2\n#endif", "expected an operator before '2' in the condition"],
    ["#if 1.5\n#endif", "'1.5' is not an integer constant"],
    ["#if 1 / 0\n#endif", "division by zero in a preprocessor condition"],
    ["#if defined(\n#endif", "expected the name of a macro after 'defined'"],
    ["#ifdef a", "this #ifdef has no #endif"],
    ["#endif", "this #endif has no #if"],
    ["#if 1\n#else\n#elif 1\n#endif", "#elif cannot follow #else"],
    ['#include "none.h"', "cannot find the included file 'none.h'"],
    ["#include", 'expected "FILE" or <FILE> after #include'],
  ])("%j is an error", (source, message) => {
    expect(messages(source)).toEqual([`error: ${message}`]);
  });

  test("#warning warns", () => {
    expect(messages("#warning mind the gap")).toEqual(["warning: mind the gap"]);
  });
});

describe("includes", () => {
  test("are looked for beside the file, in each folder, and as given", () => {
    const places = ["src/a.h", "one/a.h", "my two/a.h", "a.h"];
    for (const [index, place] of places.entries()) {
      const files = Object.fromEntries(places.slice(index).map((path) => [path, "__FILE__"]));
      const setup = { files, includeFolders: ["one", "my two/"] };
      expect(expand('#include "a.h"', setup)).toBe(`"${place}"`);
    }
  });

  test("may be named by macros", () => {
    const source = "#define S(x) #x\n#define X(x) S(x)\n#include X(DIR/a.h)\n#include <lib/a.h>";
    expect(expand(source, { macros: [["DIR", "lib"]], files: { "lib/a.h": "a" } })).toBe("a a");
  });

  test("#pragma once holds under another path", () => {
    const files = { "a.h": "#pragma once\na", "./a.h": "#pragma once\na" };
    expect(expand('#include "a.h"\n#include "./a.h"\nb', { files })).toBe("a b");
  });
});

describe("source text", () => {
  const lines = ["#define A(x) \\", "  (x)", "/* größe", "*/ fi\\", "rst // \ufffd", "\tA(second)"];

  test.each([
    ["LF", "", "\n"],
    ["CRLF", "", "\r\n"],
    ["CR", "", "\r"],
    ["a byte order mark", "\ufeff", "\n"],
  ])("with %s has the same tokens and places", (_, mark, lineEnd) => {
    const text = mark + lines.join(lineEnd);
    for (const { tokens } of [run(text), run('#include "a"', { files: { a: text } })]) {
      expect(tokens.map((token) => `${token.text} ${token.line}:${token.column}`)).toEqual([
        "first 4:4",
        "( 6:2",
        "second 6:4",
        ") 6:2",
      ]);
      expect(text.slice(tokens[2].start, tokens[2].end)).toBe("second");
    }
  });
});

describe("printTokens", () => {
  const essence = (tokens: Token[]) =>
    tokens.map(({ kind, text, file, line }) => [kind, text, file, line]);

  test("gives text that preprocesses to the same tokens, under the same options", () => {
    const piece = fc.constantFrom(
      ..."N F F(N) F(\n-\n) - + / * . 1e ? __LINE__ 'c' \n \n\n".split(" "),
      '"a\\"b"',
      "\n".repeat(20),
      '_Pragma("unroll N")',
      "\n#pragma OPENCL FP_CONTRACT ON\n",
      "\n#undef FLT_MAX\nFLT_MAX",
      '\n#line 5 "odd \\" name"\n',
      '\n#include "a.h"\n',
    );
    const macros: [string, string][] = [
      ["N", "N + 1"],
      ["F(x)", "-x F"],
    ];
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const { tokens } = run(pieces.join(" "), { macros, files: { "a.h": "in N" } });
      const again = run(printTokens(tokens), { macros });
      expect(again.diagnostics).toEqual([]);
      expect(essence(again.tokens)).toEqual(essence(tokens));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
