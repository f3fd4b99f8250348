import { type Argument, buildModule, type Range } from "./interpret.js";
import { runnerUnderTest } from "./runners.js";

const runner = runnerUnderTest();

/**
 * Runs the kernel called `test` in `source` on the device under test. Buffers change in place. Gives what
 * the kernel printed.
 */
export async function runKernel(
  source: string,
  range: Range,
  args: Argument[],
  { options = "" } = {},
) {
  const module = buildModule(source, { options, hasFma: runner.hasFma });
  return runner.run(module, "test", range, args, "quick");
}
