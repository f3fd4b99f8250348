/** Lists and runs the OpenCL tests of Debian's piglit package. */
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const multiarch = process.arch === "arm64" ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
const root = `/usr/lib/${multiarch}/piglit`;
const TESTER = "cl-program-tester";

export const hasPiglit = existsSync(join(root, "bin", TESTER));

export interface PiglitTest {
  name: string;
  program: string;
  args: string[];
}

function filesIn(folder: string): string[] {
  if (!hasPiglit) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).sort();
}

/** The programs whose names start with `prefix`. */
export function binaryTests(prefix: string): PiglitTest[] {
  return filesIn("bin")
    .filter((name) => name.startsWith(prefix))
    .map((name) => ({ name, program: name, args: [] }));
}

/** The kernels in `folder` and below it. */
export function kernelTests(folder: string): PiglitTest[] {
  return filesIn(folder)
    .filter((name) => /\.(cl|program_test)$/.test(name))
    .map((name) => ({ name, program: TESTER, args: [join(folder, name)] }));
}

/** The result is undefined where the test crashed or hung. */
export function runPiglit({ program, args }: PiglitTest, env: NodeJS.ProcessEnv) {
  const options = { cwd: root, env: { ...process.env, ...env }, timeout: 100_000 };
  return new Promise<{ result?: string; output: string }>((resolve) => {
    execFile(join(root, "bin", program), args, options, (error, stdout, stderr) => {
      const result = /^PIGLIT: \{"result": "(\w+)"/m.exec(stdout)?.[1];
      resolve({ result: error?.signal ? undefined : result, output: stdout + stderr });
    });
  });
}
