import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compileFile } from "../../src/typegen/compile-file.js";
import { writeModule } from "../../src/typegen/write-module.js";
import { sharedContext } from "../api/support.js";
import { repository } from "../cli/support.js";
import { project } from "./support.js";

const { weftcl, path, folder, typeErrors } = project();
const context = await sharedContext();
const read = (name: string) => readFileSync(path(name), "utf8");

function compile(files: Record<string, string>, options = "") {
  for (const [name, text] of Object.entries(files)) writeFileSync(path(name), text);
  return compileFile(path("main.cl"), files["main.cl"], options);
}

async function resultOf(
  program: { source: string; options: string; fileName: string },
  options = "",
) {
  const out = new Int32Array(1);
  await (await context.build(program, { options })).kernel("k").run([out], { global: 1 });
  return out[0];
}

test("a pipe parameter takes a pipe", () => {
  writeFileSync(path("pipe.cl"), "kernel void k(write_only pipe float4 sink) {}");
  const { stdout } = weftcl("build pipe.cl --emit types --options=-cl-std=CL3.0");
  expect(stdout).toContain("sink: weftcl.Pipe;");
});

test("tsc accepts right calls, and says what is wrong with each of the others", () => {
  weftcl([
    "build",
    "layouts.cl",
    "--emit",
    "types",
    "--options",
    "-D STEP=1",
    "--out",
    "layouts.cl.ts",
  ]);
  writeFileSync(path("awkward.cl.ts"), weftcl("build awkward.cl --emit types").stdout);
  // The second copy has no directives, so its errors show.
  writeFileSync(path("bare.ts"), read("uses.ts").replaceAll("@ts-expect-error", ""));
  const output = typeErrors(["uses.ts", "bare.ts"], {
    module: "nodenext",
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
    erasableSyntaxOnly: true,
  });

  const expected = read("uses.ts")
    .split("\n")
    .flatMap((line, index) => {
      const message = /@ts-expect-error (.*)/.exec(line)?.[1];
      return message ? [[`bare.ts(${index + 2}`, expect.stringContaining(message)]] : [];
    });
  expect(expected.length).toBeGreaterThan(10);
  expect(output).not.toMatch(/^(?!bare\.ts)\S/m);
  expect(output.split(/^(?=\S)/m).map((error) => [error.split(",")[0], error])).toEqual(expected);
});

test("text and names that mean something in TypeScript arrive unchanged", async () => {
  const { program } = compileFile(path("awkward.cl"), read("awkward.cl"), "");
  writeFileSync(path("awkward.js"), writeModule(program, "javascript"));
  const module = await import(path("awkward.js"));
  expect(module.default.source).toBe(read("awkward.cl"));

  const text = new Int8Array(12);
  const inner = JSON.parse('{ "new": 1, "constructor": 2, "__proto__": 3 }');
  const structs = context.createBuffer(module.Float32Array_, [{ this: inner, is: false }]);
  const kernel = (await context.build(module.default)).kernel("function");
  await kernel.run([text, 12, structs, { größe: { $: 10 } }, { a: 20 }, { b: 30 }], { global: 1 });
  expect(String.fromCharCode(...text)).toBe(["`$", '{x}`*/\\"\t$'].join(""));
  expect(JSON.stringify(await structs.read())).toBe(
    '[{"this":{"new":1,"constructor":2,"__proto__":63},"is":true}]',
  );
});

test("the n-body example's module is up to date", () => {
  const file = join(repository, "examples/nbody.cl");
  const { program } = compileFile(file, readFileSync(file, "utf8"), "");
  expect(readFileSync(`${file}.ts`, "utf8")).toBe(writeModule(program, "typescript"));
});

describe("included files", () => {
  test("become part of the source, with their macros and conditionals", async () => {
    mkdirSync(path("more headers"));
    const { program } = compile(
      {
        "main.cl":
          '\ufeff#define NAME "a.h"\r\n#include NAME // why\r\nkernel void k(global int *out) { *out = A + B; }',
        "a.h": "\ufeff#include <b.h>\r\n#ifndef A\r\n#define A 1\r\n#endif // no line end",
        "more headers/b.h": "#define B (C + 10)\n",
      },
      `-I "${path("more headers")}" -D "C=(50 + 50)" -I${repository} -cl-mad-enable`,
    );
    expect(program.options).toBe('-D "C=(50 + 50)" -cl-mad-enable');
    expect(program.source).not.toContain(folder);
    expect(await resultOf(program)).toBe(111);
    expect(await resultOf(program, "-D A=5")).toBe(115);
  });

  test("keep their names and lines in later diagnostics", async () => {
    const { program } = compile({
      "main.cl": '\n#include "a.h"\n#warning second\n',
      "a.h": "\n\n\n#warning first\n",
    });
    const { diagnostics } = await context.build(program);
    expect(diagnostics.map(({ file, line }) => `${file}:${line}`)).toEqual(["a.h:4", "main.cl:3"]);
  });

  test("that __has_include found still count as found", async () => {
    const { program } = compile({
      "main.cl": `kernel void k(global int *out) {
        #if __has_include("found.h")
          *out = 7;
        #endif
        }`,
      "found.h": "",
    });
    expect(await resultOf(program)).toBe(7);
  });
});

describe("the command", () => {
  test("reports a fault by its path, and leaves the old module", () => {
    writeFileSync(path("include/broken.cl"), '#include "broken.h"\n');
    writeFileSync(path("include/broken.h"), "\nnonsense;\n");
    writeFileSync(path("old.ts"), "old");
    const { status, stderr } = weftcl("build include/broken.cl --emit types --out old.ts");
    expect([status, read("old.ts")]).toEqual([1, "old"]);
    expect(stderr).toMatch(/^include\/broken\.h:2:1: error/);
  });

  test.each([
    ["--emit types --out awkward.cl", "--out must name a TypeScript module"],
    ["--emit ir --out a.ts", "--out needs --emit types"],
  ])("refuses %s", (flags, message) => {
    const { status, stderr } = weftcl(`build awkward.cl ${flags}`);
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
  });
});
