/**
 * The disk cache: one file for each entry, shared by processes without locks. An entry appears by
 * a rename and carries a checksum, so a reader sees all of it or takes it for absent. The cache only
 * saves time: whatever the file system refuses is ignored.
 */
import { createHash } from "node:crypto";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Settings } from "./settings.js";

const CHECKSUM_BYTES = 32;
/** The folder may hold a user's files too. Only entries and unfinished entries are ever removed. */
const OWN_FILE = /^[0-9a-f]{64}\.weft(\.[0-9a-z]+)?$/;
/** The folder is measured about once for each such share of the cap that is written. */
const MEASURED_SHARE = 1 / 16;
const SHARE_KEPT_BY_EVICTION = 3 / 4;

export function digest(...parts: string[]): string {
  const hash = createHash("sha256");
  // As UTF-16, so that strings that differ only in unpaired surrogates differ here too.
  for (const part of parts) hash.update(`${part.length}:`).update(part, "utf16le");
  return hash.digest("hex");
}

function checksum(key: string, contents: Uint8Array): Buffer {
  return createHash("sha256").update(key).update(contents).digest();
}

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return undefined;
    throw error;
  }
}

/** Keys come from `digest`. */
export class DiskCache {
  constructor(
    private readonly folder: string,
    private readonly capBytes: number,
  ) {}

  private pathOf(key: string): string {
    return join(this.folder, `${key}.weft`);
  }

  read(key: string): Buffer | undefined {
    const path = this.pathOf(key);
    const file = attempt(() =>
      statSync(path).size > this.capBytes ? undefined : readFileSync(path),
    );
    if (!file) return undefined;
    const contents = file.subarray(CHECKSUM_BYTES);
    if (!checksum(key, contents).equals(file.subarray(0, CHECKSUM_BYTES))) return undefined;
    attempt(() => utimesSync(path, new Date(), new Date()));
    return contents;
  }

  write(key: string, contents: Uint8Array): void {
    const file = Buffer.concat([checksum(key, contents), contents]);
    if (file.length > this.capBytes) return;
    const path = this.pathOf(key);
    const unfinished = `${path}.${Math.random().toString(36).slice(2)}`;
    const isWritten = attempt(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(unfinished, file, { flag: "wx" });
      renameSync(unfinished, path);
      return true;
    });
    if (!isWritten) attempt(() => rmSync(unfinished));
    else if (Math.random() * this.capBytes * MEASURED_SHARE < file.length) this.evict();
  }

  /** When the folder is over its cap, removes the entries that were used longest ago. */
  private evict(): void {
    const files = (attempt(() => readdirSync(this.folder)) ?? [])
      .filter((name) => OWN_FILE.test(name))
      .map((name) => join(this.folder, name))
      .flatMap((path) => attempt(() => [{ path, stats: statSync(path) }]) ?? []);
    let total = files.reduce((sum, { stats }) => sum + stats.size, 0);
    if (total <= this.capBytes) return;
    for (const { path, stats } of files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)) {
      if (total <= this.capBytes * SHARE_KEPT_BY_EVICTION) return;
      attempt(() => rmSync(path));
      total -= stats.size;
    }
  }
}

/** Gives nothing if the cache is turned off, or has no folder. */
export function openCache({ cacheFolder, cacheBytes }: Settings): DiskCache | undefined {
  return cacheFolder && cacheBytes > 0 ? new DiskCache(cacheFolder, cacheBytes) : undefined;
}
