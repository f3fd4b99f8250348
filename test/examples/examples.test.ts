import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { repository, workspace } from "../cli/support.js";

const { path } = workspace({});
const tsx = join(repository, "node_modules/.bin/tsx");
const run = (...args: string[]) => execFileSync(tsx, args, { cwd: repository, encoding: "utf8" });

test("the FFT finds the tones", () => {
  expect(run("examples/fft.ts")).toContain("tones at 440.0, 1250.0, 9000.0 Hz");
});

test("the Mersenne Twister gives the published value", () => {
  expect(run("examples/mersenne-twister.ts")).toContain("ends with 4123659995");
});

test("the job that is split between devices solves Kepler's equation", () => {
  expect(run("examples/cpu-and-gpu.ts")).toContain("the eccentric anomaly is 2.2634");
});

test("the galaxies keep their energy, and are drawn in two colours", () => {
  expect(run("examples/nbody.ts", path("nbody.png"), "301")).toMatch(
    /energy changed by \S+e-[3-9]/,
  );
  const { data } = PNG.sync.read(readFileSync(path("nbody.png")));
  const has = (strong: number, weak: number) =>
    data.some((_, at) => at % 4 === 0 && data[at + strong] > data[at + weak] + 50);
  expect([has(0, 2), has(2, 0)]).toEqual([true, true]);
});

test("the adaptive Mandelbrot tiles agree with the plain kernel", () => {
  const report = run("examples/mandelbrot-tiles.ts", path("tiles.png"), "512");
  const numbers = /(\d+) split, (\d+) filled, (\d+) computed.*\n.* (\d+) of 262144/.exec(report);
  const [split, filled, computed, missed] = numbers.slice(1).map(Number);
  expect(filled + computed).toBe(4 + 15 * split);
  expect(Math.min(filled, computed)).toBeGreaterThan(100);
  expect(missed).toBeLessThan(10);
  expect(PNG.sync.read(readFileSync(path("tiles.png"))).width).toBe(512);
});
