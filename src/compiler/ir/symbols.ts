/** How a module's functions and variables refer to one another. */
import type { Func, Global, Kernel } from "./ir.js";

export type ModuleSymbol = Func | Global;

export function isFunc(symbol: ModuleSymbol): symbol is Func {
  return "blocks" in symbol;
}

/** The functions that a symbol calls, and the variables whose address it takes. */
export function references(symbol: ModuleSymbol): Set<ModuleSymbol> {
  if (!isFunc(symbol)) return new Set(symbol.relocations.map(({ target }) => target));
  const found = new Set<ModuleSymbol>();
  for (const block of symbol.blocks) {
    for (const inst of block.insts) {
      if (inst.op === "call") found.add(inst.callee);
      for (const arg of inst.args) if (arg.op === "global") found.add(arg);
    }
  }
  return found;
}

export type ReferenceGraph = Map<ModuleSymbol, Set<ModuleSymbol>>;

/**
 * All the symbols that the roots reach, each with its references. The handle of a block among the
 * `kernels` leads on to its entry, though that is no call.
 */
export function referenceGraph(roots: ModuleSymbol[], kernels: Kernel[] = []): ReferenceGraph {
  const entries = new Map<unknown, Func>(kernels.map(({ block, entry }) => [block?.handle, entry]));
  const graph: ReferenceGraph = new Map();
  const reached = new Set(roots);
  for (const symbol of reached) {
    const targets = references(symbol);
    graph.set(symbol, targets);
    for (const target of targets) reached.add(target);
    reached.add(entries.get(symbol) ?? symbol);
  }
  return graph;
}

/** A chain of calls that ends in the function it starts from, if there is one. */
export function findRecursion(graph: ReferenceGraph): Func[] | undefined {
  const states = new Map<Func, "open" | "done">();
  const path: { fn: Func; callees: Func[] }[] = [];
  const enter = (fn: Func): void => {
    states.set(fn, "open");
    path.push({ fn, callees: [...(graph.get(fn) ?? [])].filter(isFunc) });
  };
  for (const root of graph.keys()) {
    if (isFunc(root) && !states.has(root)) enter(root);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const callee = step.callees.pop();
      if (!callee) {
        states.set(step.fn, "done");
        path.pop();
      } else if (states.get(callee) === "open") {
        const chain = path.map(({ fn }) => fn);
        return [...chain.slice(chain.indexOf(callee)), callee];
      } else if (!states.has(callee)) {
        enter(callee);
      }
    }
  }
  return undefined;
}
