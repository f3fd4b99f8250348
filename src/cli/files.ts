/** The command's input and output files. */
import {
  accessSync,
  closeSync,
  constants,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { withFile } from "./errors.js";

export function readBytes(path: string): Buffer {
  return withFile("read", path, () => readFileSync(path));
}

/** Lets `#include "a.h"` find the files beside the source, from any current folder. */
export function withSourceFolder(options: string, path: string): string {
  const folder = dirname(path).replaceAll('"', '\\"');
  return /[\s"]/.test(folder) ? `-I "${folder}" ${options}` : `-I ${folder} ${options}`;
}

/** Node refuses to write 2 GiB in one call. */
const MAX_WRITE_BYTES = 2 ** 30;

let draftCount = 0;

/** A file that is replaced whole or not at all. */
export class OutputFile {
  /** Where the contents go, past any symbolic link. */
  readonly target: string;
  private readonly draft: string;
  private mode?: number;

  /** Fails now if the file could not be written later, so that no run is wasted. */
  constructor(readonly path: string) {
    this.target = withFile("write", path, () => this.resolveTarget());
    this.draft = join(dirname(this.target), `.weftcl-${process.pid}-${draftCount++}.tmp`);
    this.writeDraft([]);
    this.discard();
  }

  /** Replaces no file unless the contents of all could be written. */
  static replaceAll(files: [OutputFile, Uint8Array[]][]): void {
    try {
      for (const [file, parts] of files) file.writeDraft(parts);
      for (const [file] of files) {
        withFile("write", file.path, () => renameSync(file.draft, file.target));
      }
    } finally {
      for (const [file] of files) file.discard();
    }
  }

  private resolveTarget(): string {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (!stats) return join(realpathSync(dirname(this.path)), basename(this.path));
    if (!stats.isFile()) throw new Error("it is not a regular file");
    accessSync(this.path, constants.W_OK);
    this.mode = stats.mode;
    return realpathSync(this.path);
  }

  private writeDraft(parts: Uint8Array[]): void {
    withFile("write", this.path, () => {
      const descriptor = openSync(this.draft, "w", this.mode);
      try {
        for (const part of parts) {
          for (let start = 0; start < part.length; start += MAX_WRITE_BYTES) {
            writeFileSync(descriptor, part.subarray(start, start + MAX_WRITE_BYTES));
          }
        }
      } finally {
        closeSync(descriptor);
      }
    });
  }

  private discard(): void {
    rmSync(this.draft, { force: true });
  }
}
