/**
 * Skipping tests for what the machine lacks. A _lack_ is the reason as text, or `undefined` if
 * nothing is lacking. `.ci/run` fails on any skip whose reason is not about a GPU.
 */
import { spawnSync } from "node:child_process";
import { beforeEach, describe, test } from "vitest";
import { nativeObstacle } from "../../src/devices/cpu-backend.js";
import { koffi } from "../../src/devices/ffi.js";

export type Lack = string | undefined;

/** Unless `program --version` succeeds. */
export function lackOfProgram(program: string, debianPackage = program): Lack {
  const isPresent = spawnSync(program, ["--version"]).status === 0;
  return isPresent ? undefined : `needs the package ${debianPackage}`;
}

export function lackOfKoffi(): Lack {
  try {
    koffi();
    return undefined;
  } catch (error) {
    return `needs native calls: ${(error as Error).message}`;
  }
}

/** Unless the CPU device can have its native back end, with koffi and libLLVM. */
export function lackOfNative(): Lack {
  const obstacle = nativeObstacle();
  return obstacle && `needs the native back end: ${obstacle.reason}`;
}

/** Skips each test of the file or suite that calls it. Hooks such as `beforeAll` still run. */
export function skipFor(lack: Lack) {
  beforeEach(({ skip }) => skip(lack !== undefined, lack));
}

/** Like `describe`. With a lack, `body` is not called, and one skipped test stands for the suite. */
export function describeUnless(lack: Lack, name: string, body: () => void | Promise<void>) {
  if (lack === undefined) describe(name, body);
  else test(name, ({ skip }) => skip(lack));
}
