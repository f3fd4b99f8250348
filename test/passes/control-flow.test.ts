/** Random graphs, irreducible ones too, against the definitions and against the interpreter. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { dominatorTree } from "../../src/compiler/analysis/dominators.js";
import { findLoops } from "../../src/compiler/analysis/loops.js";
import { interpretKernel } from "../../src/compiler/ir/interpreter.js";
import { type Block, type Module, successors } from "../../src/compiler/ir/ir.js";
import { Memory } from "../../src/compiler/ir/memory.js";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { promoteVariables } from "../../src/compiler/passes/promote.js";
import { Random } from "../generated/random.js";
import { optimizeModule } from "../support/canonical-form.js";

const ITEMS = 8;

/** Each block mixes two of four variables. Edges that go back burn fuel, so the kernel ends. */
function randomGraph(random: Random) {
  const count = random.between(2, 14);
  const lines = [
    "func @entry(): void export {",
    "start:",
    ...["v0", "v1", "v2", "v3", "fuel"].map(
      (name) => `%${name}: ptr.private = alloca size 4 align 4`,
    ),
    "%id: i64 = workitem global_id i32 0",
    "%seed: i32 = trunc %id",
    ...["%v0, %seed", "%v1, i32 5", "%v2, i32 77", "%v3, %seed", "%fuel, i32 0"].map(
      (operands) => `store ${operands} align 4`,
    ),
    "jump b0",
  ];
  for (let i = 0; i < count; i++) {
    const variable = () => `%v${random.between(0, 3)}`;
    const forward = random.between(i + 1, count);
    const other = random.between(0, count);
    lines.push(`b${i}:`, `%a${i}: i32 = load ${variable()} align 4`);
    if (random.chance(0.7)) {
      lines.push(
        `%b${i}: i32 = load ${variable()} align 4`,
        `%m${i}: i32 = mul %a${i}, i32 ${2 * i + 3}`,
        `%s${i}: i32 = add %m${i}, %b${i}`,
        `store ${variable()}, %s${i} align 4`,
      );
    }
    lines.push(
      `%t${i}: i32 = and %a${i}, i32 ${random.between(1, 6)}`,
      `%c${i}: i1 = ne %t${i}, i32 0`,
    );
    if (other === forward || random.chance(0.2)) lines.push(`jump b${forward}`);
    else if (other > i) lines.push(`branch %c${i}, b${forward}, b${other}`);
    else {
      lines.push(
        `%f${i}: i32 = load %fuel align 4`,
        `%g${i}: i32 = add %f${i}, i32 1`,
        `store %fuel, %g${i} align 4`,
        `%h${i}: i1 = slt %f${i}, i32 ${random.between(1, 12)}`,
        `%k${i}: i1 = and %h${i}, ${random.pick([`%c${i}`, "i1 1"])}`,
        `branch %k${i}, b${other}, b${forward}`,
      );
    }
  }
  lines.push(
    `b${count}:`,
    "%arguments: ptr.constant = launch arguments",
    "%out: ptr.global = load %arguments align 8",
    "%offset: i64 = shl %id, i64 4",
    "%row: ptr.global = ptradd %out, %offset",
    ...[0, 1, 2, 3].flatMap((i) => [
      `%r${i}: i32 = load %v${i} align 4`,
      `%p${i}: ptr.global = ptradd %row, i64 ${4 * i}`,
      `store %p${i}, %r${i} align 4`,
    ]),
    "return",
    "}",
    "kernel @entry",
  );
  return parseModule(lines.join("\n"));
}

function results(module: Module) {
  const memory = new Memory();
  const out = new Uint8Array(16 * ITEMS);
  interpretKernel(module, module.kernels[0], {
    range: { workDim: 1, globalSize: [ITEMS, 1, 1], globalOffset: [0, 0, 0] },
    memory,
    arguments: new Uint8Array(BigUint64Array.of(memory.map("out", out)).buffer),
    localArgumentBytes: 0,
    fusesMad: true,
  });
  return [...new Int32Array(out.buffer)];
}

function reachable(start: Block, avoided?: Block) {
  const blocks = new Set(start === avoided ? [] : [start]);
  for (const block of blocks) {
    for (const target of successors(block)) if (target !== avoided) blocks.add(target);
  }
  return blocks;
}

function forRandomGraphs(check: (module: Module, random: Random) => void) {
  const property = fc.property(fc.nat(), (seed) => {
    const random = new Random(seed);
    check(randomGraph(random), random);
  });
  const numRuns = Number(process.env.WEFTCL_TEST_RUNS ?? 400);
  fc.assert(property, { seed: 2, numRuns, endOnFailure: true });
}

test("a block dominates those that cannot be reached without it", () => {
  forRandomGraphs(({ funcs: [fn] }) => {
    const tree = dominatorTree(fn);
    const blocks = [...reachable(fn.blocks[0])];
    for (const a of blocks) {
      const without = reachable(fn.blocks[0], a);
      expect(blocks.map((b) => tree.dominates(a, b))).toEqual(blocks.map((b) => !without.has(b)));
    }
  });
});

test("a loop holds its header and what reaches a latch without it", () => {
  forRandomGraphs(({ funcs: [fn] }) => {
    const tree = dominatorTree(fn);
    for (const { header, latches, blocks } of findLoops(fn, tree).loops) {
      const belongs = (block: Block) =>
        block === header || latches.some((latch) => reachable(block, header).has(latch));
      expect(tree.order.map((block) => blocks.has(block))).toEqual(tree.order.map(belongs));
    }
  });
});

test("optimizing any graph gives the canonical form and the same results", () => {
  forRandomGraphs((module, random) => {
    const expected = results(module);
    // Input in SSA form brings phis to the cycles that have several entries.
    if (random.chance(0.5)) {
      const [fn] = module.funcs;
      fn.blocks = [...reachable(fn.blocks[0])];
      promoteVariables(fn);
    }
    expect(results(optimizeModule(module))).toEqual(expected);
  });
});
