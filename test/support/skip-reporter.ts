/**
 * Lists why tests were skipped. With `WEFTCL_TEST_COMPLETE=1`, as `.ci/run` sets it, a skip fails the
 * run unless it is for want of a GPU or of NVIDIA's assembler.
 */
import type { Reporter, TestCase, TestModule, Vitest } from "vitest/node";

const GPU_REASON = /\b(GPU|ptxas)\b/i;

/** A test that is skipped as it is declared has no note, so its name must tell. */
function reasonFor(test: TestCase) {
  const { note } = test.result() as { note?: string };
  return (
    note ??
    (test.parent.type === "suite" && test.parent.options.mode === "skip"
      ? test.parent.fullName
      : test.fullName)
  );
}

export class SkipReporter implements Reporter {
  private isFiltered = false;

  onInit({ config }: Vitest) {
    this.isFiltered = config.testNamePattern !== undefined;
  }

  onTestRunEnd(modules: readonly TestModule[]) {
    if (this.isFiltered) return;
    const counts = new Map<string, number>();
    for (const test of modules.flatMap((module) => [...module.children.allTests("skipped")])) {
      const reason = reasonFor(test);
      counts.set(reason, (counts.get(reason) ?? 0) + 1);
    }
    const isComplete = process.env.WEFTCL_TEST_COMPLETE === "1";
    for (const [reason, count] of counts) {
      const isRefused = isComplete && !GPU_REASON.test(reason);
      console.log(`${isRefused ? "MAY NOT SKIP" : "skipped"} ${count}: ${reason}`);
      if (isRefused) process.exitCode = 1;
    }
  }
}
