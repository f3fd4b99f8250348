/** What checked mode adds to a kernel and to start-up: little when it is on, and nothing when off. */
import { build } from "esbuild";
import { expect, test, vi } from "vitest";
import { REPOSITORY } from "../../scripts/bundler.js";
import { generateLaneCode } from "../../src/compiler/cpu/lane-code.js";
import { createContext } from "../../src/index.js";
import { checkedMode } from "../../src/runtime/checked-mode.js";

vi.mock("../../src/compiler/cpu/lane-code.js", { spy: true });
vi.stubEnv("WEFTCL_CACHE_SIZE", "0");

const SOURCE = `kernel void k(global int *a) {
  local int shared[8];
  shared[get_local_id(0)] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = 9 / shared[7 - get_local_id(0)];
}`;

/** What the first launch hands to the back end. */
async function codeOf(source: string, check: boolean) {
  const generate = vi.mocked(generateLaneCode).mockClear();
  using context = await createContext({ check });
  const kernel = (await context.build(source)).kernel("k");
  await kernel.run([context.createBuffer(new Int32Array(8).fill(1))], { global: 8, local: 8 });
  return generate.mock.results[0].value.code;
}

const sizeOf = ({ blocks }) => blocks.flatMap(({ insts }) => insts).length;

test("a kernel gets the code of a process without the checks, even after a checked run", async () => {
  const plain = await codeOf(SOURCE, false);
  expect(checkedMode).toThrow("has not been loaded");
  expect(sizeOf(await codeOf(SOURCE, true))).toBeGreaterThan(sizeOf(plain));
  expect(await codeOf(SOURCE, false)).toEqual(plain);
});

test("only a dynamic import leads to the code of checked mode", async () => {
  const { metafile } = await build({
    absWorkingDir: REPOSITORY,
    entryPoints: ["index", "cli/main", "cli/run-child", "icd/server/main"].map(
      (name) => `src/${name}.ts`,
    ),
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    outdir: "unwritten",
    write: false,
    metafile: true,
  });
  const isOfChecks = (path: string) => /^src.(compiler|runtime).check\//.test(path);
  const ways = Object.entries(metafile.inputs)
    .filter(([path]) => !isOfChecks(path))
    .flatMap(([from, { imports }]) =>
      imports.filter(({ path }) => isOfChecks(path)).map(({ kind }) => [from, kind]),
    );
  expect(ways).toEqual([["src/runtime/checked-mode.ts", "dynamic-import"]]);
});

test("a further access adds few instructions to a checked kernel", async () => {
  const sizeWith = async (count: number) => {
    const steps = Array.from({ length: count }, (_, step) => `*a += a[*a & ${step}];`);
    return sizeOf(await codeOf(`kernel void k(global int *a) { ${steps.join(" ")} }`, true));
  };
  const accesses = 4 * 10;
  expect(((await sizeWith(12)) - (await sizeWith(2))) / accesses).toBeLessThan(25);
});
