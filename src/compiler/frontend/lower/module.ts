/**
 * Lowers a checked translation unit to a module.
 *
 * Only what the roots can reach is lowered, builtins included: headers bring in hundreds of
 * functions that a given kernel never calls.
 */
import type { Func, Global, Kernel, Module } from "../../ir/ir.js";
import { type AddressSpace, pointerTo } from "../../ir/types.js";
import type { BlockLiteral, Callee, FunctionDecl, TranslationUnit, Variable } from "../ast.js";
import { typeName } from "../types/names.js";
import { irSignature, passedTypes, returnsInMemory } from "./calls.js";
import { Emitter, type Symbols } from "./emitter.js";
import { lowerBlockKernel } from "./enqueue.js";
import { lowerKernel } from "./kernels.js";
import { inMemory } from "./memory.js";
import { emitReturn, lowerStatement } from "./statements.js";
import { declareParameter } from "./variables.js";

export interface LoweringOptions {
  /** Whether another module may be linked to this one, and so needs all that it exports. */
  keepsExports: boolean;
  flushSubnormals: boolean;
  libraryFunction(symbol: string): FunctionDecl;
}

/** The names of builtins and of overloads are not identifiers, so no plain function has one. */
function linkName({ name, type, isOverloadable, isLibrary, isKernel }: FunctionDecl): string {
  if (isLibrary) return `${name}.builtin`;
  if (!isOverloadable || isKernel) return name;
  return `${name}(${type.params.map((param) => typeName(param.declared.type)).join(", ")})`;
}

function lowerBody(func: Func, declaration: FunctionDecl, symbols: Symbols): void {
  const { definition, type } = declaration;
  if (!definition) return;
  const e = new Emitter(func, symbols, !declaration.isLibrary);
  let next = 0;
  if (returnsInMemory(type.result)) {
    e.result = { base: func.params[next++], offset: 0, align: type.result.align, volatile: false };
  }
  for (const variable of definition.params) {
    const { type, isVolatile = false } = variable.declared;
    const values = passedTypes(type).map(() => func.params[next++]);
    e.at(variable.span);
    if (type.kind === "record") {
      const address = { base: values[0], offset: 0, align: type.align, volatile: isVolatile };
      e.locals.set(variable, inMemory(address));
    } else {
      declareParameter(e, variable, values);
    }
  }
  lowerStatement(e, definition.body);
  emitReturn(e);
  e.finish();
}

export class ModuleSymbols implements Symbols {
  readonly declarations = new Map<Func, FunctionDecl>();
  /** Of the blocks that are enqueued, by their handles. */
  readonly blockKernels = new Map<Global, Kernel>();
  private readonly enqueued = new Map<BlockLiteral, Kernel>();
  private readonly funcs = new Map<FunctionDecl, Func>();
  private readonly globals = new Map<Variable, Global>();
  private readonly variables = new Map<Global, Variable>();

  constructor(readonly options: LoweringOptions) {}

  declaration(callee: Callee): FunctionDecl {
    if (callee.kind === "function") return callee.declaration;
    return this.options.libraryFunction(callee.symbol);
  }

  func(declaration: FunctionDecl): Func {
    let func = this.funcs.get(declaration);
    if (!func) {
      const { params, result } = irSignature(declaration.type);
      func = {
        name: linkName(declaration),
        linkage: declaration.definition ? declaration.linkage : "import",
        params: params.map((type) => ({ op: "param", type })),
        result,
        blocks: [],
      };
      this.funcs.set(declaration, func);
      this.declarations.set(func, declaration);
    }
    return func;
  }

  blockKernel(literal: BlockLiteral): Kernel {
    let kernel = this.enqueued.get(literal);
    if (!kernel) {
      const { declaration, captures } = literal;
      kernel = lowerBlockKernel(declaration, captures.size, this, this.func(declaration));
      this.enqueued.set(literal, kernel);
    }
    return kernel;
  }

  global(variable: Variable): Global {
    let global = this.globals.get(variable);
    if (!global) {
      const { name, linkage, align, data, declared } = variable;
      const { type } = declared;
      const space = this.homeOf(variable);
      global = {
        op: "global",
        type: pointerTo(space),
        name: linkage === "shared" ? `${name}.builtin` : name,
        linkage: data || space === "local" ? linkage : "import",
        size: type.size,
        align,
        // Until `relocate` adds its pointers, the bytes are not all of a variable's contents.
        data: data?.relocations.length === 0 ? data.bytes : undefined,
        relocations: [],
      };
      this.globals.set(variable, global);
      this.variables.set(global, variable);
    }
    return global;
  }

  /** A `const` table that nothing can point to is as good as `__constant`, whose loads fold. */
  private homeOf({ declared, addressed, linkage }: Variable): AddressSpace {
    const { space = "constant", isConst, isVolatile } = declared;
    const isHidden = !addressed && (linkage === "internal" || !this.options.keepsExports);
    return space === "global" && isConst && !isVolatile && isHidden ? "constant" : space;
  }

  /** Apart from `global`, so that a chain of variables pointing to each other needs no recursion. */
  relocate(global: Global): void {
    const data = this.variables.get(global)?.data;
    if (!data) return;
    global.data = data.bytes;
    global.relocations = data.relocations.map(({ offset, target, addend }) => ({
      offset,
      target: this.global(target),
      addend,
    }));
  }
}

export function lowerModule(unit: TranslationUnit, options: LoweringOptions): Module {
  const symbols = new ModuleSymbols(options);
  const defined = unit.functions.filter((fn) => fn.definition);
  const kernels: Kernel[] = defined.filter((fn) => fn.isKernel).map((k) => lowerKernel(k, symbols));
  const funcs = new Set(kernels.map((kernel) => kernel.entry));
  const globals = new Set<Global>();
  if (options.keepsExports) {
    for (const fn of defined) if (fn.linkage !== "internal") funcs.add(symbols.func(fn));
    for (const variable of unit.variables) {
      if (variable.data && variable.linkage !== "internal") globals.add(symbols.global(variable));
    }
  }
  return completeModule(symbols, kernels, funcs, globals);
}

/** Adds all that the given functions and variables reach, and lowers what has a definition. */
export function completeModule(
  symbols: ModuleSymbols,
  kernels: Kernel[],
  funcs: Set<Func>,
  globals: Set<Global>,
): Module {
  // Both sets grow while they are walked.
  for (const func of funcs) {
    const declaration = symbols.declarations.get(func);
    if (declaration) lowerBody(func, declaration, symbols);
    addReferences(func, symbols, funcs, globals);
  }
  const blocks = [...globals].flatMap((global) => symbols.blockKernels.get(global) ?? []);
  for (const global of globals) {
    symbols.relocate(global);
    for (const { target } of global.relocations) globals.add(target);
  }
  const { flushSubnormals } = symbols.options;
  return {
    globals: [...globals],
    funcs: [...funcs],
    kernels: [...kernels, ...blocks],
    flushSubnormals,
  };
}

function addReferences(
  func: Func,
  symbols: ModuleSymbols,
  funcs: Set<Func>,
  globals: Set<Global>,
): void {
  for (const block of func.blocks) {
    for (const inst of block.insts) {
      if (inst.op === "call") funcs.add(inst.callee);
      for (const arg of inst.args) {
        if (arg.op !== "global") continue;
        globals.add(arg);
        const enqueued = symbols.blockKernels.get(arg);
        if (enqueued) funcs.add(enqueued.entry);
      }
    }
  }
}
