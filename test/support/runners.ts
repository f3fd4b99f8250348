/**
 * Which back ends the execution tests use: both of the CPU's, or the one that `WEFTCL_TEST_DEVICE`
 * names (`native`, `wasm`, `aarch64` or `gpu`).
 */
import { chooseBackend, nativeObstacle } from "../../src/devices/cpu-backend.js";
import { aarch64Runner } from "./aarch64.js";
import { gpuRunner } from "./gpu.js";
import { nativeRunner } from "./native.js";
import type { KernelRunner } from "./runner.js";
import { wasmRunner } from "./wasm.js";

const openers: Record<string, () => KernelRunner | undefined> = {
  native: nativeRunner,
  wasm: wasmRunner,
  aarch64: () => aarch64Runner,
  gpu: gpuRunner,
};

const named = process.env.WEFTCL_TEST_DEVICE;
export const isNarrowed = named !== undefined;

export function openRunner(name: string): KernelRunner {
  const runner = openers[name]?.();
  if (!runner) throw new Error(`there is no device '${name}' to test`);
  return runner;
}

function backendNames() {
  if (named) return [named];
  return nativeObstacle() ? ["wasm"] : ["native", "wasm"];
}

/** For tests that Vitest's projects run once on each back end. */
export function runnerUnderTest(): KernelRunner {
  return openRunner(named ?? chooseBackend().name);
}

/** For tests whose reference costs more than a run, and so serves all back ends at once. */
export function runnersUnderTest(): KernelRunner[] {
  return backendNames().map(openRunner);
}

/** For each back end, a runner for each of its instruction sets. */
export function runnersByLevel(): KernelRunner[][] {
  const levels = ["sse4.2", "avx2", "avx512"] as const;
  return backendNames().map((name) =>
    name === "native" ? levels.map((level) => nativeRunner(level)) : [openRunner(name)],
  );
}
