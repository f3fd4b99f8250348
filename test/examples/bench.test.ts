import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { difference, implausibility } from "../../bench/arrays.js";
import { reportAsJson } from "../../bench/report.js";
import { crossCheck } from "../../bench/rounds.js";
import { median } from "../../bench/statistics.js";
import { repository, workspace } from "../cli/support.js";
import { lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";

const workload = JSON.stringify({
  options: "",
  tolerance: {},
  presets: {
    cpu: {
      repeat: 1,
      buffers: { a: { role: "output", type: "float", length: 64, fill: { kind: "poison" } } },
      launches: [{ kernel: "k", global: [64], local: null, args: [{ buffer: "a" }] }],
    },
  },
});
const { folder, path } = workspace({
  "good.json": workload,
  "good.cl": "kernel void k(global float *a) { a[get_global_id(0)] = 1; }",
  "lazy.json": workload,
  "lazy.cl": "kernel void k(global float *a) { a[0] = 1; }",
});

function bench(...args: string[]) {
  const tsx = join(repository, "node_modules/.bin/tsx");
  const line = ["bench/main.ts", "--quick", "--workloads", folder, ...args];
  return spawnSync(tsx, line, { cwd: repository, encoding: "utf8" });
}

const result = (name: string, ...times: number[]) => ({
  contender: { name },
  rounds: times.map((steady) => ({ steady, cold: steady, extraBytes: 0 })),
});

test("a run measures what works and fails what does not", () => {
  const { status, stdout } = bench("--warm", "--json", path("figures"));
  expect(stdout).toContain("FAILED lazy on WeftCL: a has unwritten");
  expect(status).toBe(1);
  const [{ workloads }] = JSON.parse(readFileSync(path("figures"), "utf8"));
  expect(workloads[0].platforms.WeftCL.steady).toBeGreaterThan(0);
  expect(workloads[0].platforms.WeftCL.warm).toBeGreaterThan(0);
});

test("a missing peer fails the run", () => {
  const { status, stderr } = bench("--only", "good", "--peer", `absent=${folder}`);
  expect(stderr).toContain("peer 'absent' is missing");
  expect(status).toBe(1);
});

describeUnless(lackOfClang(), "--spirv", () => {
  const { folder, path } = workspace({
    "good.json": workload,
    "good.cl": "kernel void k(global float *a) { a[get_global_id(0)] = 1; }",
    "odd.json": workload,
    "odd.cl": `kernel void k(global float *a) {
        #ifdef __clang__
        a += 63 - 2 * get_global_id(0);
        #endif
        a[get_global_id(0)] = get_global_id(0);
      }`,
  });

  test("pairs each module with its source, and fails one that disagrees", () => {
    const { status, stdout } = bench("--workloads", folder, "--spirv", "O0", "--json", path("out"));
    expect(stdout).toMatch(/^good .* same bits$/m);
    expect(stdout).toContain("FAILED odd: 64 of 64 differ, first a[0] = 63, not 0");
    expect(status).toBe(1);
    const [{ pairs, speed }] = JSON.parse(readFileSync(path("out"), "utf8"));
    expect(speed).toBe(median(pairs.map(({ source, spirv }) => source / spirv)));
  });
});

test("floats have a tolerance and outliers, and integers have neither", () => {
  const compare = (type, tolerance) =>
    difference({ a: type.of(10, 21) }, { a: type.of(10, 20) }, tolerance);
  expect(compare(Float32Array, { rel: 0.01 })).toBe("1 of 2 differ, first a[1] = 21, not 20");
  expect(compare(Float32Array, { rel: 0.1 })).toBeUndefined();
  expect(compare(Float32Array, { outliers: 0.5 })).toBeUndefined();
  expect(compare(Int32Array, { rel: 0.1, outliers: 0.5 })).toMatch(/differ/);
  expect(implausibility({ a: Int32Array.of(1) }, { a: Int32Array.of(1) })).toMatch(/never written/);
});

test.each([
  [[1, 2, 2], ["WeftCL"]],
  [[1, 2, 1], ["first"]],
  [[1, 1, 1], []],
])("the cross-check of %j blames %j", (values, blamed) => {
  const results = ["WeftCL", "first", "second"].map((name) => result(name));
  crossCheck(
    new Map(results.map((each, index) => [each, { a: Int32Array.of(values[index]) }])),
    {},
  );
  expect(results.filter((each) => each.failure).map((each) => each.contender.name)).toEqual(blamed);
});

test("the headline is the geometric mean of ratios to the faster peer's median", () => {
  const rows = [
    [result("WeftCL", 1), result("first", 1, 2, 9), result("second", 5)],
    [result("WeftCL", 1), result("first", 9), result("second", 8)],
    [{ ...result("WeftCL"), failure: "crashed" }, result("first", 1), result("second", 1)],
  ].map((results) => ({ workload: {}, results }));
  expect(reportAsJson(rows)[0].speedUp.steady).toEqual({
    mean: expect.closeTo(4),
    complete: false,
  });
});
