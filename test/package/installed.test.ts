import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repository } from "../cli/support.js";
import { buildHost, skipWithoutHostTools } from "../icd/support.js";
import { install, run } from "./install.js";
import { PROGRAM, pageNames, readPage } from "./manual.js";

const scratch = mkdtempSync(join(tmpdir(), "weftcl-package-"));
afterAll(() => rmSync(scratch, { recursive: true }));

let project: string;
beforeAll(() => {
  project = install(scratch);
}, 600_000);

const installed = (path = "") => join(project, "node_modules/weftcl", path);
const command = () => join(project, "node_modules/.bin/weftcl");
const lines = (text: string) => text.split("\n").filter(Boolean);

test("the package holds what it exports, and nothing left over", () => {
  const files = readdirSync(installed(), { recursive: true, encoding: "utf8" });
  const manifest = readFileSync(installed("package.json"), "utf8");
  const exported = [...manifest.matchAll(/"\.\/(dist\/[^"]+)"/g)].map((match) => match[1]);
  expect(files).toEqual(expect.arrayContaining(exported));
  expect(readdirSync(installed()).sort()).toEqual([
    "README.md",
    "dist",
    "docs",
    "examples",
    "package.json",
  ]);
  expect(files.filter((file) => /STALE|\.(tmp|map|tgz|tsbuildinfo)$/.test(file))).toEqual([]);
});

test("the command lists the CPU device", () => {
  expect(run(project, command(), "devices")).toContain("WeftCL");
});

test("the command writes the playground, with every file that its page names", () => {
  run(project, command(), "playground", "--out", "site");
  const page = readFileSync(join(project, "site/index.html"), "utf8");
  const named = [...page.matchAll(/(?:src|href)="(?:\.\/)?([\w-]+\.\w+)"/g)].map(
    (match) => match[1],
  );
  expect(named).toContain("main.js");
  expect(readdirSync(join(project, "site"))).toEqual(expect.arrayContaining(named));
});

test("Vite builds a page from a .cl file and every library, with nothing of Node", () => {
  const app = join(project, "app");
  mkdirSync(app);
  const files = {
    "vite.config.js": 'import weftcl from "weftcl/vite"; export default { plugins: [weftcl()] };',
    "index.html": '<script type="module" src="./main.js"></script>',
    "mark.cl": "kernel void markOfThisTest(void) {}",
    "main.js": ["weftcl", "weftcl/array", "weftcl/fft", "weftcl/random", "./mark.cl"]
      .map((name, index) => `import * as m${index} from "${name}"; console.log(m${index});`)
      .join("\n"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(app, name), text);
  const vite = join(repository, "node_modules/.bin/vite");
  expect(run(app, "sh", "-c", '"$0" build --minify false 2>&1', vite)).not.toContain(
    "externalized",
  );
  const assets = join(app, "dist/assets");
  const code = readdirSync(assets).map((name) => readFileSync(join(assets, name), "utf8"));
  expect(code.join()).toContain("markOfThisTest");
});

describe("the driver", () => {
  skipWithoutHostTools();

  test("runs a C program, through exec and from a vendors folder", () => {
    const host = buildHost("examples/first-host.c", project);
    const env = ["env", `XDG_CACHE_HOME=${scratch}/cache`] as const;
    const allRight = /: (\d+) of \1 results are right/;
    expect(run(project, ...env, command(), "exec", "--", host)).toMatch(allRight);
    run(project, ...env, command(), "icd", "install", "--dir", "vendors");
    expect(run(project, ...env, `OCL_ICD_VENDORS=${project}/vendors`, host)).toMatch(allRight);
  });
});

describe("the manual", () => {
  const pages = pageNames.map(readPage);
  const folderOf = ({ name }) => join(project, basename(name, ".md"));

  beforeAll(() => {
    for (const page of pages) {
      mkdirSync(folderOf(page));
      for (const [name, text] of page.files) writeFileSync(join(folderOf(page), name), text);
    }
  });

  // These come first, since programs import what they generate.
  test.each(pages.filter((page) => page.commands.length > 0))(
    "the commands of $name print what it shows",
    (page) => {
      const script = ['PATH="$0/node_modules/.bin:$PATH"', ...page.commands].join("\n");
      expect(lines(run(folderOf(page), "sh", "-ec", script, project))).toEqual(page.commandsPrint);
    },
  );

  test("its code and the package's declarations pass tsc", () => {
    const entries = Object.keys(JSON.parse(readFileSync(installed("package.json"), "utf8")).exports)
      .filter((entry) => !entry.endsWith(".json"))
      .map((entry, index) => `export * as entry${index} from "weftcl${entry.slice(1)}";\n`);
    writeFileSync(join(project, "entries.ts"), entries.join(""));
    const lib = ["es2023", "esnext.disposable", "dom"];
    const compilerOptions = {
      strict: true,
      target: "es2022",
      module: "nodenext",
      lib,
      types: ["node"],
    };
    writeFileSync(
      join(project, "tsconfig.json"),
      JSON.stringify({ compilerOptions, exclude: ["node_modules", "app"] }),
    );
    const tsc = join(repository, "node_modules/.bin/tsc");
    expect(run(project, "sh", "-c", '"$0" --pretty false 2>&1 || echo failed', tsc)).toBe("");
  });

  test.each(pages.filter((page) => page.hasProgram))(
    "the code of $name prints what its comments say",
    (page) => {
      const output = run(folderOf(page), process.execPath, PROGRAM.replace(/ts$/, "js"));
      expect(lines(output)).toEqual(page.printed);
    },
  );
});
