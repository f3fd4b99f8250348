/** What the system and the environment allow either CPU back end under Node. */
import { closeSync, openSync, readSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { posix } from "node:path";
import { DeviceError } from "./device.js";

/** Gives the start of a file, or "" if it cannot be read. */
export type ReadSystemFile = (path: string) => string;

const MAX_THREADS = 1024;

/** Only the start: the rest of /proc/cpuinfo repeats it, and is slow to make on large machines. */
export function readSystemFile(path: string): string {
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

export function refuse(name: string, text: string, expected: string): never {
  throw new DeviceError("resources", `${name} is '${text}', but must be ${expected}`);
}

export function parseThreads(text: string): number {
  const count = Number(text);
  if (/^\d+$/.test(text) && count >= 1 && count <= MAX_THREADS) return count;
  return refuse("WEFTCL_THREADS", text, `a whole number from 1 to ${MAX_THREADS}`);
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
  return Math.min(availableParallelism(), cpuQuota(readSystemFile), MAX_THREADS);
}

export function usableMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
