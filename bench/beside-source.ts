/** `npm run bench -- --spirv LEVEL`: each workload as Clang's SPIR-V, beside its source. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "./child.js";
import { type Launcher, OURS } from "./launcher.js";
import type { Pair, Pairing } from "./pairs.js";
import { fixed, table } from "./report.js";
import { type Plan, saveInputs } from "./rounds.js";
import { compileToSpirv } from "./spirv.js";
import { geometricMean, median } from "./statistics.js";
import type { Workload } from "./workload.js";

/** The pairs of all rounds. A failure in any round voids them. */
export interface Comparison extends Pairing {
  name: string;
  /** The median of the pairs' ratios: SPIR-V's share of the speed from source. */
  speed?: number;
  failure?: string;
}

export function compareWithSource(
  launcher: Launcher,
  workload: Workload,
  level: string,
  { rounds, method, type }: Plan,
): Comparison {
  const { name, source, options } = workload;
  const failed = (failure: string): Comparison => ({
    name,
    pairs: [],
    hasSameBits: false,
    failure,
  });
  const inputFolder = saveInputs(launcher, workload);
  const modulePath = join(inputFolder, "module.spv");
  try {
    const flags = [`-${level}`, ...(options.match(/\S+/g) ?? [])];
    writeFileSync(modulePath, compileToSpirv(source, flags));
  } catch (error) {
    return failed((error as Error).message.trimEnd());
  }

  const job: Job = {
    kind: "pair",
    platform: OURS,
    type,
    workload,
    inputFolder,
    method,
    modulePath,
  };
  const pairings: Pairing[] = [];
  for (let round = 0; round < rounds; round++) {
    const outcome = launcher.run<Pairing>(job, { environment: {} }, launcher.freshFolder("run"));
    if (outcome.failure !== undefined) return failed(outcome.failure);
    pairings.push(outcome.value);
  }
  const pairs = pairings.flatMap((pairing) => pairing.pairs);
  const hasSameBits = pairings.every((pairing) => pairing.hasSameBits);
  return { name, pairs, hasSameBits, speed: median(pairs.map(ratio)) };
}

function ratio({ source, spirv }: Pair): number {
  return source / spirv;
}

function cellsOf({ name, pairs, hasSameBits, speed }: Comparison): string[] {
  if (speed === undefined) return [name, "FAILED"];
  const time = (form: keyof Pair): string => fixed(median(pairs.map((p) => p[form])), 1000, 2);
  const sorted = pairs.map(ratio).sort((a, b) => a - b);
  const quarter = sorted.length >> 2;
  const quartiles = [sorted[quarter], sorted.at(-1 - quarter)].map((each) => fixed(each, 1, 2));
  return [
    name,
    time("source"),
    time("spirv"),
    fixed(speed, 1, 2),
    quartiles.join(" to "),
    String(pairs.length),
    hasSameBits ? "same bits" : "within tolerance",
  ];
}

export function comparisonsAsText(comparisons: Comparison[]): string {
  const heading = ["ms", "source", "SPIR-V", "speed", "quartiles", "pairs", "results"];
  const speeds = comparisons.flatMap(({ speed }) => speed ?? []);
  const failures = comparisons.flatMap(({ name, failure }) =>
    failure === undefined ? [] : `FAILED ${name}: ${failure}`,
  );
  const mean = fixed(speeds.length > 0 ? geometricMean(speeds) : undefined, 1, 2);
  const caveat = failures.length > 0 ? " INCOMPLETE" : "";
  return [
    table([heading, ...comparisons.map(cellsOf)]),
    `Geometric mean of SPIR-V's share of the speed from source: ${mean}${caveat}`,
    ...failures,
  ].join("\n");
}
