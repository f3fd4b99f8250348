/** The optional features of OpenCL C 3.0, on the interpreter and on each back end. */
import { describe, expect, test } from "vitest";
import { interpret } from "../support/interpret.js";
import type { KernelRunner, VariantKind } from "../support/runner.js";
import { runnersUnderTest } from "../support/runners.js";
import { buildVersion3Cases } from "./support.js";

const module = buildVersion3Cases();
const ITEMS = 64;

const expectations: Record<string, (id: number) => number> = {
  one_space_at_a_time: (id) => 421_021 + id,
  spaces_differ_by_work_item: (id) => 95 + id + [4000, 12_000, 1000][id % 3],
  pointers_kept_in_memory: (id) => 1 + 2 * (100 + (id ^ 1)) + 1000 * (id % 16),
  pointers_through_integers: (id) => 4000 + 2 * id,
  builtins_take_generic_pointers: (id) => 2 * id + 1,
  variables_have_initializers: (id) => 6346 + (id % 4) ** 2 + id,
  atomics_in_either_space: (id) => 12_420 + (id % 2 ? 0 : 3),
  lock: (id) => (id < 2 ? ITEMS / 2 : 0),
  turns: () => 120,
};

function groupShapes(global: number[], local: number[]) {
  const digits = (of: (d: number) => number) => 10_000 * of(0) + 100 * of(1) + of(2);
  const [width, height, depth] = global;
  return Array.from({ length: width * height * depth }, (_, id) => {
    const at = [id % width, Math.floor(id / width) % height, Math.floor(id / width / height)];
    const start = at.map((position, d) => position - (position % local[d]));
    const size = start.map((first, d) => Math.min(local[d], global[d] - first));
    const [x, y, z] = at.map((position, d) => 2 * start[d] + size[d] - 1 - position);
    return [
      (z * height + y) * width + x,
      digits((d) => size[d]),
      digits((d) => local[d]),
      digits((d) => 10 * Math.ceil(global[d] / local[d]) + start[d] / local[d]),
    ];
  }).flat();
}

const interpreter: KernelRunner = {
  name: "interpreter",
  hasFma: true,
  run: (program, kernel, range, args) => interpret(program, kernel, range, args),
};

const targets = [
  { runner: interpreter, kind: "full" as VariantKind },
  ...runnersUnderTest().flatMap((runner) =>
    (["full", "general"] as const).map((kind) => ({ runner, kind })),
  ),
];

describe.each(targets)("$runner.name, $kind", ({ runner, kind }) => {
  test.each(Object.entries(expectations))("%s", (kernel, expected) => {
    const out = new Int32Array(ITEMS);
    runner.run(module, kernel, { global: [ITEMS], local: [16] }, [out], kind);
    expect([...out]).toEqual(Array.from(out, (_, id) => expected(id)));
  });

  test.each([
    { global: [72, 1, 1], local: [32, 1, 1] },
    { global: [5, 1, 1], local: [64, 1, 1] },
    { global: [11, 5, 3], local: [8, 2, 2] },
    { global: [2, 21, 1], local: [2, 16, 1] },
  ])("$global work-items in groups of $local", ({ global, local }) => {
    const expected = groupShapes(global, local);
    const out = new Int32Array(expected.length);
    runner.run(module, "group_shapes", { global, local, offset: [3, 0, 7] }, [out], kind);
    expect([...out]).toEqual(expected);
  });
});
