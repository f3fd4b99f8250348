/** `weftcl icd install` and `weftcl icd uninstall`. */
import type { Command } from "commander";
import { UsageError } from "./errors.js";

const SYSTEM_VENDOR_FOLDER = "/etc/OpenCL/vendors";

const EXAMPLES = `
Examples:
  sudo weftcl icd install              every OpenCL program on this machine sees WeftCL
  weftcl icd install --dir ~/vendors   those run with OCL_ICD_VENDORS=~/vendors see it
  sudo weftcl icd uninstall`;

function explainingPermission<Result>(folder: string, change: () => Result): Result {
  try {
    return change();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (!["EACCES", "EPERM", "EROFS"].includes(code)) throw error;
    throw new UsageError(
      `cannot write to ${folder}. Run this as root, choose a folder with --dir, or use weftcl exec.`,
    );
  }
}

async function install({ dir }: { dir: string }): Promise<void> {
  const { installDriver } = await import("../icd/install.js");
  console.log(`Installed ${explainingPermission(dir, () => installDriver(dir))}`);
  if (dir !== SYSTEM_VENDOR_FOLDER)
    console.log("Programs find it when OCL_ICD_VENDORS names its folder.");
}

async function uninstall({ dir }: { dir: string }): Promise<void> {
  const { uninstallDriver } = await import("../icd/install.js");
  const removed = explainingPermission(dir, () => uninstallDriver(dir));
  if (removed.length === 0) console.log(`The driver is not installed in ${dir}`);
  for (const path of removed) console.log(`Removed ${path}`);
}

export function addIcdCommand(program: Command): void {
  const icd = program
    .command("icd")
    .description("make WeftCL a platform for C, C++ and Python programs (Linux)")
    .addHelpText("after", EXAMPLES);
  const folderOption = [
    "--dir <folder>",
    "the ICD loader's vendor folder",
    SYSTEM_VENDOR_FOLDER,
  ] as const;
  icd
    .command("install")
    .description("build the driver with cc and register it")
    .option(...folderOption)
    .action(install);
  icd
    .command("uninstall")
    .description("remove what install wrote")
    .option(...folderOption)
    .action(uninstall);
}
