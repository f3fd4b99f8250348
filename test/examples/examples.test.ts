import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cli, repository } from "../cli/support.js";

// Inside the package, where "weftcl" resolves to the built package itself.
mkdirSync(join(repository, "dist"), { recursive: true });
const folder = mkdtempSync(join(repository, "dist", "docs-"));
afterAll(() => rmSync(folder, { recursive: true }));

const tsx = join(repository, "node_modules/.bin/tsx");
const run = (file: string) => execFileSync(tsx, [file], { cwd: repository, encoding: "utf8" });

function blocks(page: string, language: string): string[] {
  const text = readFileSync(join(repository, "docs", page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(
    (match) => match[1],
  );
}

test("the FFT finds the tones", () => {
  expect(run("examples/fft.ts")).toContain("tones at 440.0, 1250.0, 9000.0 Hz");
});

test("the Mersenne Twister gives the published value", () => {
  expect(run("examples/mersenne-twister.ts")).toContain("ends with 4123659995");
});

test("the job that is split between devices finds the published record", () => {
  expect(run("examples/cpu-and-gpu.ts")).toContain("3732423 takes the most Collatz steps: 596");
});

test("the API manual's code type-checks, and prints what its comments say", () => {
  const script = join(folder, "manual.ts");
  const code = blocks("api.md", "ts").join("\n");
  writeFileSync(script, code);
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node";
  const tsc = join(repository, "node_modules/.bin/tsc");
  execFileSync(tsc, [...flags.split(" "), script], { cwd: repository, stdio: "inherit" });
  const promised = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map((match) => match[1]);
  expect(run(script).trimEnd().split("\n")).toEqual(promised);
});

test("the command-line manual's session prints what it shows", () => {
  writeFileSync(join(folder, "saxpy.cl"), blocks("cli.md", "c")[0]);
  const lines = blocks("cli.md", "console").join("").trimEnd().split("\n");
  const commands = lines.filter((line) => line.startsWith("$ weftcl "));
  const printed = commands.map((line) =>
    execFileSync(process.execPath, [cli, ...line.split(" ").slice(2)], {
      cwd: folder,
      encoding: "utf8",
      stdio: "pipe",
    }),
  );
  expect(printed.join("").trimEnd().split("\n")).toEqual(
    lines.filter((line) => !commands.includes(line)),
  );
});
