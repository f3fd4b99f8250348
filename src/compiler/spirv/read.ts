/**
 * From SPIR-V to an IR module. The reader checks all that the rest of the compiler relies on, so it
 * takes modules that no validator has seen.
 */
import { BuildStopped, type Diagnostic, Log } from "../diagnostics.js";
import { libraryFor } from "../frontend/library.js";
import { completeModule, ModuleSymbols } from "../frontend/lower/module.js";
import type { Global, Module } from "../ir/ir.js";
import { link } from "../link.js";
import type { BuildOptions } from "../options.js";
import { isClangsBlock } from "./block-kernels.js";
import { readConstant, readVariable } from "./constants.js";
import { readFunction } from "./control-flow.js";
import { demand, refuse, SpirvError } from "./errors.js";
import { instructionSets, STANDARD_SET, spirvCapabilities, spirvExtensions } from "./features.js";
import { declareFunction } from "./functions.js";
import { KernelReader } from "./kernels.js";
import { capabilityNames } from "./names.js";
import { type EntryPoint, Outline } from "./outline.js";
import { ModuleScope, type SpirvTarget } from "./scope.js";
import { announcePointer, readType } from "./types.js";
import type { Instruction } from "./words.js";

export interface SpirvUnit {
  readonly words: Uint32Array;
  /** The bits of the specialization constants that have been set, by their `SpecId`. */
  readonly constants: ReadonlyMap<number, bigint>;
}

function checkRequirement(scope: ModuleScope, inst: Instruction, capabilities: number[]): void {
  if (inst.name === "Capability") {
    const code = inst.next();
    if (capabilities.includes(code)) return;
    refuse(`the capability ${capabilityNames().get(code) ?? code} is not supported`);
  } else if (inst.name === "Extension") {
    const name = inst.text();
    demand(spirvExtensions(scope.target).includes(name), `the extension ${name} is not supported`);
  } else {
    const [id, name] = [inst.next(), inst.text()];
    demand(instructionSets.includes(name), `the instruction set ${name} is not supported`);
    scope.define(id, { kind: "set", name });
  }
}

function readDefinition(scope: ModuleScope, inst: Instruction): Global | undefined {
  const { name } = inst;
  if (name === "Variable") return readVariable(scope, inst);
  if (name === "TypeForwardPointer") announcePointer(scope, inst);
  else if (name.startsWith("Type")) readType(scope, inst);
  else if (name.includes("Constant") || name === "Undef") readConstant(scope, inst);
  else {
    const isDebug = name === "ExtInst" && scope.get(inst.rest()[2], "set").name !== STANDARD_SET;
    demand(isDebug, "this instruction is not supported outside a function");
  }
  return undefined;
}

/** A module that was cut between two instructions has lost what its first part speaks of. */
function checkWhole({ outline, definitions, forwardPointers }: ModuleScope): void {
  for (const [id, { linkage }] of outline.decorated) {
    if (!linkage || definitions.has(id)) continue;
    refuse(`the module is cut short: no OpFunction or OpVariable defines '${linkage.name}'`);
  }
  demand(forwardPointers.size === 0, "an OpTypeForwardPointer has no OpTypePointer");
  const isEmpty = outline.entryPoints.length === 0 && outline.definitions.length === 0;
  const mayLink = outline.requirements.some(
    (inst) =>
      inst.name === "Capability" && capabilityNames().get(inst.again().next()) === "Linkage",
  );
  demand(!isEmpty || mayLink, "the module has no OpEntryPoint");
}

function isBlock(scope: ModuleScope, { id, name }: EntryPoint): boolean {
  const { callable } = scope.get(id, "function");
  return scope.blockKernels.has(callable) || isClangsBlock(name, callable.type);
}

function readModule(unit: SpirvUnit, options: BuildOptions, target: SpirvTarget): Module {
  const outline = new Outline(unit.words);
  const library = libraryFor(target.hasFma);
  const symbols = new ModuleSymbols({
    keepsExports: true,
    flushSubnormals: options.flushSubnormals,
    libraryFunction: (symbol) => library.findFunction(symbol),
  });
  const scope = new ModuleScope(outline, symbols, target, unit.constants, (name) =>
    library.findBuiltin(name, options.fastRelaxedMath),
  );
  const capabilities = spirvCapabilities(target);
  for (const inst of outline.requirements)
    inst.blame(() => checkRequirement(scope, inst, capabilities));
  outline.checkModels();

  const globals = outline.definitions.flatMap(
    (inst) => inst.blame(() => readDefinition(scope, inst)) ?? [],
  );
  const callables = outline.functions.map((fn) => fn.head.blame(() => declareFunction(scope, fn)));
  const funcs = callables.map(({ declaration }) => symbols.func(declaration));
  for (const [index, fn] of outline.functions.entries()) {
    if (funcs[index].linkage !== "import")
      fn.head.blame(() => readFunction(scope, fn, callables[index]));
  }
  const reader = new KernelReader(scope);
  const kernels = outline.entryPoints.flatMap((entry) =>
    entry.inst.blame(() => (isBlock(scope, entry) ? [] : reader.read(entry))),
  );
  checkWhole(scope);

  const exported = <T extends { linkage: string }>(all: T[]): T[] =>
    all.filter(({ linkage }) => linkage === "export" || linkage === "shared");
  const roots = new Set([...kernels.map(({ entry }) => entry), ...exported(funcs)]);
  return completeModule(symbols, kernels, roots, new Set(exported(globals)));
}

/** Gives a unit that is to be linked with others, or a whole program. It has no module after an error. */
export function translateSpirv(
  unit: SpirvUnit,
  options: BuildOptions,
  target: SpirvTarget,
  goal: "unit" | "program",
): { module?: Module; diagnostics: Diagnostic[] } {
  const log = new Log(options.warnings);
  const { diagnostics } = log;
  try {
    const module = readModule(unit, options, target);
    return {
      module: goal === "unit" ? module : link([module], log, { library: false }),
      diagnostics,
    };
  } catch (error) {
    if (error instanceof SpirvError) log.error(undefined, error.message);
    else if (!(error instanceof BuildStopped)) throw error;
    return { diagnostics };
  }
}
