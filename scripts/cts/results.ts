/** The recorded results: one JSON file for each suite, in a folder for each device. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Suite } from "./suites.js";

export type Status = "pass" | "skip" | "fail" | "crash" | "hang" | "not run";

export interface SuiteResults {
  results: Record<string, Status>;
  /** For each sub-test that was run with other flags than the suite's. */
  otherFlags?: Record<string, string>;
}

export function isSettled(status: Status): boolean {
  return status === "pass" || status === "skip";
}

function sortedByName<T>(record: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export class ResultsFile {
  private readonly path: string;

  constructor(
    private readonly folder: string,
    readonly suite: Suite,
  ) {
    this.path = join(folder, `${suite.name}.json`);
  }

  read(): SuiteResults {
    return existsSync(this.path) ? JSON.parse(readFileSync(this.path, "utf8")) : { results: {} };
  }

  /** Makes the file list exactly these sub-tests, so that what was never run shows. */
  list(tests: string[]): void {
    const { results, otherFlags } = this.read();
    const listed = tests.map((test) => [test, results[test] ?? "not run"]);
    this.write({ results: Object.fromEntries(listed), otherFlags });
  }

  /** Reads the file anew, since another run may be at work on other sub-tests. */
  record(test: string, status: Status, flags: string): void {
    const { results, otherFlags = {} } = this.read();
    results[test] = status;
    if (flags === (this.suite.flags ?? "")) delete otherFlags[test];
    else otherFlags[test] = flags;
    this.write({ results, otherFlags });
  }

  private write({ results, otherFlags = {} }: SuiteResults): void {
    const content: SuiteResults = { results: sortedByName(results) };
    if (Object.keys(otherFlags).length > 0) content.otherFlags = sortedByName(otherFlags);
    mkdirSync(this.folder, { recursive: true });
    const draft = `${this.path}.${process.pid}`;
    writeFileSync(draft, `${JSON.stringify(content, null, 2)}\n`);
    renameSync(draft, this.path);
  }
}

function describeFlags(suite: Suite, { otherFlags = {} }: SuiteResults): string {
  const used = Object.values(otherFlags);
  const others = [...new Set(used)].map(
    (flags) => `\`${flags}\` for ${used.filter((other) => other === flags).length}`,
  );
  const prefix = suite.prefix && `only \`${suite.prefix}*\``;
  return [prefix, suite.flags && `\`${suite.flags}\``, ...others].filter(Boolean).join("; ");
}

function tableRow(file: ResultsFile): (string | number)[] {
  const content = file.read();
  const statuses = Object.values(content.results);
  const count = (...kinds: Status[]): number =>
    statuses.filter((status) => kinds.includes(status)).length;
  return [
    file.suite.group,
    file.suite.name,
    count("pass"),
    count("skip"),
    count("fail", "crash", "hang"),
    statuses.length > 0 ? count("not run") : "all",
    describeFlags(file.suite, content),
  ];
}

export function markdownTable(files: ResultsFile[]): string {
  const rows = [
    ["Group", "Suite", "Passed", "Skipped", "Failed", "Not run", "Flags"],
    ["---", "---", "--:", "--:", "--:", "--:", "---"],
    ...files.map(tableRow),
  ];
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
