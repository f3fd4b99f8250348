import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPng, writePng } from "../../examples/support/png.js";
import { repository, workspace } from "../cli/support.js";

const { path } = workspace({ "text.png": "not a picture" });

function run(example: string, ...args: string[]) {
  const tsx = join(repository, "node_modules/.bin/tsx");
  return spawnSync(tsx, [`examples/${example}.ts`, ...args], { cwd: repository, encoding: "utf8" });
}

test("the photo filter evens out a ripple and keeps an edge", () => {
  const [width, height] = [21, 9];
  const levelAt = (pixel: number) => (pixel % width < 10 ? 50 : 200);
  const data = new Uint8Array(4 * width * height).map((_, index) => {
    const pixel = index >> 2;
    return index % 4 === 3 ? 255 : levelAt(pixel) + (pixel % 2 ? 8 : -8);
  });
  writePng(path("my photo.png"), { width, height, data });
  expect(run("photo-filter", path("my photo.png"), path("out.png")).status).toBe(0);
  const reds = readPng(path("out.png")).data.filter((_, index) => index % 4 === 0);
  expect(Math.max(...reds.map((red, pixel) => Math.abs(red - levelAt(pixel))))).toBeLessThan(4);
});

test("the photo filter says which file it cannot read", () => {
  const { status, stderr } = run("photo-filter", path("text.png"), path("none.png"));
  expect([status, stderr]).toEqual([1, expect.stringContaining("text.png is not a PNG file")]);
});

test("the simulated option prices agree with the closed form", () => {
  const { status, stdout } = run("option-pricing", "1", path("plot.png"));
  expect(status).toBe(0);
  const [, exact, simulated] = /^ +100 +(\S+) +(\S+)/m.exec(stdout).map(Number);
  expect(Math.abs(simulated - exact)).toBeLessThan(0.1);
  expect(readPng(path("plot.png")).width).toBe(920);
});
