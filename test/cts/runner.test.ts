/** The runner of the Khronos test suite, on a script that talks as the suite's harness does. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { markdownTable, ResultsFile, type Status } from "../../scripts/cts/results.js";
import { runTests } from "../../scripts/cts/run-tests.js";

const folder = mkdtempSync(join(tmpdir(), "weftcl-cts-"));
afterAll(() => rmSync(folder, { recursive: true }));

const binary = join(folder, "test_harness");
const harness = `#!/bin/sh
for name in "$@"; do
  case $name in
    --list) printf '\\tfirst\\n\\tsecond\\n'; exit ;;
    --broken) exit 1 ;;
  esac
  echo "$name..."
  case $name in
    wrong) echo "$name FAILED" ;;
    absent) echo "$name test not supported" ;;
    newer) echo "$name skipped (requires at least OpenCL version 3.1)" ;;
    unfinished) echo "$name passed"; echo "clFinish failed: CL_OUT_OF_RESOURCES" ;;
    exits) exit 0 ;;
    dies) echo "$name passed"; kill -KILL $$ ;;
    stuck) exec sleep 600 ;;
    *) echo "$name passed" ;;
  esac
done
`;
writeFileSync(binary, harness, { mode: 0o755 });

async function outcomes(tests: string[], flags: string[] = [], timeoutSeconds = 600) {
  const seen: Record<string, Status> = {};
  const report = (name: string, status: Status) => {
    seen[name] = status;
  };
  await runTests({ binary, flags, timeoutSeconds, logFile: join(folder, "log"), report }, tests);
  return seen;
}

test("each sub-test gets its own verdict, also after one has ended the process", async () => {
  const expected = {
    first: "pass",
    wrong: "fail",
    absent: "skip",
    dies: "crash",
    newer: "skip",
    unfinished: "fail",
    exits: "fail",
    last: "pass",
  };
  expect(await outcomes(Object.keys(expected))).toEqual(expected);
});

test("a sub-test that does not end is a hang", async () => {
  expect(await outcomes(["stuck"], [], 0.2)).toEqual({ stuck: "hang" });
});

test("a suite that cannot start fails throughout", async () => {
  expect(await outcomes(["first", "last"], ["--broken"])).toEqual({ first: "fail", last: "fail" });
});

test("the table shows what was not run, and other flags", () => {
  const file = new ResultsFile(folder, { group: "numeric", name: "half", flags: "-w" });
  file.list(["a", "b", "c", "d"]);
  file.record("a", "pass", "-w");
  file.record("b", "skip", "-w -1");
  file.record("c", "crash", "-w");
  expect(markdownTable([file]).split("\n")[2]).toBe(
    "| numeric | half | 1 | 1 | 1 | 1 | `-w`; `-w -1` for 1 |",
  );
});
