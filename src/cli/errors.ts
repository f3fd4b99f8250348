/** How the command reports a failure: in a message, with exit status 1, and never a stack trace. */
import { getSystemErrorMap } from "node:util";

/** A mistake in the command line or in a file that it names. */
export class UsageError extends Error {}

export function reportFailure(error: unknown): void {
  const { log, message } = error as { log?: string; message?: string };
  // A build's log already has the form of a compiler's messages.
  console.error(log ? log.trimEnd() : `weftcl: ${message ?? error}`);
  process.exitCode = 1;
}

/** Also covers failures outside any command's own promise, and a reader that closes the pipe. */
export function reportStrayFailures(): void {
  process.on("uncaughtException", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") reportFailure(error);
    process.exit();
  });
}

/** Runs a file operation, and words its failure as "cannot read a.npy: permission denied". */
export function withFile<Result>(
  action: "read" | "write",
  path: string,
  work: () => Result,
): Result {
  try {
    return work();
  } catch (error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
    throw new UsageError(`cannot ${action} ${path}: ${cause}`);
  }
}
