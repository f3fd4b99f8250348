/** What the ids of a module stand for, outside its functions. */
import type { Overload } from "../builtins/overload.js";
import type { FunctionDecl } from "../frontend/ast.js";
import { MAX_ALIGNMENT } from "../frontend/limits.js";
import type { ModuleSymbols } from "../frontend/lower/module.js";
import type { CType, FunctionType, PointerType } from "../frontend/types/types.js";
import type { BlockKernel } from "./block-kernels.js";
import { demand, refuse } from "./errors.js";
import type { Claims } from "./features.js";
import { knownInteger, type Operand } from "./operand.js";
import type { Outline } from "./outline.js";

export interface SpirvTarget extends Claims {
  hasFma: boolean;
  subGroupWidth: number;
}

/** A table stays a tree, since few are ever needed as scalars. */
export type Constant =
  /** Each value is a constant, or a pure expression of constants and of variables' addresses. */
  | Operand
  | { readonly type: CType; readonly members: Constant[] }
  | { readonly type: CType; readonly fill: "zero" | "undef" };

export interface Callable {
  /** As the module has it. */
  type: FunctionType;
  /** As OpenCL C would declare it: a `ByVal` pointer is a struct, and an array is inside one. */
  declaration: FunctionDecl;
  parameterIds: number[];
}

export type Definition =
  | { kind: "type"; type: CType }
  | { kind: "constant"; constant: Constant }
  | { kind: "function"; callable: Callable }
  | { kind: "set"; name: string }
  /** Each function that uses one of these gets a private copy. */
  | { kind: "builtin"; type: CType; builtIn: number }
  | { kind: "private"; type: CType; align: number; initializer: Constant | undefined };

export function checkAlignment(align: number): number {
  const isValid = align <= MAX_ALIGNMENT && Number.isInteger(Math.log2(align));
  if (!isValid) refuse(`the alignment ${align} is not a power of two up to ${MAX_ALIGNMENT}`);
  return align;
}

export class ModuleScope {
  readonly definitions = new Map<number, Definition>();
  /** Announced, and not yet defined. */
  readonly forwardPointers = new Map<number, PointerType>();
  /** By the function that is enqueued. */
  readonly blockKernels = new Map<Callable, BlockKernel>();
  variableBytes = 0;
  hasImages = false;

  constructor(
    readonly outline: Outline,
    readonly symbols: ModuleSymbols,
    readonly target: SpirvTarget,
    readonly specialization: ReadonlyMap<number, bigint>,
    readonly findBuiltin: (name: string) => Overload[],
  ) {}

  define(id: number, definition: Definition): void {
    if (this.definitions.has(id)) refuse(`%${id} is defined twice`);
    this.definitions.set(id, definition);
  }

  get<Kind extends Definition["kind"]>(id: number, kind: Kind): Definition & { kind: Kind } {
    const definition = this.definitions.get(id);
    if (definition?.kind !== kind) refuse(`%${id} is not a ${kind} that the module has defined`);
    return definition as Definition & { kind: Kind };
  }

  type(id: number): CType {
    return this.forwardPointers.get(id) ?? this.get(id, "type").type;
  }

  constant(id: number): Constant {
    return this.get(id, "constant").constant;
  }

  integer(id: number): number {
    const constant = this.constant(id);
    if ("fill" in constant && constant.type.kind === "integer") return 0;
    const value = "values" in constant ? knownInteger(constant) : undefined;
    demand(value !== undefined, `%${id} is not an integer constant`);
    return value;
  }

  /** Of the variable `id`, which holds a value of this type. */
  alignment(id: number, type: CType): number {
    const { alignment, alignmentId } = this.outline.decorations(id);
    const asked = alignmentId === undefined ? alignment : this.integer(alignmentId);
    return Math.max(type.align, checkAlignment(asked || 1));
  }
}
