import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../cli/support.js";
import { BLOCK, pageNames } from "./manual.js";

const prose = (path: string) => readFileSync(path, "utf8").replace(BLOCK, "");

function anchorsOf(path: string): string[] {
  return [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(pageNames)("the links of %s lead somewhere", (name) => {
  const page = join(repository, name);
  const links = [...prose(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map((match) => match[1]);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README links every page", () => {
  const readme = prose(join(repository, "README.md"));
  expect(pageNames.filter((name) => !readme.includes(`(${name})`))).toEqual(["README.md"]);
});
