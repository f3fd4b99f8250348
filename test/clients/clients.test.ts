/** Other people's programs, unchanged, on the installed driver. */
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  canBuildHosts,
  inRepository,
  run,
  scratchFolder,
  skipWithoutHostTools,
  weftcl,
} from "../icd/support.js";
import { binaryTests, hasPiglit, kernelTests, type PiglitTest, runPiglit } from "./piglit.js";

const folder = scratchFolder();
const env = {
  OCL_ICD_VENDORS: join(folder, "vendors"),
  WEFTCL_CACHE_DIR: join(folder, "cache"),
  WEFTCL_THREADS: "2",
};

/** Each test starts a driver, so of those that differ only in a type or an operation, a share runs. */
const share = (tests: PiglitTest[], step: number) =>
  tests.filter((_, index) => index % step === 0 || process.env.WEFTCL_TEST_PIGLIT === "all");
const isAtomic = ({ name }: PiglitTest) => name.startsWith("builtin/atomic/");

const executeTests = kernelTests("tests/cl/program/execute");
const piglitTests = [
  ...binaryTests("cl-api-"),
  ...executeTests.filter((each) => !isAtomic(each)),
  ...share(executeTests.filter(isAtomic), 7),
  ...share(kernelTests("generated_tests/cl"), 17),
];

/** What a test prints that is meant for another vendor, or needs a feature that we do not claim. */
const FAIR_SKIP = /does not match device_regex|This test should skip/;

/**
 * The tests that PoCL and Intel's runtime fail too (docs/clients.md says why), each with all the
 * complaints that it may make.
 */
const MISTAKEN_TESTS: Record<string, RegExp[]> = {
  "cl-api-create-program-with-binary": [/^clCreateKernel failed .*INVALID_PROGRAM_EXECUTABLE/],
  "cl-api-get-command-queue-info": [/Get size of CL_QUEUE_SIZE/],
  "cl-api-get-device-info": [/should contains 'OpenCL (C )?1.1'/, /^CL_DEVICE_QUEUE_\w*PROPERTIES/],
  "cl-api-get-extension-function-address-for-platform": [/if platform is not a valid platform/],
};

skipWithoutHostTools();

beforeAll(() => {
  if (canBuildHosts)
    expect(weftcl(["icd", "install", "--dir", env.OCL_ICD_VENDORS]).stderr).toBe("");
});

test("clinfo gets an answer to every query", ({ skip }) => {
  skip(run("clinfo", ["--version"]).status !== 0, "needs the package clinfo");
  const { status, stdout, stderr } = run("clinfo", [], { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/Device Version +OpenCL 3\.0 WeftCL/);
  expect(stdout).toMatch(/Preferred work group size multiple \(kernel\) +\d+/);
  // A query that fails is shown in angle brackets.
  expect(stdout).not.toMatch(/<.*>/);
});

test("a program on opencl.hpp runs", ({ skip }) => {
  skip(run("c++", ["--version"]).status !== 0, "needs the package g++");
  const program = join(folder, "sum");
  const built = run("c++", [inRepository("test/clients/sum.cpp"), "-o", program, "-lOpenCL"]);
  expect(built.status, built.stderr).toBe(0);
  expect(run(program, [], { env })).toEqual({ status: 0, stdout: `${4095 * 2048}\n`, stderr: "" });
});

describe("piglit", () => {
  test("has its API and execute tests", ({ skip }) => {
    skip(!hasPiglit, "needs the package piglit");
    expect(piglitTests.length).toBeGreaterThan(150);
  });

  test.concurrent.for(piglitTests)(
    "$name passes, or does not apply",
    async (piglitTest, { expect }) => {
      const { result, output } = await runPiglit(piglitTest, env);
      const mistakes = MISTAKEN_TESTS[piglitTest.name];
      if (result === "skip") {
        expect(output).toMatch(FAIR_SKIP);
      } else if (mistakes && result === "fail") {
        const complaints = output.match(/^(?!PIGLIT).*failed.*/gim) ?? [];
        expect(complaints.filter((line) => !mistakes.some((known) => known.test(line)))).toEqual(
          [],
        );
      } else {
        expect(result, output).toBe("pass");
      }
    },
  );
});
