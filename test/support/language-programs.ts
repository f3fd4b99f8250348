/**
 * The OpenCL C programs of test/language, which check their own results on any device.
 *
 * `TEST(name) { ... }` defines a kernel, to be run as a single work-item with a zeroed report and
 * the value 0. In it, `CHECK(condition)` records the line if the condition is false, and `zero`
 * is a 0 that the compiler cannot see, for keeping an expression from being folded.
 */
import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../language/", import.meta.url);

/** The number of checks that ran, the number that failed, and then the lines of those. */
const REPORT_LENGTH = 64;

const prelude = `
void record_check(global int *report, int holds, int line) {
  report[0]++;
  if (!holds && report[1] < ${REPORT_LENGTH - 2}) report[2 + report[1]++] = line;
}
#define TEST(name) kernel void test_##name(global int *report, int zero)
#define CHECK(...) record_check(report, !!(__VA_ARGS__), __LINE__)
#line 1
`;

export function languageProgram(file: URL) {
  const text = readFileSync(file, "utf8");
  const kernels = [...text.matchAll(/^TEST\((\w+)\)/gm)].map((match) => `test_${match[1]}`);
  return { source: prelude + text, kernels };
}

export function languagePrograms() {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".cl"))
    .map((name) => ({ name, ...languageProgram(new URL(name, folder)) }));
}

export function newReport() {
  return new Int32Array(REPORT_LENGTH);
}

/** Throws if no check ran. */
export function failedLines(report: Int32Array) {
  if (report[0] === 0) throw new Error("the kernel made no check");
  return [...report.subarray(2, 2 + report[1])];
}
