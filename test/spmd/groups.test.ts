import { describe, expect, test } from "vitest";
import type { Module } from "../../src/compiler/ir/ir.js";
import { Random } from "../generated/random.js";
import { interpret } from "../support/interpret.js";
import type { KernelRunner, VariantKind } from "../support/runner.js";
import { runnersByLevel, runnersUnderTest } from "../support/runners.js";
import { calls, flowModule, functionsModule } from "./group-kernels.js";

const volume = (size: number[]) => size.reduce((a, b) => a * b);

const backends = runnersUnderTest();
const backendLevels = runnersByLevel();
const width = process.env.WEFTCL_TEST_DEVICE === "gpu" ? 32 : 16;

const interpreter: KernelRunner = {
  name: "the interpreter",
  hasFma: true,
  run: (module, kernel, range, args) =>
    interpret(module, kernel, range, args, { subGroupWidth: width }),
};

/** The last group, and each group's last sub-group, may be short. */
function checkFunctions(runner: KernelRunner, module: Module, global: number, local: number) {
  const random = new Random(local);
  // The second half has no zeros, so there all work-items make the partial calls.
  const input = Array.from({ length: global }, (_, id) =>
    id < global / 2 ? random.between(-2, 2) : random.pick([-2, -1, 1, 2] as const),
  );
  const out = new Float32Array(global * calls.length);
  const args = [out, Int32Array.from(input), new Int32Array(global).fill(5)];
  runner.run(module, "test", { global: [global], local: [local] }, args, "quick");

  const wrong = input.flatMap((x, id) => {
    const place = id % local;
    const group = input.slice(id - place, id - place + local);
    const lane = place % width;
    const all = group.slice(place - lane, place - lane + width);
    return calls.flatMap(({ text, reference, isPartial }, index) => {
      const lanes = all.map((value) => (isPartial && value === 0 ? undefined : value));
      const expected = isPartial && x === 0 ? 0 : reference({ lane, width, lanes, group, place });
      const got = out[id * calls.length + index];
      return expected === undefined || got === expected ? [] : { text, id, got, expected };
    });
  });
  expect(wrong.slice(0, 3)).toEqual([]);
}

describe.each([
  ["char", 80, 40],
  ["half", 64, 32],
  ["double", 330, 300],
])("the functions for %s, in a range of %i with groups of %i", (type, global, local) => {
  const module = functionsModule(type);
  const runners = type === "char" ? [interpreter, ...backends] : backends;
  test.each(runners)("on $name", (runner) => checkFunctions(runner, module, global, local));
});

const flow = flowModule();

/** Each takes another way from linear ids to those of each dimension. */
const launches: [number[], number[], VariantKind][] = [
  [[96, 2], [48, 2], "quick"],
  [[5, 6, 3], [5, 3, 3], "full"],
  [[1, 30, 3], [1, 21, 2], "general"],
];

describe.each(launches)(
  "control flow in %j with groups of %j, as %s code",
  (global, local, kind) => {
    const range = { global, local, offset: [3, 2, 1].slice(0, global.length) };
    const random = new Random(7);
    const input = Uint32Array.from({ length: volume(global) }, () => random.between(0, 99_999));
    const turn = launches.findIndex(([size]) => size === global);

    test.each(["branches", "loops", "meetings", "memory"])("%s", (kernel) => {
      const expected = input.map(() => 0);
      interpret(flow, kernel, range, [expected, input], { subGroupWidth: width });
      for (const levels of backendLevels) {
        const runner = levels[turn % levels.length];
        const got = input.map(() => 0);
        runner.run(flow, kernel, range, [got, input], kind);
        expect(got, runner.name).toEqual(expected);
      }
    });
  },
);

test.each(backends)("sub-groups wait for each other on $name", (runner) => {
  const local = 100;
  const input = Uint32Array.from({ length: 2 * local }, (_, id) => 1000 * id);
  const out = input.map(() => 0);
  runner.run(flow, "relay", { global: [2 * local], local: [local] }, [out, input]);
  const count = Math.ceil(local / width);
  const before = (id: number) => count - 1 - Math.floor((id % local) / width);
  expect(out).toEqual(input.map((x, id) => x + count + 2 * before(id)));
});
