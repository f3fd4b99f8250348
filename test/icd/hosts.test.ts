import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { Backend } from "../../src/devices/cpu/settings.js";
import { chooseBackend } from "../../src/devices/cpu-backend.js";
import {
  buildHost,
  canBuildHosts,
  inRepository,
  run,
  scratchFolder,
  skipWithoutHostTools,
  weftcl,
} from "./support.js";

const folder = scratchFolder();
const temporary = join(folder, "tmp");
const env = {
  OCL_ICD_VENDORS: join(folder, "vendors"),
  WEFTCL_CACHE_DIR: join(folder, "cache"),
  WEFTCL_THREADS: "2",
  TMPDIR: temporary,
};

const MESSAGES: Record<string, RegExp> = {
  "a crashing kernel": /^weftcl: a kernel crashed \(Segmentation fault\).*\n$/,
  "a stray kernel": /^weftcl: .*outside the device's memory.*\n$/,
  "a killed server": /^weftcl: the driver's server ended \(Killed\).*\n$/,
  "an illegal access on a GPU": /^weftcl: .*illegal/i,
};

const ONLY_ON: Record<string, Backend> = {
  "a crashing kernel": "native",
  "a native kernel": "native",
  "a stray kernel": "wasm",
  "shared lists on the CPU": "native",
  "shared atomics": "native",
  "a callback that frees": "native",
};
const backend = chooseBackend().name;

const NO_GPU = 77;

skipWithoutHostTools();

beforeAll(() => {
  if (!canBuildHosts) return;
  mkdirSync(temporary);
  expect(weftcl(["icd", "install", "--dir", env.OCL_ICD_VENDORS]).stderr).toBe("");
});

describe.each(["calls", "repeats", "faults", "sharing", "gpu"])("%s", (name) => {
  const source = `test/icd/hosts/${name}.c`;
  const rows = readFileSync(inRepository(source), "utf8").matchAll(/\{"([^"]+)", \w+\},/g);
  const scenarios = Array.from(rows, (row) => row[1]).filter(
    (scenario) => (ONLY_ON[scenario] ?? backend) === backend,
  );
  let host: string;

  beforeAll(() => {
    if (canBuildHosts) host = buildHost(source, folder);
  });

  test.for(scenarios)("%s", (scenario, { skip }) => {
    const { status, stderr } = run(host, [scenario], { env, cwd: folder });
    skip(status === NO_GPU, "there is no NVIDIA GPU");
    expect(stderr).toMatch(MESSAGES[scenario] ?? /^$/);
    expect(status).toBe(0);
    expect(readdirSync(temporary)).toEqual([]);
  });
});
