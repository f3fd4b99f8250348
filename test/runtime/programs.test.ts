import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { asInt, asSizes, asText, Bench, cl, expectCode, utf8 } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "weftcl-"));
afterAll(() => rmSync(folder, { recursive: true }));

const bench = new Bench({ currentFolder: () => folder });
const { driver, context, device } = bench;
const ANSWER = "kernel void answer(global int *out) { *out = VALUE; }";
const CALLER = "int twice(int); kernel void answer(global int *out) { *out = twice(21); }";
const TWICE = "int twice(int x) { return 2 * x; }";

const buildInfo = (program, name) => driver.getProgramBuildInfo(program, device, name);
const binaryOf = (program) => driver.getProgramInfo(program, cl.CL_PROGRAM_BINARIES);
const load = (binary, statuses = null) =>
  driver.createProgramWithBinary(context, [device], [binary], statuses);

function built(program, options = null) {
  driver.buildProgram(program, [], options);
  return program;
}

function compiled(source, headers = {}) {
  const program = bench.program(source);
  const programs = Object.values(headers).map((text) => bench.program(text));
  driver.compileProgram(program, [], null, programs, Object.keys(headers));
  return program;
}

function answerOf(program) {
  const [kernel, out] = [driver.createKernel(program, "answer"), bench.buffer(4)];
  bench.setArgs(kernel, out);
  bench.launch(kernel, [1]);
  driver.releaseKernel(kernel);
  return bench.read(out, Int32Array)[0];
}

describe("building", () => {
  test("joins the strings, each up to its terminator", () => {
    const parts = [utf8("#define VALUE 3\n\0junk"), utf8(ANSWER)];
    const program = built(driver.createProgramWithSource(context, parts));
    const source = asText(driver.getProgramInfo(program, cl.CL_PROGRAM_SOURCE));
    expect(source).toBe(`#define VALUE 3\n${ANSWER}`);
    expect(answerOf(program)).toBe(3);
  });

  test.each(["utf8", "latin1"])(
    "takes comments in %s, and gives the same bytes back",
    (encoding) => {
      const bytes = Buffer.from(`// 5 µm, déjà\r\n#define VALUE \\\r\n 8\r\n${ANSWER}`, encoding);
      const program = built(driver.createProgramWithSource(context, [bytes]));
      const source = driver.getProgramInfo(program, cl.CL_PROGRAM_SOURCE);
      expect([...source]).toEqual([...bytes, 0]);
      expect(answerOf(program)).toBe(8);
    },
  );

  test("again gives the new code, but not while the program has kernels", () => {
    const program = bench.program(ANSWER);
    expectCode(cl.CL_INVALID_PROGRAM_EXECUTABLE, () => answerOf(program));
    expect(answerOf(built(program, "-DVALUE=1"))).toBe(1);
    expect(answerOf(built(program, "-DVALUE=2"))).toBe(2);
    expect(asText(buildInfo(program, cl.CL_PROGRAM_BUILD_OPTIONS))).toBe("-DVALUE=2");
    expectCode(cl.CL_INVALID_KERNEL_NAME, () => driver.createKernel(program, "a"), /answer/);
    driver.createKernel(program, "answer");
    expectCode(cl.CL_INVALID_OPERATION, () => built(program));
  });

  test("leaves a log and calls back when it fails", () => {
    const program = bench.program(ANSWER);
    const statuses = [];
    const notify = (handle) => statuses.push(asInt(buildInfo(handle, cl.CL_PROGRAM_BUILD_STATUS)));
    const build = () => driver.buildProgram(program, [], null, notify);
    expectCode(cl.CL_BUILD_PROGRAM_FAILURE, build, /VALUE/);
    expect(statuses).toEqual([cl.CL_BUILD_ERROR]);
    expect(asText(buildInfo(program, cl.CL_PROGRAM_BUILD_LOG))).toMatch(/:1:46: error/);
    expectCode(cl.CL_INVALID_BUILD_OPTIONS, () => built(program, "-frobnicate"));
    expect(asText(buildInfo(program, cl.CL_PROGRAM_BUILD_LOG))).toMatch(/-frobnicate/);
  });

  test("reads includes from the host's folder, and the binary needs them no more", () => {
    mkdirSync(join(folder, "my headers"));
    writeFileSync(join(folder, "my headers", "value.h"), "#define VALUE 8\n");
    const program = built(bench.program(`#include "value.h"\n${ANSWER}`), '-I "my headers"');
    rmSync(join(folder, "my headers"), { recursive: true });
    expect(answerOf(built(load(binaryOf(program))))).toBe(8);
  });

  test("for a device serves its sub-devices", () => {
    const parts = driver.createSubDevices(device, [cl.CL_DEVICE_PARTITION_EQUALLY, 2, 0]);
    const shared = driver.createContext(null, [...parts, device]);
    const program = driver.createProgramWithSource(shared, [utf8("kernel void k() {}")]);
    driver.buildProgram(program, [device], null);
    const status = driver.getProgramBuildInfo(program, parts[1], cl.CL_PROGRAM_BUILD_STATUS);
    expect(asInt(status)).toBe(cl.CL_BUILD_SUCCESS);
  });

  test("for one device of two leaves the other without code", () => {
    const parts = driver.createSubDevices(device, [cl.CL_DEVICE_PARTITION_EQUALLY, 2, 0]);
    const shared = driver.createContext(null, parts);
    const program = driver.createProgramWithSource(shared, [utf8("kernel void k() {}")]);
    driver.buildProgram(program, [parts[0]], null);
    const sizes = asSizes(driver.getProgramInfo(program, cl.CL_PROGRAM_BINARY_SIZES));
    expect(sizes.map(Boolean)).toEqual([true, false]);
    const queue = driver.createCommandQueue(shared, parts[1], 0);
    const launch = () => bench.launch(driver.createKernel(program, "k"), [1], { queue });
    expectCode(cl.CL_INVALID_PROGRAM_EXECUTABLE, launch);
  });
});

describe("compiling and linking", () => {
  test("takes embedded headers", () => {
    const headers = { "a/outer.h": '#include "inner.h"', "inner.h": "#define VALUE 5" };
    const object = compiled(`#include "a/outer.h"\n${ANSWER}`, headers);
    expect(answerOf(driver.linkProgram(context, [], null, [object]))).toBe(5);
  });

  test("takes objects and libraries, also from their binaries", () => {
    const library = driver.linkProgram(context, [], "-create-library", [compiled(TWICE)]);
    const inputs = [compiled(CALLER), library];
    const reloaded = inputs.map((program) => load(binaryOf(program)));
    expect(reloaded.map((input) => asInt(buildInfo(input, cl.CL_PROGRAM_BINARY_TYPE)))).toEqual([
      cl.CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
      cl.CL_PROGRAM_BINARY_TYPE_LIBRARY,
    ]);
    expect(answerOf(driver.linkProgram(context, [], null, inputs))).toBe(42);
    expect(answerOf(driver.linkProgram(context, [], null, reloaded))).toBe(42);
  });

  test("gives a program with the log when the link fails", () => {
    const link = (input) => () => driver.linkProgram(context, [], null, [input]);
    const { program } = expectCode(cl.CL_LINK_PROGRAM_FAILURE, link(compiled(CALLER)));
    expect(asText(buildInfo(program, cl.CL_PROGRAM_BUILD_LOG))).toMatch(/twice/);
    expectCode(cl.CL_INVALID_OPERATION, link(bench.program(TWICE)));
  });
});

describe("binaries", () => {
  // Users keep binaries on disk. Never write this file again: a new format gets a new one.
  const released = readFileSync(new URL("fixtures/format-1.bin", import.meta.url));

  test("of format 1 load and run", () => {
    expect(answerOf(built(load(released)))).toBe(42);
  });

  test("are refused with any byte changed, and at any shorter length", () => {
    const statuses = new Int32Array(1);
    for (let at = 1; at < released.length; at++) {
      const changed = Uint8Array.from(released, (byte, index) => (index === at ? byte ^ 4 : byte));
      expectCode(cl.CL_INVALID_BINARY, () => load(changed, statuses));
      expectCode(cl.CL_INVALID_BINARY, () => load(released.subarray(0, at)));
    }
    expect(statuses[0]).toBe(cl.CL_INVALID_BINARY);
  });
});
