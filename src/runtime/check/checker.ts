/** A checked context's findings. Each is told once, and its repeats are counted. */
import type { Context } from "../context.js";
import { type Facts, type Finding, placeOf, renderFinding } from "./finding.js";

export class Checker {
  private readonly byKey = new Map<string, { finding: Finding; toldCount: number }>();
  private hasWarnedOfGpu = false;

  constructor(private readonly context: Context) {}

  get findings(): Finding[] {
    return [...this.byKey.values()].map(({ finding }) => finding);
  }

  /** Takes those of one launch. */
  record(launch: Facts[]): void {
    const added: string[] = [];
    for (const facts of launch) {
      const key = keyOf(facts);
      const known = this.byKey.get(key);
      if (known) {
        known.finding.count += facts.count;
        continue;
      }
      const finding: Finding = {
        ...facts,
        get report(): string {
          return renderFinding(this);
        },
      };
      this.byKey.set(key, { finding, toldCount: 0 });
      added.push(key);
    }
    for (const entry of added.flatMap((key) => this.byKey.get(key) ?? [])) {
      entry.toldCount = entry.finding.count;
      this.context.reportFinding(entry.finding.report);
    }
  }

  noteUncheckedLaunch(deviceName: string): void {
    if (this.hasWarnedOfGpu) return;
    this.hasWarnedOfGpu = true;
    this.log?.note(
      `kernels on ${deviceName} are not checked: only the CPU device has checked mode`,
    );
  }

  /** Tells the counts that later launches have raised. */
  close(): void {
    for (const { finding, toldCount } of this.byKey.values()) {
      if (finding.count === toldCount) continue;
      this.log?.note(`${placeOf(finding)}: ${finding.kind}, ${finding.count} times in all`);
    }
  }

  private get log(): CheckLog | undefined {
    return this.context.platform.environment.checkLog;
  }
}

/** Where the findings of all contexts are written. */
export interface CheckLog {
  finding(report: string): void;
  note(text: string): void;
}

function keyOf(facts: Facts): string {
  const { kernel, kind, action, source, memory, image, other } = facts;
  const name = (memory ?? image)?.name;
  return JSON.stringify([kernel, kind, action, source, name, other?.source]);
}
