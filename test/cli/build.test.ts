import { expect, test } from "vitest";
import { lackOfKoffi, lackOfNative } from "../support/needs.js";
import { workspace } from "./support.js";

const source = `#include "scale.h"
kernel void first(global float *x) { x[get_global_id(0)] *= SCALE; }
kernel void second(global float *x, global const int *at) {
  x[get_global_id(0)] = x[at[get_global_id(0)]];
}
`;
const { weftcl, path } = workspace({
  "two.cl": source,
  "windows.cl": Buffer.concat([
    Buffer.from(`\uFEFF${source.replaceAll("\n", "\r\n")}`),
    Buffer.from("// caf\xe9", "latin1"),
  ]),
  "scale.h": "#define SCALE (N + 0.5f)\n",
});
const build = (file: string, ...rest: string[]) => [
  "build",
  path(file),
  "--options",
  "-D N=4",
  ...rest,
];
const noLlvm = { WEFTCL_LLVM: "/no/such/libLLVM.so", WEFTCL_BACKEND: "" };

test("build checks a file, with headers beside it", () => {
  expect(weftcl(build("two.cl")).stdout).toMatch(/no errors; kernels: first, second\n$/);
  const failed = weftcl("build two.cl");
  expect(failed.stderr).toMatch(/error: .*'N'/);
  expect(failed.status).toBe(1);
  expect(weftcl("build two.cl --options=--nonsense").stderr).toMatch(/nonsense/);
});

test("the IR needs no LLVM, and is the same for a file from Windows", () => {
  const { stdout } = weftcl(build("two.cl", "--emit", "ir"), noLlvm);
  expect(stdout).toMatch(/kernel first\n.*4\.5.*kernel second\n/s);
  expect(weftcl(build("windows.cl", "--emit", "ir")).stdout).toBe(stdout);
});

test("WebAssembly for all kernels, and its remarks, need no LLVM", () => {
  const { stdout, stderr } = weftcl(build("two.cl", "--emit", "wasm", "--remarks"), noLlvm);
  expect(stdout).toMatch(/^;; kernel first\n\(module\n.*f32x4\.mul.*;; kernel second\n/s);
  expect(stderr).toMatch(/two\.cl:4:\d+: remark: second: .*gather/);
  const chosen = weftcl(build("two.cl", "--remarks"), { ...noLlvm, WEFTCL_BACKEND: "wasm" });
  expect(chosen.stdout).toBe(stderr);
});

test("PTX for all kernels needs neither LLVM nor a GPU", () => {
  const general = weftcl(build("two.cl", "--emit", "ptx"), noLlvm).stdout;
  expect(general.match(/^\.visible \.entry/gm)).toHaveLength(2);
  const sized = weftcl(build("two.cl", "--emit", "ptx", "--global", "1024", "--local", "128"));
  expect(sized.stdout).toContain(".reqntid 128, 1, 1");
});

test("build prints LLVM IR, assembly and remarks for all kernels", ({ skip }) => {
  const lack = lackOfNative();
  skip(lack !== undefined, lack);
  expect(
    weftcl(build("two.cl", "--emit", "llvm")).stdout.match(/^define .*weft_kernel/gm),
  ).toHaveLength(2);
  const { stdout, stderr } = weftcl(build("two.cl", "--emit", "asm", "--remarks"));
  expect(stdout.match(/^_?weft_kernel:/gm)).toHaveLength(2);
  expect(stderr).toMatch(/two\.cl:4:\d+: remark: second: .*gather/);
});

test("devices lists ours first", () => {
  const [own] = JSON.parse(weftcl("devices --json", { WEFTCL_THREADS: "3" }).stdout);
  expect(own).toMatchObject({ platform: "WeftCL", type: "cpu", computeUnits: 3 });
  expect(weftcl("devices").stdout).toContain(`WeftCL: ${own.name}\n`);
});

test.for(["devices", "run two.cl --global 1", "build two.cl --options=-DN=1 --emit asm"])(
  "a WEFTCL_LLVM that does not load is an error of %s",
  (line, { skip }) => {
    const lack = lackOfKoffi();
    skip(lack !== undefined, lack);
    const result = weftcl(line, noLlvm);
    expect(result.stderr).toContain(noLlvm.WEFTCL_LLVM);
    expect(result.status).toBe(1);
  },
);

test.each(["", "devices ", "build ", "run "])("%s--help has examples", (command) => {
  expect(weftcl(`${command}--help`).stdout).toContain(`Examples:\n  weftcl ${command.trim()}`);
});
