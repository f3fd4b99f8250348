/** The command that installs libLLVM on this system. */
import { existsSync, readFileSync } from "node:fs";
import { OLDEST_LLVM } from "./locate.js";

const OS_RELEASE = "/etc/os-release";

/** By the `ID` or `ID_LIKE` of a Linux distribution. */
const commands = new Map([
  // Debian 12 and later, and Ubuntu 24.04 and later, have this version.
  ["debian", "sudo apt install libllvm19"],
  ["ubuntu", "sudo apt install libllvm19"],
  ["fedora", "sudo dnf install llvm-libs"],
  ["arch", "sudo pacman -S llvm-libs"],
  ["alpine", "apk add llvm"],
]);

/** Ubuntu 22.04, and what is built on it, has nothing newer. */
const JAMMY_COMMAND = "sudo apt install libllvm15";

/** `release` is the text of /etc/os-release. */
export function adviceFor(platform: NodeJS.Platform, release: string): string {
  if (platform === "darwin") return "brew install llvm";
  const field = (name: string): string =>
    new RegExp(`^${name}=["']?([^"'\\n]*)`, "m").exec(release)?.[1] ?? "";
  if (field("UBUNTU_CODENAME") === "jammy") return JAMMY_COMMAND;
  const families = [field("ID"), ...field("ID_LIKE").split(" ")];
  const command = families.map((family) => commands.get(family)).find(Boolean);
  return command ?? `install libLLVM ${OLDEST_LLVM} or later, and set WEFTCL_LLVM to its path`;
}

export function llvmAdvice(): string {
  return adviceFor(
    process.platform,
    existsSync(OS_RELEASE) ? readFileSync(OS_RELEASE, "utf8") : "",
  );
}
