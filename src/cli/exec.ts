/** `weftcl exec`: runs a program with WeftCL as its only OpenCL platform, and ends as it ends. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isatty } from "node:tty";
import type { Command } from "commander";

const EXAMPLES = `
Examples:
  weftcl exec -- clinfo
  weftcl exec -- python3 simulate.py --steps 100`;

/** A terminal sends its own signals to the program as well, so those are only waited out. */
const TERMINAL_SIGNALS = ["SIGINT", "SIGQUIT"] as const;
const FORWARDED_SIGNALS = ["SIGTERM", "SIGHUP", "SIGUSR2"] as const;

/** The statuses that a shell gives. */
const CANNOT_RUN = 126;
const NOT_FOUND = 127;
const KILLED = 128;

async function run(program: string, args: string[], vendorFolder: string): Promise<number> {
  // These two would add other platforms, or choose among them by file name.
  const { OCL_ICD_FILENAMES: _files, OPENCL_VENDOR_PATH: _path, ...inherited } = process.env;
  const child = spawn(program, args, {
    stdio: "inherit",
    env: { ...inherited, OCL_ICD_VENDORS: vendorFolder },
  });
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.kill(signal));
  for (const signal of TERMINAL_SIGNALS) process.on(signal, () => isatty(0) || child.kill(signal));
  try {
    const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return status ?? KILLED + constants.signals[signal];
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    console.error(
      `weftcl: cannot run ${program}: ${isMissing ? "no such program" : (error as Error).message}`,
    );
    return isMissing ? NOT_FOUND : CANNOT_RUN;
  }
}

async function exec(program: string, args: string[]): Promise<void> {
  const { privateVendorFolder } = await import("../icd/install.js");
  let vendorFolder: string;
  try {
    const caches = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
    vendorFolder = privateVendorFolder(resolve(caches, "weftcl-icd"));
  } catch (error) {
    // A home that cannot be written costs a build on every run, and nothing else.
    if (!(error instanceof Error && "syscall" in error)) throw error;
    const scratch = mkdtempSync(join(tmpdir(), "weftcl-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
    vendorFolder = privateVendorFolder(scratch);
  }
  process.exitCode = await run(program, args, vendorFolder);
}

export function addExecCommand(program: Command): void {
  program
    .command("exec")
    .description("run a program with WeftCL as its only OpenCL platform (Linux)")
    .usage("-- <program> [arguments...]")
    .argument("<program>")
    .argument("[arguments...]")
    .passThroughOptions()
    .addHelpText("after", EXAMPLES)
    .action(exec);
}
