/**
 * Builds the shim for this copy of the package and this Node, and registers it with the ICD loader.
 * A vendor folder gets the library, the server's bytecode and the `.icd` file, each put in place whole.
 */
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { koffi } from "../devices/ffi.js";
import { generateEntryPoints, generateHeader } from "./generate-shim.js";

const ICD_FILE = "weftcl.icd";
const LIBRARY_FILE = "libweftcl-icd.so";
const BYTECODE_FILE = "weftcl-server.bin";

/** `nodelete`, since the shim's threads go on running after a loader has closed it. */
const C_FLAGS = [
  "-std=gnu11",
  "-O2",
  "-shared",
  "-fPIC",
  "-fvisibility=hidden",
  "-pthread",
  "-Wl,-z,nodelete",
];

const besideThisFile = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

function shimSources(bytecodePath: string): Map<string, string> {
  const folder = besideThisFile("shim");
  const sources = new Map(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
  const serverCommand = [process.execPath, besideThisFile("icd-server.cjs"), bytecodePath];
  sources.set("generated.h", generateHeader(serverCommand));
  sources.set("entry-points.c", generateEntryPoints());
  return sources;
}

function compileShim(bytecodePath: string): Buffer {
  const folder = mkdtempSync(join(tmpdir(), "weftcl-shim-"));
  try {
    const sources = shimSources(bytecodePath);
    for (const [name, text] of sources) writeFileSync(join(folder, name), text);
    const units = [...sources.keys()].filter((name) => name.endsWith(".c"));
    const cc = spawnSync("cc", [...C_FLAGS, "-o", LIBRARY_FILE, ...units, "-ldl"], {
      cwd: folder,
      encoding: "utf8",
    });
    if (cc.error) {
      throw new Error(
        `the driver is built with a C compiler, and cc cannot be run (${cc.error.message}). On Debian or Ubuntu: apt install gcc libc6-dev`,
      );
    }
    if (cc.status !== 0) throw new Error(`cc could not build the driver:\n${cc.stderr}`);
    return readFileSync(join(folder, LIBRARY_FILE));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function compileServer(): Buffer {
  // V8 refuses bytecode made under other flags, and the shim too keeps them from the server.
  const env = { ...process.env, NODE_OPTIONS: "" };
  const args = [besideThisFile("icd-server.cjs"), "--compile"];
  return execFileSync(process.execPath, args, { env, maxBuffer: Number.POSITIVE_INFINITY });
}

/** Running programs keep the file that they loaded, and starting ones never see half of one. */
function replaceFile(path: string, content: Buffer | string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content);
    chmodSync(draft, 0o644);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The server maps the host's memory through it, whichever back end runs the kernels. */
function requireKoffi(): void {
  try {
    koffi();
  } catch (error) {
    throw new Error(`the installable driver needs native calls, and ${(error as Error).message}`);
  }
}

/** Gives the path of the `.icd` file. */
export function installDriver(vendorFolder: string): string {
  if (process.platform !== "linux") throw new Error("the installable driver needs Linux");
  requireKoffi();
  const folder = resolve(vendorFolder);
  if (folder.includes("\n")) throw new Error("an .icd file cannot name a path with a line break");
  mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, LIBRARY_FILE), compileShim(join(folder, BYTECODE_FILE)));
  replaceFile(join(folder, BYTECODE_FILE), compileServer());
  replaceFile(join(folder, ICD_FILE), `${join(folder, LIBRARY_FILE)}\n`);
  return join(folder, ICD_FILE);
}

/** Gives the paths that were there to remove. */
export function uninstallDriver(vendorFolder: string): string[] {
  const paths = [ICD_FILE, LIBRARY_FILE, BYTECODE_FILE]
    .map((name) => resolve(vendorFolder, name))
    .filter(existsSync);
  for (const path of paths) rmSync(path);
  return paths;
}

/** A vendor folder under `parent` that holds only this driver, built if it is not there yet. */
export function privateVendorFolder(parent: string): string {
  const identity = createHash("sha256")
    .update(JSON.stringify([process.arch, process.version, C_FLAGS, ...shimSources(parent)]))
    .update(readFileSync(besideThisFile("icd-server-code.cjs")));
  const folder = join(parent, identity.digest("hex").slice(0, 16));
  const library = join(folder, LIBRARY_FILE);
  const icdFile = join(folder, ICD_FILE);
  const isBuilt =
    existsSync(library) && existsSync(icdFile) && readFileSync(icdFile, "utf8") === `${library}\n`;
  if (!isBuilt) installDriver(folder);
  return folder;
}
