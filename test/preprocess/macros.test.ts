import { describe, expect, test } from "vitest";
import { expand, messages } from "./support.js";

const STRING = "#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\n";

describe("macro expansion", () => {
  test.each([
    ["a macro does not expand within itself", "#define a a b\n#define b a\na b", "a a a b"],
    ["a name passed over stays so", "#define f(x) x f\nf(f)(1) f(f(2))", "f f ( 1 ) 2 f f"],
    ["a call ends after its macro", "#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"],
    ["arguments begin inside a macro", "#define id(x) x\n#define a id(a\na )", "a"],
    ["a name with no arguments is left", "#define f(x) x\nf + f\n(1)", "f + 1"],
    ["a space makes a macro object-like", "#define f (x) x\nf(1)", "( x ) x ( 1 )"],
    ["parentheses guard commas", "#define f(a, b) b a\nf((1, 2), )", "( 1 , 2 )"],
    ["an unused argument is not expanded", "#define f(a)\nf(__COUNTER__) __COUNTER__", "0"],
    ["an argument is expanded once", "#define f(a) a a\nf(__COUNTER__) __COUNTER__", "0 0 1"],
    ["directives work among arguments", "#define f(a) a\nf(1\n#if 0\n2\n#endif\n3)", "1 3"],
    [
      "a deferred call waits for a rescan",
      "#define NONE\n#define A() 1 A2 NONE ()()\n#define A2() A\n#define id(x) x\nid(id(A()))",
      "1 1 1 A2 ( ) ( )",
    ],
    [
      "empty operands of ##",
      "#define c(x, y, z) [x ## y ## z]\nc(1,2,3) c(,4,5) c(6,,7) c(,,8) c(,,)",
      "[ 123 ] [ 45 ] [ 67 ] [ 8 ] [ ]",
    ],
    [
      "## takes operands unexpanded",
      "#define c(x, y) x ## y\n#define a 1\n#define aa 2\nc(a, a)",
      "2",
    ],
    ["## makes any token", "#define c(x, y) x ## y\nc(<, <=) c(1e, +) c(., 5)", "<<= 1e+ .5"],
    ["## joins only the ends", "#define c(x, y) x ## y\nc(a b, c d)", "a bc d"],
    ["## that is made is no operator", "#define h # ## #\n#define f(a) a h a\nf(1)", "1 ## 1"],
    ["# escapes literals", `${STRING}S( a  "b\\n" '"'/**/+c )`, `"a \\"b\\\\n\\" '\\"' +c"`],
    ["# keeps spacing", `${STRING}#define E\n#define id(x) x\nX(a E+id( b)id()c)`, '"a +bc"'],
    ["variadic arguments", "#define f(a, ...) a: __VA_ARGS__\nf(1) f(1, 2, 3)", "1 : 1 : 2 , 3"],
    [
      "GNU's comma",
      "#define f(a, rest...) g(a, ## rest)\nf(1) f(1, 2, 3)",
      "g ( 1 ) g ( 1 , 2 , 3 )",
    ],
    [
      "digraphs and trigraphs",
      "%:define c(a) a %:%: a\n<: c(x) :> <% %> ??( ??)",
      "[ xx ] { } [ ]",
    ],
    ["numbers swallow an exponent's sign", "#define x 2\n1e+x 0x1p-3f 1+x", "1e+x 0x1p-3f 1 + 2"],
    ["standard constants", "CHAR_BIT M_PI_F CLK_RGBA", "8 3.141592653589793F 4277"],
    ["constants give way", "#undef NULL\n#define M_PI 3\nNULL M_PI", "NULL 3"],
    [
      "the names of Object's members",
      "constructor __proto__ CLK_toString",
      "constructor __proto__ CLK_toString",
    ],
    [
      "the place",
      '__FILE__ __LINE__\n#line 70 "x\\\\y"\n__FILE__ __LINE__',
      '"src/main.cl" 1 "x\\\\y" 70',
    ],
    [
      "pragmas",
      '#define N 4\n#define P(x) _Pragma(#x)\n#pragma unroll N\nP(unroll N+1) a _Pragma("other N \\"s\\"")',
      '<unroll 4> <unroll 4 + 1> a <other N "s">',
    ],
  ])("%s", (_, source, expected) => {
    expect(expand(source)).toBe(expected);
  });

  test("options define macros in order", () => {
    const macros: [string, string][] = [
      ["A", "(1)"],
      ["F(x)", "x + A"],
      ["CUT", "2\n3"],
    ];
    expect(expand("F(CUT)", { macros })).toBe("2 + ( 1 )");
  });

  test("only a different redefinition is warned of", () => {
    expect(messages("#define a(x) x  + 1\n#define a(x) x /**/+ 1")).toEqual([]);
    expect(messages("#define a 1\n#define a 2")).toEqual([
      "warning: the macro 'a' is redefined",
      "note: its previous definition is here",
    ]);
  });

  test.each([
    ["#define", "expected the name of a macro"],
    ["#define defined", "expected the name of a macro"],
    ["#define f(a, a)", "'a' is already a parameter"],
    ["#define f(a,", "expected the name of a macro parameter"],
    ["#define f(..., a)", "expected ')' to end the macro's parameters"],
    ["#define f(a) #", "'#' must be followed by a parameter of the macro"],
    ["#define f ## a", "'##' cannot begin or end a macro's body"],
    ["#define f(a) a\nf(1, 2)", "the macro 'f' takes 1 argument, not 2"],
    ["#define f(a) a\nf(1", "the arguments of the macro 'f' are never closed"],
    ["#define c(a, b) a ## b\nc(/, *)", "pasting '/' and '*' does not give a token"],
    ["#define c(a, b) a ## b\nc(/, /)", "pasting '/' and '/' does not give a token"],
    ["_Pragma(1)", "expected a string in parentheses after '_Pragma'"],
    ["#error don't  build", "don't  build"],
    ["#frobnicate", "unknown directive '#frobnicate'"],
    ["#line x", 'expected a line number, and then perhaps "FILE"'],
    ["a /* b", "this comment is never closed"],
    ['a "b', 'the closing " is missing'],
  ])("%j is an error", (source, message) => {
    expect(messages(source)).toEqual([`error: ${message}`]);
  });
});

describe("limits", () => {
  const lines = (count: number, line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

  test("a long chain of macros needs no stack", () => {
    expect(expand(`${lines(30_000, (i) => `#define m${i} m${i + 1}`)}m0`)).toBe("m30000");
  });

  test("calls nest up to the limit, and no further", () => {
    const nested = (depth: number) => `#define f(x) x\n${"f(".repeat(depth)}1${")".repeat(depth)}`;
    expect(expand(nested(500))).toBe("1");
    expect(messages(nested(501))).toEqual(["error: macro calls are nested more than 500 deep"]);
  });

  test("doubling tokens are refused, even if none is left in the end", () => {
    const source = `#define m60\n${lines(60, (i) => `#define m${i} m${i + 1} m${i + 1}`)}m0`;
    expect(messages(source)).toEqual([
      "error: expanding this macro takes more than 2000000 tokens",
    ]);
  });

  test("a doubling token is refused", () => {
    const source = `#define c(x) x ## x\n#define d(x) c(x)\n${"d(".repeat(40)}a${")".repeat(40)}`;
    expect(messages(source)).toEqual(["error: 'c' makes a token of more than 1048576 characters"]);
  });

  test("endless and doubling includes are refused", () => {
    expect(messages('#include "a"', { files: { a: '#include "a"' } })).toEqual([
      "error: #include is nested more than 200 deep",
    ]);
    const twice = (i: number) => [`f${i}`, i < 40 ? `#include "f${i + 1}"\n`.repeat(2) : ""];
    const files = Object.fromEntries(Array.from({ length: 41 }, (_, i) => twice(i)));
    expect(messages('#include "f0"', { files })).toEqual([
      "error: the program includes files more than 65536 times",
    ]);
  });

  test("conditions may be long, but not endlessly deep", () => {
    expect(expand(`#if ${"1 + ".repeat(20_000)}0 == 20000\nyes\n#endif`)).toBe("yes");
    expect(expand(`${"#if 1\n".repeat(20_000)}yes\n${"#endif\n".repeat(20_000)}`)).toBe("yes");
    expect(messages(`#if ${"(-".repeat(20_000)}\n#endif`)).toEqual([
      "error: this condition is nested more than 500 deep",
    ]);
  });
});
