/** `npm run bench`: WeftCL beside other OpenCL drivers, on ordinary GPU-style kernels. */
import { accessSync, constants, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { compareWithSource, comparisonsAsText } from "./beside-source.js";
import { findContenders, type Selection } from "./contenders.js";
import { Launcher } from "./launcher.js";
import { type Row, reportAsJson, reportAsText } from "./report.js";
import { type Plan, runRounds } from "./rounds.js";
import { loadWorkload, type Workload, workloadNames } from "./workload.js";

interface Options extends Selection {
  workloads: string;
  only?: string[];
  rounds?: number;
  timeout: number;
  quick?: boolean;
  warm?: boolean;
  spirv?: string;
  json?: string;
}

interface Report {
  text: string;
  json: object;
  outcomes: { failure?: string }[];
}

const METHOD = `
Every workload, round and platform gets a fresh process with empty caches, and platforms take turns.
  steady    one repetition, from its first enqueue to its end: the median of at least 5 after warm-up
  cold      from source text to the end of the first repetition, less the steady time
  warm      the same with the caches that an earlier process has filled (--warm)
  speed-up  the fastest peer's time over WeftCL's
Outputs must be finite, repeatable, and agree with the peers'. The exit status is 1 if anything
failed or a peer is missing. Measure on an idle machine.

With --spirv, each process builds the source and the module, and runs their full-effort code in
turns on the same buffers. A workload's speed is the median of the ratios in all such pairs.

Examples:
  npm run bench -- --quick --only nbody,reduce
  npm run bench -- --peer pocl=/opt/pocl/etc/OpenCL/vendors --json figures.json
  npm run bench -- --workloads bench/further
  npm run bench -- --only nbody --threads 1,2
  npm run bench -- --spirv O2`;

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a positive integer.");
  return Number(text);
}

function addPair(text: string, pairs: Record<string, string> = {}): Record<string, string> {
  const [, name, path] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || name in pairs) throw new InvalidArgumentError("Expected a new NAME, then =PATH.");
  return { ...pairs, [name]: path };
}

function parseOptions(): Options {
  const workloads = fileURLToPath(new URL("workloads", import.meta.url));
  return new Command("npm run bench --")
    .description("Measures WeftCL beside every installed OpenCL driver and the peers named here.")
    .option("--peer <NAME=FOLDER>", "a driver, by the folder with its .icd file", addPair)
    .option("--preload <NAME=LIBRARY>", "a library that this peer needs in LD_PRELOAD", addPair)
    .option("--no-installed", "leave out the machine's installed drivers")
    .addOption(
      new Option("--device <TYPE>", "the type of device, which also sets the problem sizes")
        .choices(["cpu", "gpu"])
        .default("cpu"),
    )
    .option("--only <A,B>", "run just these workloads", (text) => text.split(","))
    .option("--workloads <FOLDER>", "where the workloads are", workloads)
    .option("--rounds <N>", "processes for each workload and platform (default: 3)", count)
    .option(
      "--threads <N,M>",
      "hold every platform to each count, and give the scaling",
      (text) => [...new Set(text.split(",").map(count))],
    )
    .addOption(
      new Option("--spirv <LEVEL>", "compare Clang's SPIR-V with the source, on WeftCL alone")
        .choices(["O0", "O1", "O2", "O3"])
        .conflicts(["peer", "preload", "threads", "warm"]),
    )
    .option("--timeout <SECONDS>", "the limit for one process", count, 120)
    .option("--quick", "for tuning: no installed drivers, one round, the best of a few repetitions")
    .option("--warm", "also time a second process, which has the caches that the first one left")
    .option("--json <FILE>", "also write every figure and sample, in seconds and bytes")
    .addHelpText("after", METHOD)
    .parse()
    .opts<Options>();
}

function selectWorkloads({ workloads, only, device }: Options): Workload[] {
  const known = workloadNames(workloads);
  if (known.length === 0) throw new Error(`${workloads} has no workloads`);
  const unknown = only?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Error(`there is no workload '${unknown}'; there are ${known.join(", ")}`);
  }
  return (only ?? known).map((name) => loadWorkload(workloads, name, device));
}

function withProgress<Result>(
  workloads: Workload[],
  run: (workload: Workload) => Result,
): Result[] {
  return workloads.map((workload, index) => {
    console.error(`[${index + 1}/${workloads.length}] ${workload.name}`);
    return run(workload);
  });
}

function besidePeers(
  launcher: Launcher,
  workloads: Workload[],
  plan: Plan,
  selection: Selection,
): Report {
  const contenders = findContenders(launcher, selection);
  const rows = withProgress(
    workloads,
    (workload): Row => ({ workload, results: runRounds(launcher, contenders, workload, plan) }),
  );
  const outcomes = rows.flatMap(({ results }) => results);
  return { text: reportAsText(rows), json: reportAsJson(rows), outcomes };
}

function besideSource(
  launcher: Launcher,
  workloads: Workload[],
  plan: Plan,
  level: string,
): Report {
  const outcomes = withProgress(workloads, (workload) =>
    compareWithSource(launcher, workload, level, plan),
  );
  return { text: comparisonsAsText(outcomes), json: outcomes, outcomes };
}

async function main(options: Options): Promise<boolean> {
  const workloads = selectWorkloads(options);
  if (options.json) accessSync(dirname(options.json), constants.W_OK);
  const { quick } = options;
  const plan: Plan = {
    rounds: options.rounds ?? (quick ? 1 : 3),
    method: quick ? "quick" : "full",
    type: options.device,
    warm: options.warm ?? false,
  };

  using launcher = await Launcher.create(options.timeout);
  const report = options.spirv
    ? besideSource(launcher, workloads, plan, options.spirv)
    : besidePeers(launcher, workloads, plan, {
        ...options,
        installed: options.installed && !quick,
      });
  console.log(report.text);
  if (options.json) writeFileSync(options.json, `${JSON.stringify(report.json, null, 1)}\n`);
  return report.outcomes.every(({ failure }) => failure === undefined);
}

// Ctrl-C also ends the child, which ends the run in a way that removes its files.
process.on("SIGINT", () => {});

try {
  process.exitCode = (await main(parseOptions())) ? 0 : 1;
} catch (error) {
  console.error(`error: ${(error as Error).message}`);
  process.exitCode = 1;
}
