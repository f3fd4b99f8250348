/** What the system says of its processor. None of it needs libLLVM, which may still be loading. */
import { closeSync, openSync, readSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { posix } from "node:path";
import { DeviceError } from "../device.js";
import { processFunction } from "./native.js";
import { type CpuLevel, cpuLevels } from "./targets.js";

export interface Processor {
  name: string;
  megahertz: number;
  cacheBytes: number;
  /** Those that it can run, best first. */
  levels: CpuLevel[];
}

/** Gives the start of a file, or "" if it cannot be read. */
export type ReadSystemFile = (path: string) => string;

const DEFAULT_CACHE_BYTES = 2 ** 20;

const x86Requirements: [CpuLevel, { linuxFlags: string; darwinKeys: string }][] = [
  [
    "avx512",
    {
      linuxFlags: "avx512f avx512bw avx512cd avx512dq avx512vl",
      darwinKeys: "avx512f avx512bw avx512cd avx512dq avx512vl",
    },
  ],
  ["avx2", { linuxFlags: "avx2 fma f16c bmi1 bmi2 movbe abm", darwinKeys: "avx2_0 fma f16c bmi2" }],
  ["sse4.2", { linuxFlags: "sse4_2 popcnt", darwinKeys: "sse4_2" }],
];

/** Only the start: the rest of /proc/cpuinfo repeats it, and is slow to make on large machines. */
function readSystemFile(path: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const buffer = Buffer.allocUnsafe(4096);
    return buffer.toString("latin1", 0, readSync(descriptor, buffer));
  } catch {
    return "";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function levelsWith(
  names: "linuxFlags" | "darwinKeys",
  has: (name: string) => boolean,
): CpuLevel[] {
  if (process.arch === "arm64") return ["neon"];
  return x86Requirements
    .filter(([, required]) => required[names].split(" ").every(has))
    .map(([level]) => level);
}

function linuxProcessor(): Processor {
  const info = readSystemFile("/proc/cpuinfo");
  const field = (name: string): string =>
    new RegExp(`^${name}\\s*: (.*)`, "m").exec(info)?.[1].trim() ?? "";
  const flags = new Set(field("flags").split(" "));
  const folder = "/sys/devices/system/cpu/cpu0";
  const lastCache =
    readSystemFile(`${folder}/cache/index3/size`) || readSystemFile(`${folder}/cache/index2/size`);
  const kilohertz = Number(readSystemFile(`${folder}/cpufreq/cpuinfo_max_freq`));
  return {
    name: field("model name") || `${process.arch} processor`,
    megahertz: Math.round(kilohertz / 1000 || Number(field("cpu MHz"))),
    cacheBytes: Number.parseInt(lastCache, 10) * 1024 || DEFAULT_CACHE_BYTES,
    levels: levelsWith("linuxFlags", (flag) => flags.has(flag)),
  };
}

function darwinProcessor(): Processor {
  const sysctl = processFunction("int sysctlbyname(str, void *, void *, void *, size_t)");
  const read = (key: string): number => {
    const value = new BigUint64Array(1);
    sysctl(key, value, BigUint64Array.of(8n), null, 0);
    return Number(value[0]);
  };
  const [{ model, speed }] = cpus();
  return {
    name: model,
    megahertz: speed,
    cacheBytes: read("hw.l3cachesize") || read("hw.l2cachesize") || DEFAULT_CACHE_BYTES,
    levels: levelsWith("darwinKeys", (key) => read(`hw.optional.${key}`) !== 0),
  };
}

export function hostProcessor(): Processor {
  const { platform, arch } = process;
  if (arch === "x64" || arch === "arm64") {
    if (platform === "linux") return linuxProcessor();
    if (platform === "darwin") return darwinProcessor();
  }
  const reason = `the CPU device needs Linux or macOS on x64 or arm64, not ${platform} on ${arch}`;
  throw new DeviceError("resources", reason);
}

/** The level that was asked for, or else the best one. */
export function chooseLevel({ levels }: Processor, wanted: CpuLevel | undefined): CpuLevel {
  if (levels.length === 0) {
    throw new DeviceError("resources", "the CPU device needs SSE4.2, and /proc/cpuinfo lists none");
  }
  if (wanted && !levels.includes(wanted)) {
    const lack = `WEFTCL_CPU is '${wanted}', but this processor has no ${cpuLevels[wanted].title}`;
    throw new DeviceError("resources", `${lack}; it can run ${levels.join(", ")}`);
  }
  return wanted ?? levels[0];
}

/** The CPUs that the process's control groups allow it, or `Infinity`. */
export function cpuQuota(read: ReadSystemFile): number {
  const groups = read("/proc/self/cgroup");
  const version1 = /^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(\/.*)/m.exec(groups);
  const limitOf = (group: string): string[] =>
    version1
      ? ["quota", "period"].map((n) =>
          read(posix.join("/sys/fs/cgroup/cpu", group, `cpu.cfs_${n}_us`)),
        )
      : read(posix.join("/sys/fs/cgroup", group, "cpu.max")).split(" ");

  let least = Infinity;
  let group = (version1 ?? /^0::(\/.*)/m.exec(groups))?.[1] ?? "/";
  for (; ; group = posix.dirname(group)) {
    const [quota, period] = limitOf(group).map(Number);
    if (quota > 0 && period > 0) least = Math.min(least, Math.ceil(quota / period));
    if (group === "/") return least;
  }
}

export function usableCpus(): number {
  return Math.min(availableParallelism(), cpuQuota(readSystemFile));
}
