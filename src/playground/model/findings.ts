/** What checked mode found, as problems that the editor can underline. */
import type { Finding, FindingSide } from "../../index.js";
import type { Problem } from "../check/analyze.js";

/** The whole line, without its indentation. */
function placeOf({ source }: FindingSide, lines: string[]): Problem["place"] {
  const text = source && lines[source.line - 1];
  if (!source || text === undefined) return undefined;
  const start = lines.slice(0, source.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
  return { from: start + text.length - text.trimStart().length, to: start + text.length };
}

function workItemOf({ workItem }: FindingSide): string {
  return `work-item (${workItem.global.join(", ")})`;
}

export function problemsOf(findings: Finding[], source: string): Problem[] {
  if (findings.length === 0) return [{ severity: "note", message: "the check found no fault" }];
  const lines = source.split("\n");
  return findings.flatMap((finding): Problem[] => {
    const { count, other } = finding;
    const repeats = count > 1 ? `, ${count} times` : "";
    const message = `${finding.message}, in ${workItemOf(finding)}${repeats}`;
    const problem: Problem = { severity: "error", message, place: placeOf(finding, lines) };
    if (!other) return [problem];
    const note = `the other side is this ${other.action} by ${workItemOf(other)}`;
    return [problem, { severity: "note", message: note, place: placeOf(other, lines) }];
  });
}
