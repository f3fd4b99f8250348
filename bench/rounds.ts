/** Runs a workload on all contenders, in interleaved rounds, and cross-checks their outputs. */
import { difference, loadArrays, saveArray } from "./arrays.js";
import type { DeviceChoice, Job } from "./child.js";
import type { Contender } from "./contenders.js";
import { type Launcher, OURS, type Outcome } from "./launcher.js";
import type { Measurement, Method } from "./measure.js";
import {
  type Arrays,
  initialContents,
  outputNames,
  salted,
  type Tolerance,
  type Workload,
} from "./workload.js";

/** One contender on one workload. A failure in any round voids all of them. */
export interface Result {
  contender: Contender;
  rounds: Measurement[];
  failure?: string;
}

export interface Plan {
  rounds: number;
  method: Method;
  type: DeviceChoice["type"];
  /** Each process is followed by another, which gives the warm time. */
  warm: boolean;
}

/** Gives the folder from which child processes load the buffers' first contents. */
export function saveInputs(launcher: Launcher, workload: Workload): string {
  const folder = launcher.freshFolder("inputs");
  for (const [name, spec] of Object.entries(workload.buffers)) {
    saveArray(folder, name, initialContents(spec));
  }
  return folder;
}

export function runRounds(
  launcher: Launcher,
  contenders: Contender[],
  workload: Workload,
  { rounds, method, type, warm }: Plan,
): Result[] {
  const inputFolder = saveInputs(launcher, workload);
  const results: Result[] = contenders.map((contender) => ({ contender, rounds: [] }));
  for (let round = 0; round < rounds; round++) {
    const outputs = new Map<Result, Arrays>();
    // A different contender goes first in each round.
    for (let turn = 0; turn < results.length; turn++) {
      const result = results[(round + turn) % results.length];
      if (result.failure !== undefined) continue;
      const { platform } = result.contender;
      const folder = launcher.freshFolder("run");
      const job = {
        kind: "measure",
        platform,
        type,
        workload: salted(workload),
        inputFolder,
        method,
      } as const;
      const outcome = measureIn(launcher, job, result.contender, folder, warm);
      if (outcome.failure === undefined) {
        result.rounds.push(outcome.value);
        outputs.set(result, loadArrays(folder, workload, outputNames(workload)));
      } else {
        result.failure = outcome.failure;
      }
    }
    crossCheck(outputs, workload.tolerance);
  }
  return results;
}

function measureIn(
  launcher: Launcher,
  job: Job & { kind: "measure" },
  contender: Contender,
  folder: string,
  warm: boolean,
): Outcome<Measurement> {
  const first = launcher.run<Measurement>(job, contender, folder);
  if (!warm || first.failure !== undefined) return first;
  // The folder holds the caches. The outputs that are cross-checked are then the second's.
  const second = launcher.run<Measurement>({ ...job, method: "quick" }, contender, folder);
  if (second.failure !== undefined) return second;
  return { value: { ...first.value, warm: second.value.cold } };
}

/** Fails those that disagree with the reference: the peer that most agree with. */
export function crossCheck(outputs: Map<Result, Arrays>, tolerance: Tolerance): void {
  const peers = [...outputs].filter(([{ contender }]) => contender.name !== OURS);
  const verdicts = peers.map(([peer, expected]) =>
    [...outputs].flatMap(([result, actual]) => {
      const problem = result !== peer && difference(actual, expected, tolerance);
      return problem
        ? [{ result, failure: `disagrees with ${peer.contender.name}: ${problem}` }]
        : [];
    }),
  );
  const [fewest = []] = verdicts.sort((first, second) => first.length - second.length);
  for (const { result, failure } of fewest) result.failure = failure;
}
