/** NVIDIA's assembler accepts the PTX of the test kernels. It needs no GPU. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeEach, expect, test } from "vitest";
import { loadWorkload, workloadNames } from "../../bench/workload.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import { inspectPtx } from "../../src/compiler/ptx/generate.js";
import { PTX_ENTRY } from "../../src/compiler/ptx/launch.js";
import { generateKernel } from "../generated/kernel.js";
import { render } from "../generated/scope.js";
import { buildVersion3Cases } from "../opencl3/support.js";
import { flowModule, functionsModule } from "../spmd/group-kernels.js";
import { buildModule, type Range, toNdRange } from "../support/interpret.js";
import { languagePrograms } from "../support/language-programs.js";
import { caseFiles, escapingArguments, seeds } from "./support.js";

const hasAssembler = spawnSync("ptxas", ["--version"]).status === 0;
const folder = mkdtempSync(join(tmpdir(), "weftcl-ptx-"));
const workloads = fileURLToPath(new URL("../../bench/workloads", import.meta.url));

beforeEach(({ skip }) => skip(!hasAssembler, "ptxas is not installed"));
afterAll(() => rmSync(folder, { recursive: true }));

/** All kernels go in one file, since the assembler is slow to start. */
function expectToAssemble(module: Module, range?: Range) {
  const entries = module.kernels.map((kernel, index) => {
    const ptx = inspectPtx(module, kernel, range === undefined ? range : toNdRange(range));
    const named = ptx.replace(PTX_ENTRY, `kernel${index}`);
    return index === 0 ? named : named.replace(/^\.(version|target|address_size).*\n/gm, "");
  });
  expect(entries).not.toEqual([]);
  writeFileSync(join(folder, "in.ptx"), entries.join(""));
  const options = ["-arch=sm_90", "-O0", "in.ptx", "-o", "out.cubin"];
  const { status, stderr } = spawnSync("ptxas", options, { cwd: folder, encoding: "utf8" });
  expect(stderr).toBe("");
  expect(status).toBe(0);
}

test.each(languagePrograms())("the language program $name", ({ source }) => {
  expectToAssemble(buildModule(source));
});

test.each(caseFiles)("the kernels of $file", ({ module }) => {
  expectToAssemble(module, { global: [256], local: [128] });
});

test.each([
  { global: [64], local: [16] },
  { global: [61], local: [16] },
])("the features of OpenCL C 3.0, over $global work-items", (range) =>
  expectToAssemble(buildVersion3Cases(), range),
);

test.each(workloadNames(workloads))("the workload %s", (name) => {
  const { source, options, launches } = loadWorkload(workloads, name, "gpu");
  const [{ global, local }] = launches;
  expectToAssemble(buildModule(source, { options }), { global, local: local ?? undefined });
});

test.each(seeds(12))("the generated kernel of seed %i", (seed) => {
  const { program, range } = generateKernel(seed);
  const options = seed % 2 === 0 ? "" : "-cl-denorms-are-zero";
  expectToAssemble(buildModule(render(program), { options }), range);
});

test("kernels with sub-groups and collectives", () => {
  expectToAssemble(flowModule());
  for (const type of ["char", "double"] as const) expectToAssemble(functionsModule(type), 64);
});

test("a kernel that needs its arguments' address", () => {
  expectToAssemble(buildModule(escapingArguments));
});

test.each([
  ["never returns", "for (;;) out[get_global_id(0)]++;"],
  ["has offsets too large for an address", "out[0] = out[(1L << 32) + 1] - out[1L << 32];"],
])("a kernel that %s", (_, body) => {
  expectToAssemble(buildModule(`kernel void k(global int *out) { ${body} }`), 2 ** 24 + 1);
});
