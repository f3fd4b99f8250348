/** Checked mode for a whole process, as `WEFTCL_CHECK` asks for it. */
import { appendFileSync, writeSync } from "node:fs";
import type { CheckLog } from "../../runtime/check/checker.js";
import { loadCheckedMode } from "../../runtime/checked-mode.js";

export function isCheckingProcess(): boolean {
  const { WEFTCL_CHECK: value = "" } = process.env;
  return value !== "" && value !== "0";
}

/** To be awaited before the driver makes a context. */
export async function prepareProcessChecks(): Promise<void> {
  if (isCheckingProcess()) await loadCheckedMode();
}

/** At once, since the driver's server may end with its host at any time. */
function note(text: string): void {
  try {
    writeSync(2, `weftcl: ${text}\n`);
  } catch {
    // The program has closed its standard error, and still wants its results.
  }
}

function finding(report: string): void {
  note(report);
  const path = process.env.WEFTCL_CHECK_LOG;
  try {
    if (path) appendFileSync(path, `${report}\n`);
  } catch (error) {
    note(`WEFTCL_CHECK_LOG cannot be written: ${(error as Error).message}`);
  }
}

export function openCheckLog(): CheckLog | undefined {
  return isCheckingProcess() ? { finding, note } : undefined;
}
