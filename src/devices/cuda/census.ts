/**
 * Remembers how many GPUs the driver listed. An ICD loader counts every platform's GPUs before a
 * program makes its first call, and a program that uses only the CPU should not start the driver
 * for that. The count holds until a restart, or a change of what decides which GPUs a process sees.
 */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { DiskCache, digest } from "../cpu/cache.js";
import { readSettings } from "../cpu/settings.js";

const GPU_FILE = /^nvidia\d+$/;
const SURROUNDING_FILES = ["/proc/sys/kernel/random/boot_id", "/proc/self/cgroup"];

/** Nothing where there is no cache, or no driver that would be slow to ask. */
function record(): { cache: DiskCache; key: string } | undefined {
  if (!["/dev/nvidiactl", ...SURROUNDING_FILES].every(existsSync)) return undefined;
  // A fault in the CPU device's other settings is not for this to report.
  const { HOME, XDG_CACHE_HOME, WEFTCL_CACHE_DIR, WEFTCL_CACHE_SIZE } = process.env;
  const { cacheFolder, cacheBytes } = readSettings({ HOME, XDG_CACHE_HOME, WEFTCL_CACHE_DIR });
  if (!cacheFolder || WEFTCL_CACHE_SIZE === "0") return undefined;
  const { CUDA_VISIBLE_DEVICES, LD_LIBRARY_PATH } = process.env;
  const key = digest(
    "GPU count",
    JSON.stringify([CUDA_VISIBLE_DEVICES, LD_LIBRARY_PATH]),
    ...SURROUNDING_FILES.map((path) => readFileSync(path, "utf8")),
    ...readdirSync("/dev").filter((name) => GPU_FILE.test(name)),
  );
  return { cache: new DiskCache(cacheFolder, cacheBytes), key };
}

export function rememberedGpuCount(): number | undefined {
  const found = record();
  return found?.cache.read(found.key)?.[0];
}

export function rememberGpuCount(count: number): void {
  const found = record();
  if (!found || found.cache.read(found.key)?.[0] === count) return;
  found.cache.write(found.key, Uint8Array.of(count));
}
