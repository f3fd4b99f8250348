import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";
import { SkipReporter } from "./test/support/skip-reporter.js";

const inFolders = (...names: string[]): string[] => names.map((name) => `test/${name}/*.test.ts`);

/** These change nothing global. In one process they share loaded modules and V8's optimized code. */
const compilerTests = inFolders(
  ...["preprocess", "frontend", "ir", "passes", "spmd", "generated"],
  ...["builtins", "math", "printf", "ptx"],
);

const common = { pool: "forks", testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: Math.min(availableParallelism(), 8),
    reporters: ["default", new SkipReporter()],
    projects: [
      { test: { ...common, name: "compiler", include: compilerTests, isolate: false } },
      {
        test: {
          ...common,
          name: "product",
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, ...compilerTests],
        },
      },
    ],
  },
});
