/** What checked mode finds, as data and as text. */

/** One work-item at one place in the source. */
export interface FindingSide {
  action: "read" | "write" | "atomic" | "barrier" | "division";
  /** The size of an access to memory other than an image. */
  bytes?: number;
  /** Absent for SPIR-V without line information. */
  source?: { file: string; line: number; column: number; text?: string };
  /** Each has as many numbers as the range has dimensions. */
  workItem: { global: number[]; local: number[]; group: number[] };
}

export interface Finding extends FindingSide {
  kind:
    | "out-of-bounds"
    | "misaligned"
    | "read-only"
    | "data-race"
    | "unwritten"
    | "divergent-barrier"
    | "division-by-zero";
  kernel: string;
  /** What is wrong, in one line. */
  message: string;
  /** The argument or variable, its size, and the access's offset in it. All in bytes. */
  memory?: { name?: string; space: string; size: number; offset: number };
  image?: { name?: string; coordinates: number[] };
  /** The earlier access of a race. */
  other?: FindingSide;
  /** How often it has happened, over all launches. The rest describes the first time. */
  count: number;
  /** All of this for people, in several lines. */
  readonly report: string;
}

export type Facts = Omit<Finding, "report">;

export const actionNouns: Record<FindingSide["action"], string> = {
  read: "read",
  write: "write",
  atomic: "atomic operation",
  barrier: "barrier",
  division: "division",
};

export function placeOf({ source }: FindingSide): string {
  return source ? `${source.file}:${source.line}:${source.column}` : "<no line information>";
}

function sideLines(side: FindingSide, lead: string): string[] {
  const { global, local, group } = side.workItem;
  const ids = [global, local, group].map((id) => `(${id.join(", ")})`);
  const who = `  ${lead} work-item ${ids[0]}, which is ${ids[1]} of group ${ids[2]}`;
  return side.source?.text ? [who, `    ${side.source.line} | ${side.source.text}`] : [who];
}

export function renderFinding(finding: Facts): string {
  const { kernel, message, other, count } = finding;
  const lines = [`${placeOf(finding)}: ${message}`];
  lines.push(...sideLines(finding, `in kernel '${kernel}',`));
  if (other) {
    lines.push(
      ...sideLines(other, `against the ${actionNouns[other.action]} at ${placeOf(other)} by`),
    );
  }
  if (count > 1) lines.push(`  ${count} times`);
  return lines.join("\n");
}
