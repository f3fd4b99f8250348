/** The ids that a GPU's threads compute in non-uniform work-groups, checked without a GPU. */
import { expect, test } from "vitest";
import type { Triple } from "../../src/compiler/cpu/launch.js";
import { intConst } from "../../src/compiler/ir/constants.js";
import { interpretKernel } from "../../src/compiler/ir/interpreter.js";
import type { Func } from "../../src/compiler/ir/ir.js";
import { Memory } from "../../src/compiler/ir/memory.js";
import { kernelFacts } from "../../src/compiler/kernel-facts.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";
import { newPure } from "../../src/compiler/passes/edit.js";
import { gridsOf, launchHeader, launchLayout } from "../../src/compiler/ptx/launch.js";
import { blockSize, generalVariant, planLaunch } from "../../src/compiler/ptx/plan.js";
import { lowerWorkItems } from "../../src/compiler/ptx/work-items.js";
import { buildModule, interpret, packArguments, toNdRange } from "../support/interpret.js";

const module = buildModule(`kernel void k(global int *out) {
  global int *row = out + 5 * get_global_linear_id();
  row[0] += 1;
  for (int d = 0; d < 3; d++) {
    row[1] = 100 * row[1] + get_local_id(d);
    row[2] = 100 * row[2] + get_local_size(d);
    row[3] = 100 * row[3] + get_enqueued_local_size(d);
    row[4] = 100 * row[4] + 10 * get_num_groups(d) + get_group_id(d);
  }
}`);
const [kernel] = module.kernels;

/** The interpreter's argument block will be the whole launch block. */
function skipHeader(fn: Func) {
  for (const block of fn.blocks) {
    block.insts = block.insts.flatMap((inst) => {
      if (inst.op !== "launch") return [inst];
      const start = { ...inst };
      const args = [start, intConst("i64", launchLayout.arguments)];
      return [start, Object.assign(inst, newPure("ptradd", inst.type, args, inst))];
    });
  }
}

test.each([
  { global: [11, 5, 3], local: [8, 2, 2], isGeneral: false },
  { global: [11, 5, 3], local: [8, 2, 2], isGeneral: true },
  { global: [3, 4, 1], local: [16, 2, 1], isGeneral: false },
])("$global in groups of $local (general: $isGeneral)", ({ global, local, isGeneral }) => {
  const asked = { global, local, offset: [5, 0, 9] };
  const expected = new Int32Array(5 * global[0] * global[1] * global[2]);
  interpret(module, "k", asked, [expected]);

  const range = toNdRange(asked);
  const planned = planLaunch(kernelFacts(kernel), range, new Uint8Array(8), true);
  const variant = isGeneral ? generalVariant : planned.variant;
  const { grouping } = planned;
  const entry = optimizeKernel(kernel, {
    hasFma: true,
    flushSubnormals: false,
    specialize: (fn) => lowerWorkItems(fn, variant),
  });
  skipHeader(entry);

  const out = new Int32Array(expected.length);
  const memory = new Memory();
  const packed = packArguments(kernel, [out], (name, bytes) => memory.map(name, bytes));
  const [grid] = gridsOf(grouping, variant.turns);
  const header = launchHeader({ range, grouping, grid, programData: 0n });
  const localSize = blockSize(variant, grouping);
  const globalSize = grid.size.map((blocks, d) => blocks * localSize[d]) as Triple;
  interpretKernel(
    module,
    { ...kernel, entry },
    {
      range: { workDim: 3, globalSize, globalOffset: [0, 0, 0], localSize },
      memory,
      arguments: Uint8Array.of(...header, ...packed.arguments),
      localArgumentBytes: 0,
      fusesMad: true,
    },
  );
  expect(out).toEqual(expected);
});
