import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";
import { findLlvmFiles, usualFolders } from "./src/devices/cpu/llvm/locate.js";
import { SkipReporter } from "./test/support/skip-reporter.js";

const inFolders = (...names: string[]): string[] => names.map((name) => `test/${name}/*.test.ts`);

/** These change nothing global. In one process they share loaded modules and V8's optimized code. */
const compilerTests = inFolders(
  ...["preprocess", "frontend", "ir", "passes", "spmd", "generated"],
  ...["builtins", "math", "printf", "ptx", "wasm", "spirv"],
);

/** These use whichever back end the CPU device has. The other execution tests run on both at once. */
const backendTests = [
  ...inFolders("api", "runtime", "lib", "check"),
  ...["devices/kernels", "icd/hosts", "icd/gl", "cli/run"].map((name) => `test/${name}.test.ts`),
];

const common = { pool: "forks", testTimeout: 120_000, hookTimeout: 120_000 };

const onWasm = { WEFTCL_BACKEND: "wasm", WEFTCL_TEST_TARGETS: "cpu" };
const builtinTests = inFolders("builtins");
const wasmProjects = [
  {
    test: { ...common, name: "wasm-builtins", include: builtinTests, env: onWasm, isolate: false },
  },
  { test: { ...common, name: "wasm-product", include: backendTests, env: onWasm } },
];

/** Otherwise the first two projects are already on WebAssembly, or on a device that was asked for. */
const isOnNative =
  !process.env.WEFTCL_TEST_DEVICE &&
  process.env.WEFTCL_BACKEND !== "wasm" &&
  findLlvmFiles(usualFolders()).length > 0;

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
      ...(isOnNative ? wasmProjects : []),
    ],
  },
});
