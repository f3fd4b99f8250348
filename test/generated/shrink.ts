/** Cuts a failing program down, statement by statement. */
import type { Statement } from "./scope.js";

/** Changes `program` in place. `stillFails` looks at the program as it is at that moment. */
export async function shrink(program: Statement[], stillFails: () => Promise<boolean>) {
  async function tryReplacing(list: Statement[], at: number, replacement: Statement[]) {
    const removed = list.splice(at, 1, ...replacement);
    if (await stillFails()) return true;
    list.splice(at, replacement.length, ...removed);
    return false;
  }

  // From the end, so that a variable's uses go before its declaration is tried.
  async function shrinkList(list: Statement[]): Promise<boolean> {
    let progress = false;
    for (let at = list.length - 1; at >= 0; at--) {
      const { parts, unwraps, essential } = list[at];
      if (essential) continue;
      const bodies = parts.filter((part) => typeof part !== "string");
      let replaced = false;
      for (const replacement of [[], ...(unwraps ? bodies : [])]) {
        replaced ||= await tryReplacing(list, at, replacement);
      }
      if (replaced) progress = true;
      else for (const body of bodies) progress = (await shrinkList(body)) || progress;
    }
    return progress;
  }

  while (await shrinkList(program));
}
