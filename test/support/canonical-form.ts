/** Checks the form that `optimizeKernel` promises, and runs it with the verifier after each pass. */
import { ok } from "node:assert";
import { dominatorTree } from "../../src/compiler/analysis/dominators.js";
import { exitEdges, findLoops } from "../../src/compiler/analysis/loops.js";
import {
  type Block,
  type Func,
  isInst,
  type Kernel,
  type Module,
  predecessors,
  successors,
  terminator,
} from "../../src/compiler/ir/ir.js";
import { verifyFunc } from "../../src/compiler/ir/verify.js";
import { optimizeKernel } from "../../src/compiler/optimize.js";

export function checkCanonicalForm(fn: Func) {
  const dominators = dominatorTree(fn);
  const forest = findLoops(fn, dominators);
  const all = predecessors(fn);
  const sources = (block: Block) => all.get(block) as Block[];
  ok(
    fn.blocks.every((block, i) => block === dominators.order[i]),
    "blocks are reachable and in reverse postorder",
  );
  ok(fn.blocks.filter((block) => terminator(block).op === "return").length <= 1, "one return");
  const passed = new Set<Block>();
  for (const block of fn.blocks) {
    passed.add(block);
    for (const target of successors(block)) {
      ok(!passed.has(target) || dominators.dominates(target, block), "reducible");
    }
    for (const inst of block.insts) {
      inst.args.forEach((arg, i) => {
        const loop = isInst(arg) ? forest.loopOf(arg.block) : undefined;
        ok(!loop || loop.blocks.has(inst.op === "phi" ? inst.from[i] : block), "LCSSA");
      });
    }
  }
  for (const loop of forest.loops) {
    const entries = sources(loop.header);
    ok(entries.length === 2 && loop.latches.length === 1, "one preheader and one latch");
    ok(
      entries.every((block) => terminator(block).op === "jump"),
      "the preheader and the latch jump",
    );
    for (const { to } of exitEdges(loop)) {
      ok(
        sources(to).every((block) => loop.blocks.has(block)),
        "dedicated exits",
      );
    }
  }
}

function verifyAfter(pass: string, fn: Func) {
  try {
    verifyFunc(fn);
  } catch (cause) {
    throw new Error(`'${pass}' broke the IR`, { cause });
  }
}

/** The same module with each kernel optimized. */
export function optimizeModule(module: Module, hasFma = true): Module {
  const { flushSubnormals } = module;
  const kernels = module.kernels.map((kernel): Kernel => {
    const entry = optimizeKernel(kernel, { hasFma, flushSubnormals, afterPass: verifyAfter });
    checkCanonicalForm(entry);
    return { ...kernel, entry };
  });
  return { ...module, kernels, funcs: kernels.map(({ entry }) => entry) };
}
