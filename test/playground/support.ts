import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect } from "vitest";
import { createContext } from "../../src/index.js";
import { analyze } from "../../src/playground/check/analyze.js";
import type { Settings } from "../../src/playground/model/draft.js";
import { planRun } from "../../src/playground/model/plan.js";
import { execute, type Frame } from "../../src/playground/run/execute.js";
import { cli } from "../cli/support.js";

/** Runs `weftcl playground` on a free port. */
export async function startPlayground() {
  const child = spawn(process.execPath, [cli, "playground", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  const url = /http:\S+/.exec(`${line}`)?.[0] as string;
  return { url, stop: () => child.kill() };
}

export function firstKernel(source: string, options = "") {
  const { problems, kernels = [] } = analyze({ source, options });
  expect(problems).toEqual([]);
  return kernels[0];
}

/** Runs a source as the page would, on this machine's CPU device. */
export async function runDraft(
  source: string,
  settings: Settings = {},
  pictures: Record<string, Uint8ClampedArray> = {},
) {
  const { plan, errors } = planRun(firstKernel(source), settings);
  if (!plan) throw errors[0];
  using context = await createContext({ profiling: true });
  let last: Frame | undefined;
  const job = { source, options: "", plan, pictures: new Map(Object.entries(pictures)) };
  await execute(context, job, (frame) => {
    last = frame;
  });
  return (name: string, type: new (buffer: ArrayBuffer) => ArrayLike<number> = Float32Array) =>
    Array.from(new type(last?.contents.get(name)?.slice().buffer as ArrayBuffer));
}
