/**
 * Joins modules into one, and binds each import to its definition.
 *
 * Leaves: the inputs unchanged, though the result of linking one module shares that module's
 *         functions and variables, and runs its constructors on them. A library keeps every
 *         definition and may still have imports. Any other result holds only what its kernels
 *         reach, and has no imports.
 */
import type { Log } from "./diagnostics.js";
import { hostKernels } from "./enqueue/contract.js";
import { linkBlocks } from "./enqueue/link-blocks.js";
import { copyBlocks, type Rebind } from "./ir/copy-body.js";
import type { Func, Global, Kernel, Module } from "./ir/ir.js";
import { findRecursion, isFunc, type ModuleSymbol, referenceGraph } from "./ir/symbols.js";
import { spaceOf } from "./ir/types.js";
import { runInitializers } from "./run-initializers.js";

const strengths = { import: 0, shared: 1, export: 2, internal: 2 };

/** Two declarations of one symbol agree when this text is the same. */
function describe(symbol: ModuleSymbol): string {
  if (!isFunc(symbol)) return `a variable in ${spaceOf(symbol.type)} memory`;
  return `a function (${symbol.params.map(({ type }) => type).join(", ")}) -> ${symbol.result}`;
}

/** For each name that modules share, the definition that serves them all, or else an import. */
function chooseDefinitions(symbols: ModuleSymbol[], log: Log): Map<string, ModuleSymbol> {
  const chosen = new Map<string, ModuleSymbol>();
  for (const symbol of symbols) {
    if (symbol.linkage === "internal") continue;
    const rival = chosen.get(symbol.name);
    if (rival?.linkage === "export" && symbol.linkage === "export") {
      log.error(undefined, `'${symbol.name}' is defined in more than one program`, {
        hint: "declare it 'static', or keep only one definition",
      });
    } else if (rival && describe(rival) !== describe(symbol)) {
      log.error(undefined, `the programs declare '${symbol.name}' with different types`, {
        hint: `it is ${describe(rival)} in one and ${describe(symbol)} in another`,
      });
    } else if (!rival || strengths[symbol.linkage] > strengths[rival.linkage]) {
      chosen.set(symbol.name, symbol);
    }
  }
  return chosen;
}

function rebindKernel(kernel: Kernel, rebind: Rebind): Kernel {
  const copy = { ...kernel, entry: rebind(kernel.entry) };
  return kernel.block ? { ...copy, block: { handle: rebind(kernel.block.handle) } } : copy;
}

/** Copies the chosen symbols into one module, in which every reference is to a copy. */
function merge(modules: Module[], log: Log): Module {
  const symbols = modules.flatMap((module) => [...module.globals, ...module.funcs]);
  const chosen = chooseDefinitions(symbols, log);
  const resolve = (symbol: ModuleSymbol): ModuleSymbol =>
    symbol.linkage === "internal" ? symbol : (chosen.get(symbol.name) as ModuleSymbol);
  const copies = new Map(symbols.map(resolve).map((symbol) => [symbol, { ...symbol }]));
  const rebind: Rebind = (symbol) => copies.get(resolve(symbol)) as typeof symbol;

  const funcs: Func[] = [];
  const globals: Global[] = [];
  for (const copy of copies.values()) {
    if (isFunc(copy)) {
      copy.blocks = copyBlocks(copy.blocks, rebind);
      funcs.push(copy);
    } else {
      copy.relocations = copy.relocations.map((old) => ({ ...old, target: rebind(old.target) }));
      globals.push(copy);
    }
  }
  const kernels = modules
    .flatMap((module) => module.kernels)
    .map((kernel) => rebindKernel(kernel, rebind));
  // The mode is the whole kernel's, so code that was not built to flush forbids it.
  const flushSubnormals = modules.every((module) => module.flushSubnormals);
  return { globals, funcs, kernels, flushSubnormals };
}

function callableKernels(module: Module): Kernel[] {
  return module.kernels.filter((kernel) => !kernel.isInitializer);
}

function checkKernelNames(module: Module, log: Log): void {
  const names = new Set<string>();
  const named = callableKernels(module).filter(({ block }) => !block);
  for (const { name } of named.map(({ signature }) => signature)) {
    if (names.has(name))
      log.error(undefined, `kernel '${name}' is defined in more than one program`);
    names.add(name);
  }
}

/** Gives `undefined` after logging an error. */
export function link(
  modules: Module[],
  log: Log,
  options: { library: boolean },
): Module | undefined {
  const errorsBefore = log.errorCount;
  const module = modules.length === 1 ? modules[0] : merge(modules, log);
  if (log.errorCount === errorsBefore) checkKernelNames(module, log);
  if (log.errorCount > errorsBefore) return undefined;

  const graph = referenceGraph(
    options.library
      ? [...module.globals, ...module.funcs]
      : hostKernels(module).map(({ entry }) => entry),
    module.kernels,
  );
  for (const symbol of options.library ? [] : graph.keys()) {
    if (symbol.linkage !== "import") continue;
    const kind = isFunc(symbol) ? "function" : "variable";
    log.error(undefined, `${kind} '${symbol.name}' is used but never defined`);
  }
  const cycle = findRecursion(graph);
  if (cycle) {
    log.error(undefined, `'${cycle[0].name}' is recursive, which OpenCL C does not allow`, {
      hint: `the calls are ${cycle.map(({ name }) => name).join(" -> ")}`,
    });
  }
  if (log.errorCount > errorsBefore) return undefined;

  const linked = {
    ...module,
    globals: module.globals.filter((global) => graph.has(global)),
    funcs: module.funcs.filter((fn) => graph.has(fn)),
    kernels: module.kernels.filter(({ entry }) => graph.has(entry)),
  };
  const initializers = module.kernels.filter((kernel) => kernel.isInitializer);
  if (options.library) return linked;
  if (initializers.length === 0) return linkBlocks(linked);
  if (!runInitializers(linked, initializers, log)) return undefined;
  return link([{ ...linked, kernels: callableKernels(linked) }], log, options);
}
