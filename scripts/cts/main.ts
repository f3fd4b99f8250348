/** `npm run cts`: runs ready-built binaries of the Khronos OpenCL-CTS, and records the results. */
import { mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { REPOSITORY } from "../bundler.js";
import { isSettled, markdownTable, ResultsFile, type Status } from "./results.js";
import { listTests, type Run, runTests } from "./run-tests.js";
import { SUITES, type Suite } from "./suites.js";

interface Options {
  build?: string;
  only?: string[];
  tests?: RegExp;
  flags?: string;
  again?: boolean;
  timeout: number;
  results: string;
  logs: string;
}

const NOTES = `
WeftCL must be the first OpenCL platform. Sub-tests that are recorded as passed or skipped are left
out, so a run that was stopped goes on where it was. The exit status is 1 if a sub-test failed.
Several sets of flags with ";" between them make one run each, and a sub-test must pass them all.

Examples:
  npm run cts
  node dist/cli.js exec -- npm run cts -- --build ../OpenCL-CTS/build --only core half --again`;

function seconds(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("Expected 1 to 999999.");
  return Number(text);
}

function parseOptions(): Options {
  return new Command("npm run cts --")
    .description("Runs the OpenCL-CTS on WeftCL, and prints the table of recorded results.")
    .option("--build <FOLDER>", "where the CTS was built; without it nothing is run")
    .option("--only <NAME...>", "just these suites or groups")
    .option("--tests <REGEX>", "just the sub-tests that match", (text) => new RegExp(text))
    .option("--flags <TEXT>", "run with these flags instead of the suite's, and record that")
    .option("--again", "also run what has passed or was skipped")
    .option("--timeout <SECONDS>", "after this long, a sub-test counts as hung", seconds, 3600)
    .option("--results <FOLDER>", "the record", join(REPOSITORY, "conformance/cpu-native"))
    .option("--logs <FOLDER>", "where the suites' output is added", join(tmpdir(), "weftcl-cts"))
    .addHelpText("after", NOTES)
    .parse()
    .opts<Options>();
}

function suitesNamed(name: string): Suite[] {
  const suites = SUITES.filter((suite) => suite.name === name || suite.group === name);
  if (suites.length === 0) throw new Error(`there is no suite or group '${name}'`);
  return suites;
}

function findBinary(build: string, suite: Suite): string {
  const name = `test_${suite.name}`;
  const paths = readdirSync(build, { recursive: true, encoding: "utf8" });
  const path = paths.find((candidate) => basename(candidate) === name);
  if (!path) throw new Error(`there is no ${name} under ${build}`);
  return resolve(build, path);
}

/** `flags` may hold several sets, with `;` between them. A sub-test must pass with each. */
async function runWithEach(flags: string, run: Omit<Run, "flags">, tests: string[]): Promise<void> {
  const sets = flags.split(";").map((set) => set.split(" ").filter(Boolean));
  const secondsSoFar = new Map(tests.map((test) => [test, 0]));
  for (const set of sets) {
    const report: Run["report"] = (test, status, elapsed) => {
      const total = (secondsSoFar.get(test) as number) + elapsed;
      secondsSoFar.set(test, total);
      if (status === "pass" && set !== sets.at(-1)) return;
      secondsSoFar.delete(test);
      run.report(test, status, total);
    };
    await runTests({ ...run, flags: set, report }, [...secondsSoFar.keys()]);
  }
}

async function runSuite(file: ResultsFile, binary: string, options: Options): Promise<void> {
  const { suite } = file;
  const tests = listTests(binary).filter((test) => test.startsWith(suite.prefix ?? ""));
  file.list(tests);
  const { results } = file.read();
  const wanted = tests.filter(
    (test) => (options.tests?.test(test) ?? true) && (options.again || !isSettled(results[test])),
  );
  const flags = options.flags ?? suite.flags ?? "";
  const logFile = join(options.logs, `${suite.name}.log`);
  mkdirSync(options.logs, { recursive: true });
  console.error(`${suite.name}: ${wanted.length} of ${tests.length} to run, output in ${logFile}`);

  const report = (test: string, status: Status, elapsed: number): void => {
    file.record(test, status, flags);
    console.error(`  ${status.padEnd(5)} ${suite.name} ${test} (${elapsed.toFixed(1)} s)`);
    if (!isSettled(status)) process.exitCode = 1;
  };
  const { takesFlagsLast } = suite;
  const run = { binary, takesFlagsLast, timeoutSeconds: options.timeout, logFile, report };
  await runWithEach(flags, run, wanted);
}

async function main(options: Options): Promise<void> {
  const suites = options.only ? [...new Set(options.only.flatMap(suitesNamed))] : SUITES;
  const files = suites.map((suite) => new ResultsFile(options.results, suite));
  if (options.build) {
    for (const file of files) await runSuite(file, findBinary(options.build, file.suite), options);
  }
  console.log(markdownTable(files));
}

// Exiting, unlike dying of the signal, also ends the suite that is running.
process.once("SIGTERM", () => process.exit(1));
try {
  await main(parseOptions());
} catch (error) {
  console.error(`cts: ${(error as Error).message}`);
  process.exit(1);
}
