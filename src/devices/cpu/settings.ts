/** The device's environment variables, read and checked once. An empty one counts as unset. */
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { parseThreads, refuse } from "../system.js";
import { type CpuLevel, isCpuLevel } from "./targets.js";

export type Environment = Record<string, string | undefined>;

export type Backend = "native" | "wasm";

export interface Settings {
  backend: Backend | undefined;
  level: CpuLevel | undefined;
  threads: number | undefined;
  /** Absent when there is no home to keep it in. */
  cacheFolder: string | undefined;
  cacheBytes: number;
}

const DEFAULT_CACHE_BYTES = 256 * 2 ** 20;

function parseBackend(text: string): Backend {
  if (text === "native" || text === "wasm") return text;
  return refuse("WEFTCL_BACKEND", text, "native or wasm");
}

function parseLevel(text: string): CpuLevel {
  return isCpuLevel(text) ? text : refuse("WEFTCL_CPU", text, "sse4.2, avx2, avx512 or neon");
}

function parseCacheSize(text: string): number {
  const match = /^(\d+)([KMG]?)$/.exec(text.toUpperCase());
  if (!match) refuse("WEFTCL_CACHE_SIZE", text, "a number of bytes, such as 0, 65536, 500M or 2G");
  return Number(match[1]) * 1024 ** ["", "K", "M", "G"].indexOf(match[2]);
}

function homeFolder(environment: Environment): string {
  try {
    return environment.HOME ?? homedir();
  } catch {
    return ""; // The user has no entry in the password database, as in many containers.
  }
}

function cacheFolder(environment: Environment): string | undefined {
  if (environment.WEFTCL_CACHE_DIR) return resolve(environment.WEFTCL_CACHE_DIR);
  // The XDG specification has relative paths ignored.
  const candidates = [environment.XDG_CACHE_HOME ?? "", join(homeFolder(environment), ".cache")];
  const base = candidates.find((path) => isAbsolute(path));
  return base && join(base, "weftcl");
}

export function readSettings(environment: Environment): Settings {
  const { WEFTCL_CPU: level, WEFTCL_THREADS: threads, WEFTCL_CACHE_SIZE: size } = environment;
  return {
    backend: environment.WEFTCL_BACKEND ? parseBackend(environment.WEFTCL_BACKEND) : undefined,
    level: level ? parseLevel(level) : undefined,
    threads: threads ? parseThreads(threads) : undefined,
    cacheFolder: cacheFolder(environment),
    cacheBytes: size ? parseCacheSize(size) : DEFAULT_CACHE_BYTES,
  };
}
