/** The benchmark's figures, as tables and as JSON. A figure is the median over the rounds. */
import type { Contender } from "./contenders.js";
import { OURS } from "./launcher.js";
import type { Result } from "./rounds.js";
import { geometricMean, median } from "./statistics.js";
import type { Workload } from "./workload.js";

export interface Row {
  workload: Workload;
  results: Result[];
}

type Time = "steady" | "cold" | "warm";
type Metric = Time | "extraBytes";

const MIB = 2 ** 20;

function valuesOf({ rounds }: Result, metric: Metric): number[] {
  return rounds.flatMap((round) => round[metric] ?? []);
}

function figure(result: Result, metric: Metric): number | undefined {
  const values = valuesOf(result, metric);
  return result.failure === undefined && values.length > 0 ? median(values) : undefined;
}

/** The fastest peer's time over ours. `results` has ours first. */
function speedUp([ours, ...peers]: Result[], metric: Time): number | undefined {
  const own = figure(ours, metric);
  const times = peers.flatMap((peer) => figure(peer, metric) ?? []);
  return own === undefined || times.length === 0 ? undefined : Math.min(...times) / own;
}

function meanSpeedUp(rows: Row[], metric: Time): { mean?: number; complete: boolean } {
  const ratios = rows.flatMap(({ results }) => speedUp(results, metric) ?? []);
  const mean = ratios.length > 0 ? geometricMean(ratios) : undefined;
  return { mean, complete: ratios.length === rows.length };
}

function splitByThreads(rows: Row[]): { threads?: number; rows: Row[] }[] {
  const counts = new Set(rows[0].results.map(({ contender }) => contender.threads));
  return [...counts].map((threads) => ({
    threads,
    rows: rows.map(({ workload, results }) => ({
      workload,
      results: results.filter(({ contender }) => contender.threads === threads),
    })),
  }));
}

export function reportAsJson(rows: Row[]): object[] {
  return splitByThreads(rows).map((group) => ({
    threads: group.threads,
    devices: byName(group.rows[0].results, ({ contender }) => contender.device),
    speedUp: { steady: meanSpeedUp(group.rows, "steady"), cold: meanSpeedUp(group.rows, "cold") },
    workloads: group.rows.map(({ workload, results }) => ({
      name: workload.name,
      speedUp: { steady: speedUp(results, "steady"), cold: speedUp(results, "cold") },
      platforms: byName(results, (result) => ({
        steady: figure(result, "steady"),
        cold: figure(result, "cold"),
        warm: figure(result, "warm"),
        extraBytes: figure(result, "extraBytes"),
        rounds: result.rounds,
        failure: result.failure,
      })),
    })),
  }));
}

function byName(results: Result[], describe: (result: Result) => object): object {
  return Object.fromEntries(results.map((result) => [result.contender.name, describe(result)]));
}

export function reportAsText(rows: Row[]): string {
  const groups = splitByThreads(rows);
  const sections = groups.flatMap((group) => [
    group.rows[0].results.map(({ contender }) => describeContender(contender)).join("\n"),
    memoryTable(group.rows),
    timeTable(group.rows, "cold"),
    ...warmTable(group.rows),
    timeTable(group.rows, "steady"),
  ]);
  const scaling = groups.slice(1).map((group) => scalingTable(groups[0].rows, group.rows));
  return [...sections, ...scaling, ...failures(rows)].join("\n\n");
}

function describeContender({ name, device }: Contender): string {
  return `${name}: ${device.name}, driver ${device.driverVersion}, compute units: ${device.computeUnits}`;
}

function namesIn(rows: Row[]): string[] {
  return rows[0].results.map(({ contender }) => contender.name);
}

function memoryTable(rows: Row[]): string {
  const lines = rows.map(({ workload, results }) => [
    workload.name,
    ...results.map((result) => fixed(figure(result, "extraBytes"), 1 / MIB, 0)),
  ]);
  return table([["MiB beyond buffers", ...namesIn(rows)], ...lines]);
}

function timeTable(rows: Row[], metric: Time): string {
  const hasPeers = rows[0].results.length > 1;
  const hasRates = metric === "steady";
  const heading = [`${metric}, ms`, ...namesIn(rows)];
  if (hasPeers) heading.push("speed-up");
  if (hasRates) heading.push("GFLOP/s", "GB/s");

  const lines = rows.map(({ workload, results }) => {
    const cells = [workload.name, ...results.map((result) => timeCell(result, metric))];
    if (hasPeers) cells.push(fixed(speedUp(results, metric), 1, 2));
    if (hasRates) cells.push(rate(workload.flops, results[0]), rate(workload.bytes, results[0]));
    return cells;
  });
  const text = table([heading, ...lines]);
  if (!hasPeers) return `${text}\n(No peer ran: no ratios, and outputs were not cross-checked.)`;
  const { mean, complete } = meanSpeedUp(rows, metric);
  const headline = `Geometric mean of ${OURS}'s ${metric} speed-up over the fastest peer`;
  return `${text}\n${headline}: ${fixed(mean, 1, 2)}${complete ? "" : " INCOMPLETE"}`;
}

/** There is none unless it was measured. */
function warmTable(rows: Row[]): string[] {
  const shares = rows.flatMap(({ results: [ours] }) => {
    const [warm, cold] = [figure(ours, "warm"), figure(ours, "cold")];
    return warm === undefined || cold === undefined ? [] : [{ warm, cold }];
  });
  if (shares.length === 0) return [];
  // A sum, since a time from which the steady one is taken can be zero or less.
  const total = (time: "warm" | "cold"): number => shares.reduce((sum, row) => sum + row[time], 0);
  const share = fixed(total("warm") / total("cold"), 1, 2);
  return [`${timeTable(rows, "warm")}\n${OURS}'s warm times over its cold ones, in all: ${share}`];
}

/** After `~` comes the range of the rounds, as a share of their median. */
function timeCell(result: Result, metric: Time): string {
  const time = figure(result, metric);
  if (time === undefined) return "FAILED";
  const times = valuesOf(result, metric);
  const range = (Math.max(...times) - Math.min(...times)) / Math.abs(time);
  const spread = times.length > 1 ? ` ~${(100 * range).toFixed(0)}%`.padEnd(6) : "";
  return fixed(time, 1000, metric === "steady" ? 2 : 0) + spread;
}

function rate(count: number | undefined, result: Result): string {
  const time = figure(result, "steady");
  return fixed(count && time && count / time, 1e-9, 1);
}

function scalingTable(base: Row[], wider: Row[]): string {
  const threadsOf = (rows: Row[]): number | undefined => rows[0].results[0].contender.threads;
  const lines = base.map(({ workload, results }, row) => [
    workload.name,
    ...results.map((result, column) => {
      const before = figure(result, "steady");
      const after = figure(wider[row].results[column], "steady");
      return fixed(before && after && before / after, 1, 2);
    }),
  ]);
  return table([
    [`${threadsOf(wider)} threads over ${threadsOf(base)}`, ...namesIn(base)],
    ...lines,
  ]);
}

function failures(rows: Row[]): string[] {
  return rows.flatMap(({ workload, results }) =>
    results
      .filter(({ failure }) => failure !== undefined)
      .map(({ contender, failure }) => `FAILED ${workload.name} on ${contender.name}: ${failure}`),
  );
}

export function fixed(value: number | undefined, scale: number, digits: number): string {
  return value === undefined ? "-" : (value * scale).toFixed(digits);
}

export function table(lines: string[][]): string {
  const widths = lines[0].map((_, column) =>
    Math.max(...lines.map((line) => line[column]?.length ?? 0)),
  );
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return lines.map((line) => line.map(pad).join("  ")).join("\n");
}
