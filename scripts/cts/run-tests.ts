/**
 * Runs sub-tests of one CTS binary in as few processes as it can: all in one, and after a crash or
 * a hang the rest in another. The harness writes its own results only at a clean end, so they are
 * followed in its output instead.
 */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type { Status } from "./results.js";

export interface Run {
  binary: string;
  flags: string[];
  takesFlagsLast?: boolean;
  /** For one sub-test. */
  timeoutSeconds: number;
  logFile: string;
  report(test: string, status: Status, seconds: number): void;
}

const DEVICE_LINE = "Compute Device Name = ";

/**
 * Many tests allocate and free hundreds of megabytes for each case, and spend a third of their time
 * in page faults. This has glibc keep that memory, on huge pages.
 */
const GLIBC_TUNABLES = ["hugetlb=1", "mmap_max=0", `trim_threshold=${2 ** 32}`]
  .map((setting) => `glibc.malloc.${setting}`)
  .join(":");

export function listTests(binary: string): string[] {
  // `gles` knows the flag only with one dash.
  const lines = execFileSync(binary, ["-list"], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => /^\t\S+$/.test(line)).map((line) => line.trim());
}

function verdictIn(line: string, test: string): Status | undefined {
  if (line.endsWith(`${test} passed`)) return "pass";
  if (line.endsWith(`${test} FAILED`) || line.startsWith("clFinish failed: ")) return "fail";
  if (line.endsWith(`${test} test not supported`)) return "skip";
  if (line.startsWith(`${test} skipped (requires`)) return "skip";
  return undefined;
}

/** Follows one process. A verdict counts once the next sub-test starts or the process ends well. */
class Progress {
  readonly unstarted: Set<string>;
  private current?: { test: string; start: number; verdict?: Status };
  private isSuiteSkipped = false;

  constructor(
    private readonly run: Run,
    tests: string[],
  ) {
    this.unstarted = new Set(tests);
  }

  /** Tells whether the line starts a sub-test. */
  read(line: string): boolean {
    const name = line.slice(0, -"...".length);
    if (line.endsWith("...") && this.unstarted.delete(name)) {
      this.conclude(this.current?.verdict ?? "fail");
      this.current = { test: name, start: Date.now() };
      return true;
    }
    if (line === "Test skipped while initialization") this.isSuiteSkipped = true;
    if (this.current) {
      this.current.verdict = verdictIn(line, this.current.test) ?? this.current.verdict;
    }
    return false;
  }

  end(accident: "crash" | "hang" | undefined): void {
    if (this.current) {
      this.conclude(accident ?? this.current.verdict ?? "fail");
      return;
    }
    const status = accident ?? (this.isSuiteSkipped ? "skip" : "fail");
    for (const test of this.unstarted) this.run.report(test, status, 0);
    this.unstarted.clear();
  }

  private conclude(status: Status): void {
    if (!this.current) return;
    this.run.report(this.current.test, status, (Date.now() - this.current.start) / 1000);
  }
}

/** Gives the sub-tests that the process did not reach. */
async function runProcess(run: Run, tests: string[], names: string[]): Promise<string[]> {
  const args = run.takesFlagsLast ? [...names, ...run.flags] : [...run.flags, ...names];
  // Some suites look for their data beside the binary.
  const child = spawn(run.binary, args, {
    cwd: dirname(run.binary),
    env: { GLIBC_TUNABLES, ...process.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  const kill = (): boolean => child.kill("SIGKILL");
  const timer = setTimeout(kill, run.timeoutSeconds * 1000);
  process.once("exit", kill);
  child.stderr.on("data", (text) => appendFileSync(run.logFile, text));
  child.stdout.on("data", (text) => appendFileSync(run.logFile, text));

  const progress = new Progress(run, tests);
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith(DEVICE_LINE) && !line.includes("WeftCL")) {
      throw new Error(`the first platform is not WeftCL: ${line}`);
    }
    if (progress.read(line)) timer.refresh();
  }
  const [, signal] = await closed;
  clearTimeout(timer);
  process.off("exit", kill);
  if (child.killed) progress.end("hang");
  else progress.end(signal ? "crash" : undefined);
  return [...progress.unstarted];
}

export async function runTests(run: Run, tests: string[]): Promise<void> {
  // The one sub-test of `conversions` cannot be named: it takes names for conversions.
  const isWholeSuite = listTests(run.binary).length === 1;
  let remaining = tests;
  while (remaining.length > 0) {
    remaining = await runProcess(run, remaining, isWholeSuite ? [] : remaining);
  }
}
