/** Included files under Node. */
import { readFileSync, statSync } from "node:fs";

/** The preprocessor tries one folder after another, and reports a file that none of them gives. */
export function readInclude(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
