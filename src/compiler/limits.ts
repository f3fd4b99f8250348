/** How large a kernel may be. Each limit is far above real use, and is checked before the work. */

/** A kernel is past one of the limits. The message names the kernel and the limit. */
export class CompileLimitError extends Error {
  override readonly name = "CompileLimitError";
}

/** IR instructions in one kernel, once every call is inlined. */
export const MAX_INLINED_INSTRUCTIONS = 2_000_000;

/** Loops within loops, once every call is inlined. Work on loops grows with their depth. */
export const MAX_LOOP_DEPTH = 500;

export function checkLoopDepth(functionName: string, depth: number): void {
  if (depth <= MAX_LOOP_DEPTH) return;
  throw new CompileLimitError(
    `'${functionName}' has loops nested more than ${MAX_LOOP_DEPTH} deep`,
  );
}
