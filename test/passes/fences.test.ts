import { describe, expect, test } from "vitest";
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import { generalVariant } from "../../src/compiler/cpu/plan.js";
import { type CpuLevel, levelTarget } from "../../src/devices/cpu/targets.js";
import { buildModule } from "../support/interpret.js";

const FENCE =
  "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);";

function countFullFences(body: string, level: CpuLevel) {
  const source = `
    int add(atomic_int *cell) { return atomic_fetch_add(cell, 1); }
    int addRelaxed(atomic_int *cell) { return atomic_fetch_add_explicit(cell, 1, memory_order_relaxed); }
    kernel void k(global atomic_int *far, local atomic_int *near, global int *out) { ${body} }`;
  const module = buildModule(source, { options: "-cl-std=CL3.0" });
  const variant = { ...generalVariant, maxLanes: 1 };
  const { llvm } = generateKernel(module, module.kernels[0], variant, levelTarget(level, 19));
  return llvm.split("\n").filter((line) => /fence seq_cst|lock add/.test(line)).length;
}

describe("the fences that a CPU keeps", () => {
  test.each([
    ["atomic_fetch_add(far, 1);", 0, 1],
    ["int old = 0; *out = atomic_compare_exchange_strong(far, &old, 1);", 0, 1],
    ["add(far);", 0, 1],
    ["atomic_store(far, 1); *out = atomic_load(far + 1);", 2, 2],
    ["atomic_store(near, 1); *out = atomic_load(near + 1) + add(near);", 0, 0],
    [`${FENCE} addRelaxed(far);`, 0, 1],
    [`${FENCE} addRelaxed(near);`, 1, 1],
    [`${FENCE} int seen = out[1]; addRelaxed(far); *out = seen;`, 1, 1],
    [`${FENCE} if (*out) addRelaxed(far);`, 1, 1],
  ])("%s", (body, onX86, onArm) => {
    expect([countFullFences(body, "avx2"), countFullFences(body, "neon")]).toEqual([onX86, onArm]);
  });
});
