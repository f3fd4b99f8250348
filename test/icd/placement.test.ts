import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lackOfKoffi, skipFor } from "../support/needs.js";

skipFor(process.platform === "linux" ? lackOfKoffi() : "needs Linux");

function allowedCpus() {
  return readFileSync("/proc/thread-self/status", "utf8").match(/^Cpus_allowed:.*$/m)?.[0];
}

test("leaving a CPU keeps the thread's affinity", async () => {
  const { currentCpu, leaveCpu } = await import("../../src/icd/server/system.js");
  const before = allowedCpus();
  expect(before).toBeDefined();
  leaveCpu(currentCpu());
  expect(allowedCpus()).toBe(before);
});
