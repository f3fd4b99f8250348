/** Finds the system's libLLVM by its file name, without loading it. */
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";

export const OLDEST_LLVM = 15;

export interface LlvmFile {
  path: string;
  /** The major version. */
  version: number;
}

/** libLLVM-15.so.1, libLLVM.so.19.1, libLLVM-20.dylib and the like. */
const VERSIONED_NAME = /^libLLVM(?:-|\.so\.)(\d+)(?:$|[\d.]*$|[\d.]*\.(?:so|dylib)[\d.]*$)/;

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Debian's llvm-19, Fedora's llvm19, Gentoo's llvm/19 and Homebrew's llvm@19. */
function installationsIn(parent: string): string[] {
  return entriesOf(parent)
    .filter((name) => /^(llvm[-@]?\d*|\d+)$/.test(name))
    .flatMap((name) => [join(parent, name, "lib"), join(parent, name, "lib64")]);
}

export function usualFolders(): string[] {
  if (process.platform === "darwin") {
    return ["/opt/homebrew/opt", "/usr/local/opt", "/opt/local/libexec"].flatMap(installationsIn);
  }
  const multiarch = `/usr/lib/${process.arch === "arm64" ? "aarch64" : "x86_64"}-linux-gnu`;
  // Where /usr/lib64 exists without a multiarch folder, /usr/lib may hold 32-bit libraries.
  const system = [multiarch, "/usr/lib64", "/usr/lib"].filter(existsSync).slice(0, 1);
  const parents = ["/usr/lib64", "/usr/lib/llvm", "/home/linuxbrew/.linuxbrew/opt"];
  return [...system, "/usr/local/lib", ...parents.flatMap(installationsIn)];
}

/** From the name of the file, or from that of Homebrew's folder for it. */
export function versionOfFile(path: string): number | undefined {
  const versionOfName = (file: string): string | undefined =>
    VERSIONED_NAME.exec(basename(file))?.[1];
  const real = realpathSync.native(path);
  const version =
    versionOfName(real) ?? versionOfName(path) ?? /\/Cellar\/llvm[^/]*\/(\d+)/.exec(real)?.[1];
  return version === undefined ? undefined : Number(version);
}

/** The libraries in these folders that are recent enough, newest first. */
export function findLlvmFiles(folders: string[]): LlvmFile[] {
  return folders
    .flatMap((folder) =>
      entriesOf(folder)
        .filter((name) => VERSIONED_NAME.test(name) || name === "libLLVM.dylib")
        .map((name) => join(folder, name)),
    )
    .filter(existsSync)
    .map((path) => ({ path, version: versionOfFile(path) ?? 0 }))
    .filter(({ version }) => version >= OLDEST_LLVM)
    .sort((a, b) => b.version - a.version);
}
