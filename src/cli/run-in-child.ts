/** A kernel is native code and can take its process down, so `run` gives it a process of its own. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { UsageError } from "./errors.js";
import type { RunRequest } from "./run.js";

const MEMORY_FAULTS = ["SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGTRAP"];

export async function runInChild(request: RunRequest): Promise<void> {
  const child = fork(new URL("run-child.js", import.meta.url), [JSON.stringify(request)]);
  const [status, signal] = await once(child, "exit");
  if (signal === null) {
    process.exitCode = status;
  } else if (MEMORY_FAULTS.includes(signal)) {
    throw new UsageError(
      `the kernel crashed (${signal}), most likely by reading or writing outside a buffer; ` +
        "check --global against the sizes of the arguments",
    );
  } else {
    const hint = signal === "SIGKILL" ? ", perhaps for lack of memory" : "";
    throw new UsageError(`the run was ended by ${signal}${hint}`);
  }
}
