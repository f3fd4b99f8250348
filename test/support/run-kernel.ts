import { type Argument, interpret, type Range, type Settings } from "./interpret.js";

/**
 * Where the tests of the builtins run their kernels: the one called `test` in `source`. Buffers
 * change in place. Gives what the kernel printed.
 */
export async function runKernel(
  source: string,
  range: Range,
  args: Argument[],
  settings?: Settings,
) {
  return interpret(source, "test", range, args, settings);
}
