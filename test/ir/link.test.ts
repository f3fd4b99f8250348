import { describe, expect, test } from "vitest";
import { Log } from "../../src/compiler/diagnostics.js";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { printModule } from "../../src/compiler/ir/print.js";
import { verifyModule } from "../../src/compiler/ir/verify.js";
import { link } from "../../src/compiler/link.js";
import { layoutProgramData } from "../../src/compiler/program-data.js";

function calling(name: string, linkage: string, ...callees: string[]) {
  const calls = callees.map((callee) => `call @${callee}\n`).join("");
  return `func @${name}(): void ${linkage} {\nb0:\n${calls}return\n}\n`;
}

const imported = (name: string) => `func @${name}(): void import\n`;
const kernel = (...callees: string[]) => `${calling("k", "internal", ...callees)}kernel @k\n`;

function linkTexts(texts: string[], library = false) {
  const inputs = texts.map(parseModule);
  const before = inputs.map(printModule);
  const log = new Log();
  const module = link(inputs, log, { library });
  expect(inputs.map(printModule)).toEqual(before);
  if (module) verifyModule(module);
  return {
    module,
    names: module?.funcs.map(({ name, linkage }) => `${name} ${linkage}`),
    errors: log.diagnostics.map(({ message }) => message),
  };
}

describe("link", () => {
  test("binds imports, and drops what no kernel reaches", () => {
    const { names } = linkTexts([
      imported("f") + imported("never") + kernel("f"),
      calling("f", "export") + calling("unused", "export"),
    ]);
    expect(names).toEqual(["f export", "k internal"]);
  });

  test("keeps one shared definition, and every internal one", () => {
    const common = calling("builtin", "shared") + calling("helper", "internal");
    const { names } = linkTexts([
      common + imported("f") + kernel("builtin", "helper", "f"),
      common + calling("f", "export", "builtin", "helper"),
    ]);
    expect(names?.sort().join()).toBe(
      "builtin shared,f export,helper internal,helper internal,k internal",
    );
  });

  test("prefers an exported definition to a shared one", () => {
    const { names } = linkTexts([calling("f", "shared") + kernel("f"), calling("f", "export")]);
    expect(names).toContain("f export");
  });

  test("a library keeps its definitions and imports", () => {
    const { names } = linkTexts([imported("g") + calling("f", "export", "g"), imported("g")], true);
    expect(names).toEqual(["g import", "f export"]);
  });

  test.each([
    [[imported("f") + kernel("f")], "function 'f' is used but never defined"],
    [[calling("f", "export"), calling("f", "export")], "'f' is defined in more than one program"],
    [[kernel(), kernel()], "kernel 'k' is defined in more than one program"],
    [
      ["func @f(%0: i32): void import", calling("f", "export")],
      "the programs declare 'f' with different types",
    ],
    [
      ["global @f: ptr.constant import size 4 align 4", calling("f", "export")],
      "the programs declare 'f' with different types",
    ],
    [
      [
        imported("g") + calling("f", "export", "g") + kernel("f"),
        imported("f") + calling("g", "export", "f"),
      ],
      "'f' is recursive, which OpenCL C does not allow",
    ],
  ])("reports error %#", (texts, message) => {
    expect(linkTexts(texts)).toMatchObject({ module: undefined, errors: [message] });
  });

  test("follows a long chain of calls", () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => calling(`f${i + 1}`, "export", `f${i}`));
    const module = parseModule(calling("f0", "export") + chain.join("") + kernel("f20000"));
    expect(link([module], new Log(), { library: false })?.funcs).toHaveLength(20_002);
  });
});

test("program data is aligned, and its pointers reach variables of other modules", () => {
  const { module } = linkTexts([
    `global @far: ptr.constant import size 0 align 1
     global @tile: ptr.local internal size 64 align 4
     global @pointer: ptr.constant internal size 8 align 8 data "0000000000000000" [0: @far + 2]
     func @k(): void internal {
     b0:
       %0: i8 = load @pointer align 1
       store @tile, %0 align 1
       return
     }
     kernel @k`,
    'global @far: ptr.constant export size 3 align 1 data "0a0b0c"',
  ]);
  const data = module && layoutProgramData(module);
  expect(data).toMatchObject({ size: 16, align: 8 });
  expect(Buffer.from(data?.bytesAt(0x1100n) ?? []).toString("hex")).toBe(
    "0a0b0c00000000000211000000000000",
  );
});
