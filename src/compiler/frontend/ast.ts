/**
 * The checked program. Every name is resolved and every conversion is a node, so lowering applies
 * none of the language's typing rules. A tree with an `error` node in it is never lowered.
 */
import type { Span } from "../diagnostics.js";
import type { Const, Linkage } from "../ir/ir.js";
import type { AtomicOp, FenceKind, PureOp, SubGroupOp, WorkItemQuery } from "../ir/ops.js";
import type { CType, Field, FunctionType, Qualified } from "./types/types.js";

export interface StaticData {
  bytes: Uint8Array;
  relocations: { offset: number; target: Variable; addend: number }[];
}

export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  readonly span: Span;
  /** Always names its address space. A variable outside `__private` exists once. */
  declared: Qualified;
  align: number;
  linkage: Linkage;
  /** The first contents of a `__constant` or `__global` variable. */
  data?: StaticData;
  /** Its `data` is the zeros that it has unless a later declaration initializes it. */
  isTentative?: boolean;
  /** The components of a read-only scalar or vector whose initializer is constant. */
  constant?: Const[];
  /** It is written after its declaration, or a jump can pass its initializer. */
  assigned: boolean;
  /** The program can get a pointer into it. */
  addressed: boolean;
  /** It has a subscript that is not a literal. */
  indexed: boolean;
  /** It is a block's copy of a variable outside it. */
  readonly isCaptured?: boolean;
}

export interface KernelAttributes {
  requiredLocalSize?: [number, number, number];
  /** Each attribute's text by its name, for `CL_KERNEL_ATTRIBUTES`. */
  reported?: Record<string, string>;
}

export interface FunctionDecl {
  readonly name: string;
  span: Span;
  type: FunctionType;
  /** What it is if it has a definition; without one it is an import. */
  linkage: Linkage;
  isKernel: boolean;
  isOverloadable: boolean;
  readonly isLibrary: boolean;
  attributes: KernelAttributes;
  definition?: { params: Variable[]; body: Stmt };
  /** The first call of each function that the body calls. */
  readonly calls: Map<FunctionDecl, Span>;
  /** The literal whose body it is. */
  block?: BlockLiteral;
}

export interface Capture {
  /** What is captured, in the function that has the literal. */
  readonly value: Expr;
  /** Holds that value in the same function, from when the literal is evaluated. */
  readonly saved: Variable;
  /** The parameter that it arrives in. */
  readonly inner: Variable;
}

export interface BlockLiteral {
  /** Once its body is read, it takes the captures and then the block's own parameters. */
  readonly declaration: FunctionDecl;
  /** By the variable that the body names. */
  readonly captures: Map<Variable, Capture>;
  readonly infersResult: boolean;
  inferredResult?: CType;
}

export interface TranslationUnit {
  functions: FunctionDecl[];
  variables: Variable[];
}

/** An aggregate's elements are keyed by element or field index, and those left out are zero. */
export type Initializer =
  { kind: "value"; value: Expr } | { kind: "aggregate"; elements: Map<number, Initializer> };

interface Typed {
  readonly type: CType;
  readonly span: Span;
}

/** An lvalue. As an operand it stands for its contents. */
export type Place = Typed & { readonly qualified: Qualified } & (
    | { kind: "variable"; variable: Variable }
    | { kind: "string"; variable: Variable }
    | { kind: "compoundLiteral"; variable: Variable; initializer: Initializer }
    /** A value put in memory, so that a member or a subscript can be taken of it. */
    | { kind: "temporary"; value: Expr }
    | { kind: "dereference"; pointer: Expr }
    | { kind: "member"; base: Place; field: Field }
    /** Of an array or a vector. The index is 64 bits wide. */
    | { kind: "element"; base: Place; index: Expr }
    /** An index may be 3 in a vector of three: such a component is undefined. */
    | { kind: "components"; base: Place; indices: number[] }
  );

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=";

export type Intrinsic =
  | { kind: "pure"; op: PureOp }
  | { kind: "atomic"; operation: AtomicOp }
  | { kind: "workitem"; query: WorkItemQuery }
  | { kind: "subgroup"; operation: SubGroupOp }
  | { kind: "fence"; strength?: FenceKind }
  | { kind: "work_dim" | "arguments" | "barrier" };

/** Evaluates all its operands from left to right, and computes with their values alone. */
export type Operation = Typed & { readonly operands: Expr[] } & (
    | { kind: "convert" }
    /** `as_TYPE`. */
    | { kind: "reinterpret" }
    | { kind: "negate" }
    /** `~`, which on a `bool` is `!`. */
    | { kind: "complement" }
    /** The operands have the result's type. */
    | { kind: "arithmetic"; operator: ArithmeticOperator }
    /** `a * b + c` if the product comes first, and `a + b * c` if not. */
    | { kind: "multiplyAdd"; productFirst: boolean; negateProduct: boolean; negateAddend: boolean }
    /** Gives a `bool` for scalars, and 0 or -1 in each component for vectors. */
    | { kind: "compare"; operator: ComparisonOperator }
    /** A pointer and a 64-bit count of elements. */
    | { kind: "pointerAdd" }
    | { kind: "pointerDifference" }
    /** The components of all operands, in order. */
    | { kind: "concatenate" }
    | { kind: "shuffle"; indices: number[] }
    /** By a `bool`, or by the top bit of each component of a vector. */
    | { kind: "select" }
    | { kind: "intrinsic"; intrinsic: Intrinsic }
    | { kind: "printf" }
  );

export type Callee =
  | { kind: "function"; declaration: FunctionDecl }
  | { kind: "builtin"; symbol: string; perComponent: boolean };

type Control = Typed &
  (
    | { kind: "constant"; value: Const }
    | { kind: "address"; place: Place }
    | { kind: "call"; callee: Callee; args: Expr[] }
    /** It has no value at run time. */
    | { kind: "block"; literal: BlockLiteral }
    /** The queue, flags, range and events; then the block's captures and the sizes of its local memory. */
    | { kind: "enqueue"; leading: Expr[]; literal: BlockLiteral; args: Expr[] }
    | { kind: "assign"; target: Place; value: Expr }
    /** `+=`, `++` and their kin. The first operands of `result` lead down to `previous`. */
    | { kind: "update"; target: Place; result: Expr; yieldsPrevious: boolean }
    | { kind: "previous" }
    /** The terms and the result are `bool`. */
    | { kind: "logical"; operator: "&&" | "||"; terms: Expr[] }
    | { kind: "conditional"; condition: Expr; ifTrue: Expr; ifFalse: Expr }
    /** A statement expression, a comma expression or a cast to `void`. */
    | { kind: "sequence"; statements: Stmt[]; result: Expr | undefined }
    | { kind: "error" }
  );

export type Expr = Place | Operation | Control;
export type ExprOf<Kind extends Expr["kind"]> = Extract<Expr, { kind: Kind }>;

/** A place to jump to: a named label, a `case`, or where `break` or `continue` leads. */
export interface Label {
  readonly span: Span;
}

export interface SwitchCase {
  low: bigint;
  high: bigint;
  label: Label;
}

export type Stmt =
  | { kind: "expression"; expr: Expr }
  | { kind: "declaration"; variable: Variable; initializer: Initializer | undefined }
  | { kind: "block"; statements: Stmt[] }
  /** An `if` and every `else if` after it. With a label inside, a jump can enter any arm. */
  | {
      kind: "if";
      arms: { condition: Expr; body: Stmt }[];
      otherwise: Stmt | undefined;
      hasLabels: boolean;
    }
  | {
      kind: "loop";
      span: Span;
      testsFirst: boolean;
      condition: Expr | undefined;
      body: Stmt;
      step?: Expr;
      breakLabel: Label;
      continueLabel: Label;
      unroll: number | undefined;
    }
  /** The cases are sorted. `otherwise` is the `default` label, or `breakLabel`. */
  | {
      kind: "switch";
      value: Expr;
      cases: SwitchCase[];
      otherwise: Label;
      body: Stmt;
      breakLabel: Label;
    }
  | { kind: "label"; label: Label }
  | { kind: "goto"; span: Span; label: Label }
  | { kind: "return"; span: Span; value: Expr | undefined };

export type StmtOf<Kind extends Stmt["kind"]> = Extract<Stmt, { kind: Kind }>;

export function isPlace(expr: Expr): expr is Place {
  return "qualified" in expr;
}

export function isOperation(expr: Expr): expr is Operation {
  return "operands" in expr;
}

export function isPrivate(variable: Variable): boolean {
  return variable.declared.space === "private";
}
