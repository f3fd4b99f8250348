/** Graphs of any form become structured code that takes the same path. */
import { expect, test } from "vitest";
import { CompileLimitError } from "../../src/compiler/limits.js";
import { literal, register } from "../../src/compiler/spmd/lane-ir.js";
import { range } from "../../src/compiler/wasm/formats.js";
import { Cells, compile, DATA, randomBits } from "./support.js";

const cells = new Cells();
const MULTIPLIER = 0x2c9277b5;

/** Each node mixes its number into a state, whose sign picks the next node, until `steps` are done. */
function compileWalk(graph: number[][], steps: number) {
  return compile(1, (builder, data, seed) => {
    const [state, count] = [register("i32", false), register("i32", false)];
    const nodes = graph.map(() => builder.newBlock());
    const done = builder.newBlock();
    const factor = builder.binary("add", builder.cast("trunc", seed, "i32"), MULTIPLIER);
    builder.assign(state, literal("i32", 1));
    builder.assign(count, literal("i32", 0));
    builder.jump(nodes[0]);
    graph.forEach(([first, second], node) => {
      builder.block = nodes[node];
      builder.assign(state, builder.binary("add", builder.binary("mul", state, factor), node));
      builder.assign(count, builder.binary("add", count, 1));
      const onward = builder.newBlock();
      builder.branch(builder.compare("ult", count, steps), onward, done);
      builder.block = onward;
      if (second === undefined) builder.jump(nodes[first]);
      else builder.branch(builder.compare("slt", state, 0), nodes[first], nodes[second]);
    });
    builder.block = done;
    builder.store(data, state);
  });
}

function checkWalk(graph: number[][], steps: number, story?: string) {
  const run = compileWalk(graph, steps);
  for (const seed of [0, 2, 4]) {
    let [state, node] = [1, 0];
    for (let step = 0; step < steps; step++) {
      state = (Math.imul(state, MULTIPLIER + seed) + node) | 0;
      node = graph[node].at(state < 0 ? 0 : -1) as number;
    }
    run(DATA, seed);
    expect(cells.read("i32", DATA, 1), story).toEqual([BigInt(state >>> 0)]);
  }
}

test("random graphs, irreducible ones among them", () => {
  const bits = randomBits(1);
  for (const turn of range(400)) {
    const count = 1 + (turn % 24);
    const target = () => Number(bits(16)) % count;
    const graph = range(count).map(() => range(bits(2) === 0n ? 1 : 2).map(target));
    checkWalk(graph, 200, JSON.stringify(graph));
  }
});

test("20,000 blocks in a loop take no recursion, and share their locals", () => {
  const count = 10_000;
  checkWalk(
    range(count).map((node) => [(node + 1) % count, (node + 2) % count]),
    2 * count,
  );
});

test("loops nested too deep are refused", () => {
  const graph = range(1100).map((node) => [Math.min(node + 1, 1099), Math.max(node - 1, 0)]);
  expect(() => compileWalk(graph, 1)).toThrow(CompileLimitError);
});

test("more live values than a function can have locals are refused", () => {
  const tooMany = () =>
    compile(16, (builder, data) => {
      const values = range(6300).map(() => builder.load("i64", true, data, "ordinary"));
      for (const value of values) builder.store(data, value);
    });
  expect(tooMany).toThrow(/^kernel 'k' needs \d+ locals of WebAssembly; the limit is 50000$/);
});
