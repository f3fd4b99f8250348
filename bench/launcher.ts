/** Starts the benchmark's child processes, each with an empty home and empty caches. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle, bundleScript, REPOSITORY } from "../scripts/bundler.js";
import type { Job } from "./child.js";

export const OURS = "WeftCL";

/** What sets one contender's processes apart from another's. */
export interface Conditions {
  environment: Record<string, string>;
  /** Absent where each platform chooses for itself. */
  threads?: number;
}

export type Outcome<Value> = { value: Value; failure?: never } | { failure: string };

const CACHE_VARIABLES = [
  "HOME",
  "TMPDIR",
  "XDG_CACHE_HOME",
  "WEFTCL_CACHE_DIR",
  "POCL_CACHE_DIR",
  "CUDA_CACHE_PATH",
];
const THREAD_VARIABLES = ["WEFTCL_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"];
const LOG_LINES = 8;

export class Launcher implements Disposable {
  private constructor(
    private readonly root: string,
    private readonly timeoutSeconds: number,
  ) {}

  /** Bundles the sources as the package is bundled, so a run is timed as shipped and ignores edits. */
  static async create(timeoutSeconds: number): Promise<Launcher> {
    const parent = join(REPOSITORY, "node_modules", ".cache");
    mkdirSync(parent, { recursive: true });
    const launcher = new Launcher(mkdtempSync(join(parent, "bench-")), timeoutSeconds);
    try {
      await bundle({ child: "bench/child.ts" }, launcher.root);
      await bundleScript("bench/stack-first.ts", join(launcher.root, "stack-first.cjs"));
    } catch (error) {
      launcher[Symbol.dispose]();
      throw error;
    }
    return launcher;
  }

  /** An empty folder, in the place of any earlier one of that name. */
  freshFolder(name: string): string {
    const folder = join(this.root, "folders", encodeURIComponent(name));
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  run<Value>(job: Job, { environment, threads }: Conditions, folder: string): Outcome<Value> {
    const caches = Object.fromEntries(CACHE_VARIABLES.map((name) => [name, folder]));
    const limits = threads ? THREAD_VARIABLES.map((name) => [name, String(threads)]) : [];
    const isPeer = job.kind === "measure" && job.platform !== OURS;
    const preload = isPeer ? ["--require", join(this.root, "stack-first.cjs")] : [];
    const node = [process.execPath, ...preload, join(this.root, "child.js"), JSON.stringify(job)];
    const [program, ...args] = threads ? [...confinement(threads), ...node] : node;
    const child = spawnSync(program, args, {
      cwd: folder,
      env: { ...process.env, ...caches, ...Object.fromEntries(limits), ...environment },
      encoding: "utf8",
      timeout: 1000 * this.timeoutSeconds,
      killSignal: "SIGKILL",
    });
    if ((child.error as NodeJS.ErrnoException | undefined)?.code === "ETIMEDOUT") {
      return { failure: `no result in ${this.timeoutSeconds} s` };
    }
    if (child.signal === "SIGINT") throw new Error("interrupted");
    const result = join(folder, "result.json");
    if (child.status === 0 && existsSync(result)) return JSON.parse(readFileSync(result, "utf8"));
    const cause = child.error?.message ?? child.signal ?? `exit status ${child.status}`;
    const log = (child.stderr ?? "").trimEnd().split("\n").slice(-LOG_LINES);
    return { failure: [`crashed with ${cause}`, ...log].join("\n").trimEnd() };
  }

  [Symbol.dispose](): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** Intel's runtime follows only the affinity mask, which also keeps all to the same cores. */
function confinement(threads: number): string[] {
  if (process.platform !== "linux") return [];
  const list = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  const cpus = (list ?? "").split(",").flatMap((run) => {
    const [first, last = first] = run.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  return ["taskset", "--cpu-list", cpus.slice(0, threads).join(",")];
}
