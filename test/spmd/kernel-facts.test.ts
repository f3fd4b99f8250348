import { expect, test } from "vitest";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { buildModule } from "../support/interpret.js";

const HELPERS = `
  int first(int a, int b) { return a; }
  void put(global int *out, int value, int ignored) { *out = first(value, ignored); }`;

test.each([
  ["*out = get_global_id(0);", false],
  ["int id = get_local_id(0) + 1; *out = 1;", false],
  ["put(out, 1, get_group_id(0));", false],
  ["*out = get_local_size(0);", true],
  ["put(out, 1, 2); put(out, get_local_id(0), 2);", true],
  ["if (first(get_num_groups(0), 1)) *out = 1;", true],
  ["int ids[2] = { get_local_id(0), 0 }; *out = ids[*out];", true],
  ["atomic_inc(out + get_group_id(0));", true],
  ["barrier(CLK_GLOBAL_MEM_FENCE);", true],
])("whether %s observes work-groups", (body, expected) => {
  const { kernels } = buildModule(`${HELPERS} kernel void k(global int *out) { ${body} }`);
  expect(kernelFacts(kernels[0]).observesGroups).toBe(expected);
});
