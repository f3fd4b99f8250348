import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { loadIlReader } from "../../src/runtime/program/il-reader.js";
import { compileToSpirv, fixture, lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";
import { asText, Bench, bytesOf, cl, expectCode } from "./support.js";

await loadIlReader();

const bench = new Bench();
const { driver, context, device } = bench;
const scale = fixture("scale.spv");

afterEach(() => vi.unstubAllEnvs());

function run(program, name, input, local = null) {
  const kernel = driver.createKernel(program, name);
  const buffer = bench.buffer(Int32Array.from(input));
  bench.setArgs(kernel, buffer);
  bench.wait(bench.launch(kernel, [input.length], { local }));
  driver.releaseKernel(kernel);
  return bench.read(buffer, Int32Array);
}

function fromBinary(binary) {
  const program = driver.createProgramWithBinary(context, [device], [binary], null);
  driver.buildProgram(program, [], null);
  return program;
}

test("each build takes the specialization constants as they then are", () => {
  const program = driver.createProgramWithIL(context, scale);
  expect(driver.getProgramInfo(program, cl.CL_PROGRAM_IL)).toEqual(new Uint8Array(scale));
  driver.buildProgram(program, [], null);
  driver.setProgramSpecializationConstant(program, 1, 4, bytesOf(Int32Array.of(9)));
  expect(run(program, "scale", [1, 2, 3], [2])).toEqual([2, 4, 6]);
  driver.buildProgram(program, [], null);
  expect(run(program, "scale", [1, 2, 3], [2])).toEqual([10, 20, 30]);
});

test("wrong modules and constants get their errors", () => {
  const set = (program, id, size) => () =>
    driver.setProgramSpecializationConstant(program, id, size, new Uint8Array(size));
  const program = driver.createProgramWithIL(context, scale);
  expectCode(cl.CL_INVALID_SPEC_ID, set(program, 4, 4));
  expectCode(cl.CL_INVALID_VALUE, set(program, 2, 4), /1 bytes/);
  expectCode(cl.CL_INVALID_PROGRAM, set(bench.program("int f(void);"), 1, 4));
  expectCode(cl.CL_INVALID_VALUE, () => driver.createProgramWithIL(context, null));
  expectCode(
    cl.CL_INVALID_VALUE,
    () => driver.createProgramWithIL(context, scale.subarray(0, 46)),
    /OpMemoryModel|whole words/,
  );

  const shader = Buffer.from(scale);
  shader.writeUInt32LE(1, 24);
  const refused = driver.createProgramWithIL(context, shader);
  expectCode(cl.CL_BUILD_PROGRAM_FAILURE, () => driver.buildProgram(refused, [], null));
  expect(asText(driver.getProgramBuildInfo(refused, device, cl.CL_PROGRAM_BUILD_LOG))).toContain(
    "capability Shader",
  );
});

// Users keep binaries on disk. Never write this file again: a new format gets a new one.
test("a binary of format 2 loads and runs", () => {
  const released = readFileSync(new URL("fixtures/format-2.bin", import.meta.url));
  expect(run(fromBinary(released), "scale", [1, 2])).toEqual([5, 10]);
});

test("without Clang, C++ is not claimed, and the log says what to install", () => {
  vi.stubEnv("PATH", "");
  const bare = new Bench();
  expect(asText(bare.driver.getDeviceInfo(bare.device, cl.CL_DEVICE_EXTENSIONS))).not.toContain(
    "cxx",
  );
  const build = () =>
    bare.driver.buildProgram(bare.program("kernel void k() {}"), [], "-cl-std=CLC++");
  expectCode(cl.CL_BUILD_PROGRAM_FAILURE, build, /apt install clang-15 llvm-spirv-15/);
});

describeUnless(lackOfClang(), "linking", () => {
  const common = "typedef struct { int a; int2 b; } S;\n";

  test("joins SPIR-V, OpenCL C and C++, and their binary loads", () => {
    const spirv = compileToSpirv(
      `${common} extern constant int base; S make(int2 b); int sum(S s);
       kernel void k(global int *data) { S s = make((int2)(data[0], base)); data[0] = sum(s); data[1] = s.a; }`,
      ["-O2"],
    );
    const il = driver.createProgramWithIL(context, spirv);
    const c = bench.program(
      `${common} constant int base = 20; int sum(S s) { return s.a++ + s.b.x + s.b.y; }`,
    );
    const cxx = bench.program('#include "sub/s.h"\nextern "C" S make(int2 b) { return {300, b}; }');
    for (const program of [il, c]) driver.compileProgram(program, [], null, [], []);
    driver.compileProgram(cxx, [], "-cl-std=CLC++", [bench.program(common)], ["sub/s.h"]);
    const linked = driver.linkProgram(context, [], null, [il, c, cxx]);
    expect(run(linked, "k", [1, 0])).toEqual([321, 300]);
    const binary = driver.getProgramInfo(linked, cl.CL_PROGRAM_BINARIES);
    expect(run(fromBinary(binary), "k", [2, 0])).toEqual([322, 300]);
  });

  test("keeps one copy of a template, and runs each unit's constructors", () => {
    const shared = "template <int N> struct Box { int value; Box(int v) : value(v * N) {} };\n";
    const units = [
      `${shared} global Box<2> a(1); int first() { return a.value; }`,
      `${shared} global Box<2> b(5); int first(); kernel void k(global int *data) { *data = first() + b.value; }`,
    ].map((source) => bench.program(source));
    for (const unit of units) driver.compileProgram(unit, [], "-cl-std=CLC++2021", [], []);
    const linked = driver.linkProgram(context, [], null, units);
    expect(asText(driver.getProgramInfo(linked, cl.CL_PROGRAM_KERNEL_NAMES))).toBe("k");
    expect(run(linked, "k", [0])).toEqual([12]);
  });

  test("an embedded header of C++ cannot be written outside its folder", () => {
    const compile = () =>
      driver.compileProgram(
        bench.program("int a;"),
        [],
        "-cl-std=CLC++",
        [bench.program("int b;")],
        ["../b.h"],
      );
    expectCode(cl.CL_COMPILE_PROGRAM_FAILURE, compile, /unlike '\.\.\/b\.h'/);
  });
});
