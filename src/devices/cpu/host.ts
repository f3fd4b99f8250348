/** What the system says of its processor. None of it needs libLLVM, which may still be loading. */
import { cpus } from "node:os";
import { DeviceError } from "../device.js";
import { readSystemFile } from "../system.js";
import { processFunction } from "./native.js";
import { type CpuLevel, cpuLevels } from "./targets.js";

export interface Processor {
  name: string;
  megahertz: number;
  cacheBytes: number;
  /** Those that it can run, best first. */
  levels: CpuLevel[];
}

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

export function requireNativeSystem(): void {
  const { platform, arch } = process;
  if (["linux", "darwin"].includes(platform) && ["x64", "arm64"].includes(arch)) return;
  const reason = `native code needs Linux or macOS on x64 or arm64, not ${platform} on ${arch}`;
  throw new DeviceError("resources", reason);
}

export function hostProcessor(): Processor {
  requireNativeSystem();
  return process.platform === "linux" ? linuxProcessor() : darwinProcessor();
}

/** The level that was asked for, or else the best one. */
export function chooseLevel({ levels }: Processor, wanted: CpuLevel | undefined): CpuLevel {
  if (levels.length === 0) {
    throw new DeviceError("resources", "native code needs SSE4.2, and /proc/cpuinfo lists none");
  }
  if (wanted && !levels.includes(wanted)) {
    const lack = `WEFTCL_CPU is '${wanted}', but this processor has no ${cpuLevels[wanted].title}`;
    throw new DeviceError("resources", `${lack}; it can run ${levels.join(", ")}`);
  }
  return wanted ?? levels[0];
}
