/** `weftcl exec`: runs a program with WeftCL as its only OpenCL platform, and ends as it ends. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { constants, homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { isatty } from "node:tty";
import type { Command } from "commander";
import { isCheckingProcess } from "../driver/weft/check-log.js";

const EXAMPLES = `
Examples:
  weftcl exec -- clinfo
  weftcl exec -- python3 simulate.py --steps 100
  weftcl exec --check -- ./simulate`;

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

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "weftcl-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Turns checked mode on for the program and its children. The result tells if they found anything. */
function watchFindings(): () => boolean {
  const log = resolve(process.env.WEFTCL_CHECK_LOG || join(scratchFolder(), "findings"));
  Object.assign(process.env, { WEFTCL_CHECK: "1", WEFTCL_CHECK_LOG: log });
  const size = (): number => statSync(log, { throwIfNoEntry: false })?.size ?? 0;
  const before = size();
  return () => size() > before;
}

async function exec(program: string, args: string[], options: { check?: boolean }): Promise<void> {
  const { privateVendorFolder } = await import("../icd/install.js");
  let vendorFolder: string;
  try {
    const caches = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
    vendorFolder = privateVendorFolder(resolve(caches, "weftcl-icd"));
  } catch (error) {
    // A home that cannot be written costs a build on every run, and nothing else.
    if (!(error instanceof Error && "syscall" in error)) throw error;
    vendorFolder = privateVendorFolder(scratchFolder());
  }
  const hasFindings = options.check || isCheckingProcess() ? watchFindings() : undefined;
  const status = await run(program, args, vendorFolder);
  process.exitCode = status === 0 && hasFindings?.() ? 1 : status;
}

export function addExecCommand(program: Command): void {
  program
    .command("exec")
    .description("run a program with WeftCL as its only OpenCL platform (Linux)")
    .usage("[--check] -- <program> [arguments...]")
    .argument("<program>")
    .argument("[arguments...]")
    .option("--check", "report its kernels' faults and its refused calls, and fail on a fault")
    .passThroughOptions()
    .addHelpText("after", EXAMPLES)
    .action(exec);
}
