/** What the checks share while one translation unit is read: scopes, settings and the log. */
import type { Overload } from "../../builtins/overload.js";
import type { Log, Span } from "../../diagnostics.js";
import type { Const } from "../../ir/ir.js";
import type { BlockLiteral, Expr, FunctionDecl, TranslationUnit, Variable } from "../ast.js";
import { builtinType } from "../types/names.js";
import {
  type BlockType,
  type CType,
  errorType,
  type IntegerType,
  type PointerType,
  pointerTo,
  type Qualified,
  type RecordType,
} from "../types/types.js";

/** A block variable, which is only a name for its literal. */
export interface BlockBinding {
  readonly kind: "block";
  readonly span: Span;
  readonly type: BlockType;
  /** It lasts only as long as its scope. */
  readonly isAutomatic: boolean;
  /** Absent after an error. */
  literal: BlockLiteral | undefined;
}

/** What an ordinary identifier stands for. */
export type Binding =
  | Variable
  | BlockBinding
  | { kind: "functions"; span: Span; overloads: FunctionDecl[] }
  | { kind: "typedef"; span?: Span; declared: Qualified }
  | { kind: "enumerator"; span: Span; type: IntegerType; value: Const }
  /** Reported as unknown once already. */
  | { kind: "undeclared"; span: Span };

export type Tag = RecordType | { keyword: "enum"; isDefined: boolean; type: IntegerType };

export class Scope {
  readonly names = new Map<string, Binding>();
  tags: Map<string, Tag> | undefined;
  /** The literal whose parameters and outermost variables it holds. */
  block: BlockLiteral | undefined;

  constructor(readonly parent?: Scope) {}
}

export interface Dialect {
  extensions: readonly string[];
  /** The optional features of OpenCL C 3.0 that this build may use. */
  features: readonly string[];
  /** Those that the device has, in whichever version of the language. */
  deviceFeatures: readonly string[];
  singlePrecisionConstants: boolean;
  /** `omitsHalf` is as in `BuiltinOptions`. */
  findBuiltin(name: string, omitsHalf?: boolean): Overload[];
  /** Present for the builtin library's own code. */
  library?: { hasFma: boolean; lookUp(name: string): Binding | undefined };
}

export class Checker {
  readonly unit: TranslationUnit = { functions: [], variables: [] };
  readonly fileScope = new Scope();
  scope = this.fileScope;
  /** Functions and variables with linkage, whichever scope declared them. */
  readonly linked = new Map<string, Binding>();
  /** The function whose body is being read. */
  fn: FunctionDecl | undefined;
  /** `#pragma OPENCL FP_CONTRACT`. */
  contracts: boolean;
  /** `#pragma pack`: the limit in force is the last. */
  readonly packLimits = [Infinity];
  /** Of the `__constant` and `__global` variables. */
  staticBytes = 0;
  readonly hasGenericSpace: boolean;
  readonly hasGlobalVariables: boolean;

  constructor(
    readonly log: Log,
    readonly dialect: Dialect,
  ) {
    this.contracts = !dialect.library;
    this.hasGenericSpace = dialect.features.includes("__opencl_c_generic_address_space");
    this.hasGlobalVariables = dialect.features.includes(
      "__opencl_c_program_scope_global_variables",
    );
  }

  /** The library names the generic space, though its unqualified pointers are private. */
  get mayNameGenericSpace(): boolean {
    return this.hasGenericSpace || this.dialect.library !== undefined;
  }

  /** The library is the same on every device, so it has them all. */
  hasFeature(feature: string): boolean {
    return this.dialect.library !== undefined || this.dialect.features.includes(feature);
  }

  /** How a program gets a feature that this build lacks. */
  featureHint(feature: string): string {
    return this.dialect.deviceFeatures.includes(feature)
      ? "build with -cl-std=CL2.0 or -cl-std=CL3.0"
      : `this device lacks the feature ${feature}`;
  }

  /** A pointer as a declarator writes it. */
  declaredPointer(target: Qualified): PointerType {
    return pointerTo(
      this.hasGenericSpace ? { ...target, space: target.space ?? "generic" } : target,
    );
  }

  enterScope(): void {
    this.scope = new Scope(this.scope);
  }

  leaveScope(): void {
    this.scope = this.scope.parent ?? this.fileScope;
  }

  /** Built-in names lie outside the file's scope, so a program may declare its own over them. */
  lookUp(name: string): Binding | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      const binding = scope.names.get(name);
      if (binding) return binding;
    }
    const type = builtinType(name);
    if (type) return { kind: "typedef", declared: { type, isAtomic: name.startsWith("atomic_") } };
    return this.dialect.library?.lookUp(name);
  }

  lookUpTag(name: string): Tag | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = scope.parent) {
      const tag = scope.tags?.get(name);
      if (tag) return tag;
    }
    return undefined;
  }

  bind(name: string, span: Span, binding: Binding): void {
    const earlier = this.scope.names.get(name);
    if (earlier && earlier.kind !== "undeclared") {
      this.conflict(span, `'${name}' is already declared in this scope`, earlier.span);
    }
    this.scope.names.set(name, binding);
  }

  bindTag(name: string, tag: Tag): void {
    this.scope.tags ??= new Map();
    this.scope.tags.set(name, tag);
  }

  conflict(span: Span, message: string, earlier: Span | undefined): void {
    this.log.error(span, message);
    if (earlier) this.log.note(earlier, "the earlier one is here");
  }

  /** Reports an error, and gives the expression that stands in for the wrong one. */
  error(span: Span, message: string, hint?: string): Expr {
    this.log.error(span, message, hint ? { hint } : {});
    return errorExpr(span);
  }

  /** Reports an error, and gives the type that stands in for the wrong one. */
  typeError(span: Span, message: string, hint?: string): CType {
    return this.error(span, message, hint).type;
  }
}

export function errorExpr(span: Span): Expr {
  return { kind: "error", type: errorType, span };
}

export function isError(typed: { type: CType }): boolean {
  return typed.type.kind === "error";
}
