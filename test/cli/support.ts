import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect } from "vitest";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const cli = join(repository, "dist/cli.js");

/** A folder with these files, in which the built command runs. It lasts for the calling test file. */
export function workspace(files: Record<string, string | Uint8Array>) {
  const folder = mkdtempSync(join(tmpdir(), "weftcl cli-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);

  /** `line` is split at spaces, unless it is a list. */
  function weftcl(line: string | string[], variables: Record<string, string> = {}) {
    const args = typeof line === "string" ? line.split(" ") : line;
    const env = { ...process.env, ...variables };
    const result = spawnSync(process.execPath, [cli, ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
    });
    expect(result.stderr).not.toMatch(/^\s+at .*:\d+/m);
    return result;
  }
  return { folder, weftcl, path: (name: string) => join(folder, name) };
}

/** A .npy file with exactly this header, written without the code under test. */
export function npyFile(header: string, data: ArrayBufferView, version = 1): Buffer {
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUInt16LE(header.length);
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const magic = Buffer.from("\x93NUMPY", "latin1");
  return Buffer.concat([magic, Buffer.of(version, 0), length, Buffer.from(header), bytes]);
}

export const npyHeader = (descr: string, shape: string, isFortran = false) =>
  `{'descr': '${descr}', 'fortran_order': ${isFortran ? "True" : "False"}, 'shape': (${shape}), }\n`;
