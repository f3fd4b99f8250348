/** The device with the real compiler: what the two must agree on. */
import { expect, test, vi } from "vitest";
import { inspectKernel } from "../../src/devices/cpu/inspect.js";
import { chooseBackend, openChosenCpu } from "../../src/devices/cpu-backend.js";
import { type Argument, buildModule, type Range, toNdRange } from "../support/interpret.js";
import { lackOfNative } from "../support/needs.js";
import { deviceRunner } from "../support/runner.js";

vi.stubEnv("WEFTCL_CACHE_SIZE", "0");
const runner = deviceRunner("the CPU device", openChosenCpu);

/** Gives what the kernel printed. */
function run(source: string, range: Range, args: Argument[], options = "") {
  return runner.run(buildModule(source, { options, hasFma: runner.hasFma }), "test", range, args);
}

test("printf finds its strings in the program's data", () => {
  const source = `kernel void test() { printf("%s %d\\n", "item", (int)get_global_id(0)); }`;
  const lines = run(source, 300, []).trim().split("\n");
  expect(lines.sort()).toEqual(Array.from({ length: 300 }, (_, i) => `item ${i}`).sort());
});

test("pointers within the program's data are made for its address", () => {
  const source = `
    constant int table[] = {5, 6, 7};
    constant int *constant ends[] = {&table[2], &table[0]};
    kernel void test(global int *out) { out[get_global_id(0)] = *ends[get_global_id(0)]; }`;
  const out = new Int32Array(2);
  run(source, 2, [out]);
  expect([...out]).toEqual([7, 5]);
});

test("local variables, local arguments and frames share the scratch memory", () => {
  const source = `
    kernel void test(global int *data, local int *mirror) {
      local int doubled[100];
      int id = get_local_id(0), own = data[get_global_id(0)];
      mirror[99 - id] = own;
      doubled[id] = 2 * own;
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = own + mirror[id] + doubled[99 - id];
    }`;
  const data = Int32Array.from({ length: 5000 }, (_, i) => i);
  const expected = data.map((i) => i + 3 * (i + 99 - 2 * (i % 100)));
  run(source, { global: [5000], local: [100] }, [data, { localBytes: 400 }]);
  expect(data).toEqual(expected);
});

test.each([
  ["", 2 ** -140],
  // WebAssembly has no such mode, and the specification does not ask for one.
  ["-cl-denorms-are-zero", chooseBackend().name === "native" ? 0 : 2 ** -140],
])("a subnormal product under '%s'", (options, expected) => {
  const data = Float32Array.of(2 ** -70);
  run("kernel void test(global float *x) { x[0] *= x[0]; }", 1, [data], options);
  expect(data[0]).toBe(expected);
});

test.for([
  ["avx512", /vaddps.*zmm/],
  ["neon", /fadd.*4s/],
] as const)("a kernel can be inspected for %s", ([level, instruction], { skip }) => {
  const lack = lackOfNative();
  skip(lack !== undefined, lack);
  const module = buildModule("kernel void test(global float *x) { x[get_global_id(0)] += 3; }");
  const code = inspectKernel(module, module.kernels[0], { level, range: toNdRange(4096) });
  expect(code.llvm).toContain("@weft_kernel");
  expect(code.assembly()).toMatch(instruction);
});
