/**
 * The IR: typed SSA over scalars, describing what one work-item does.
 *
 * Values carry no use lists. A pass collects its replacements and applies them in one sweep with
 * `replaceValues`, which keeps it linear.
 */
import type { KernelSignature } from "../signature.js";
import {
  type AtomicOp,
  type FenceKind,
  type LaunchValue,
  type PureOp,
  pureOps,
  type SubGroupOp,
  type WorkItemQuery,
} from "./ops.js";
import type { Type } from "./types.js";

export interface SourcePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** The bits of a value, as an unsigned number. Compare constants with `sameValue`. */
export interface Const {
  readonly op: "const";
  readonly type: Type;
  readonly bits: bigint;
}

/** Any value of the type: the contents of a variable that nothing has written. */
export interface Undef {
  readonly op: "undef";
  readonly type: Type;
}

export interface Param {
  readonly op: "param";
  readonly type: Type;
}

/**
 * A variable outside any function's frame, and as a value its address. Its type gives its space:
 * `ptr.constant`, `ptr.global`, or `ptr.local` for a kernel's `__local` variable.
 */
export interface Global {
  readonly op: "global";
  readonly type: Type;
  name: string;
  linkage: Linkage;
  size: number;
  align: number;
  /** `size` bytes. Absent for local memory and for imports. */
  data?: Uint8Array;
  /** Pointers within `data`: the 8 bytes at `offset` hold the address of `target` plus `addend`. */
  relocations: { offset: number; target: Global; addend: number }[];
}

/**
 * `import` is declared here and defined in another module. Of several `shared` definitions with
 * one name (builtins, inline functions) the linker keeps any one.
 */
export type Linkage = "export" | "import" | "internal" | "shared";

interface InstBase {
  type: Type;
  args: Value[];
  block: Block;
  position: SourcePosition | undefined;
}

export interface PureInst extends InstBase {
  op: PureOp;
  /**
   * On `add`, `sub`, `mul` and `shl`: the source says that the signed result does not overflow.
   * The value still wraps if it does. Only the computation of an address may rely on the flag.
   */
  nsw: boolean;
}

/** `args[i]` arrives from `from[i]`. Phis come first in their block. */
export interface Phi extends InstBase {
  op: "phi";
  from: Block[];
}

/** Private memory for one work-item. Only in the entry block. */
export interface Alloca extends InstBase {
  op: "alloca";
  size: number;
  align: number;
  /** Of its variable, for reports. */
  name?: string;
}

/** `load [address]` and `store [address, value]`. Constant memory never changes during a launch. */
export interface Access extends InstBase {
  op: "load" | "store";
  /** What the address is known to be a multiple of; may be below or above the type's size. */
  align: number;
  volatile: boolean;
}

/** `[address, operand]`, or `[address, expected, desired]` for `cmpxchg`. Gives the old value. */
export interface Atomic extends InstBase {
  op: "atomic";
  operation: AtomicOp;
}

export interface Call extends InstBase {
  op: "call";
  callee: Func;
}

/** `[dimension]`. Past the last dimension, ids and offsets are 0 and sizes are 1. */
export interface WorkItem extends InstBase {
  op: "workitem";
  query: WorkItemQuery;
}

export interface Launch extends InstBase {
  op: "launch";
  value: LaunchValue;
}

/** Both order all memory. Every work-item of a group must reach the same `barrier`. */
export interface Sync extends InstBase {
  op: "barrier" | "fence";
  /** Of a fence: `seq_cst` if absent. */
  kind?: FenceKind;
}

/**
 * It depends on which work-items come to it together. So no pass may move it to another block, merge
 * it with another, or copy it for a part of them.
 */
export interface SubGroup extends InstBase {
  op: "subgroup";
  operation: SubGroupOp;
}

/**
 * Ends a block. `jump` has one target. `branch [condition]` has two different ones, the first for
 * true. `return` takes the result, if there is one.
 */
export interface Terminator extends InstBase {
  op: "jump" | "branch" | "return";
  targets: Block[];
  /** On the back edge of a loop: `#pragma unroll`'s count, `Infinity` for all, 1 for never. */
  unroll?: number;
}

export type Inst =
  | PureInst
  | Phi
  | Alloca
  | Access
  | Atomic
  | Call
  | WorkItem
  | Launch
  | Sync
  | SubGroup
  | Terminator;

export type Value = Inst | Const | Undef | Param | Global;

export interface Block {
  /** Phis, then the body, then exactly one terminator. */
  insts: Inst[];
}

export interface Func {
  name: string;
  linkage: Linkage;
  params: Param[];
  result: Type;
  /** The first is the entry, which nothing jumps to. Empty for an import. */
  blocks: Block[];
}

export interface Kernel {
  signature: KernelSignature;
  /** Takes no parameters: it loads the arguments from `launch arguments`. */
  entry: Func;
  /** It constructs the program's variables. Linking a program runs it, and leaves it out. */
  isInitializer?: boolean;
  /** On a CPU its work-items must run one at a time, unless they form sub-groups. */
  isScalar?: boolean;
  /** Only other kernels enqueue it. They name it by this constant, which linking fills in. */
  block?: { handle: Global };
}

export interface Module {
  globals: Global[];
  /** Every function, the kernels' entries included. None is recursive. */
  funcs: Func[];
  kernels: Kernel[];
  /** Built with `-cl-denorms-are-zero`. */
  flushSubnormals: boolean;
}

const pureOpSet: ReadonlySet<string> = new Set(pureOps);

export function isPure(value: Value): value is PureInst {
  return pureOpSet.has(value.op);
}

export function isInst(value: Value): value is Inst {
  return "block" in value;
}

export function isTerminator(value: Value): value is Terminator {
  return value.op === "jump" || value.op === "branch" || value.op === "return";
}

export function sameValue(a: Value, b: Value): boolean {
  return (
    a === b || (a.op === "const" && b.op === "const" && a.type === b.type && a.bits === b.bits)
  );
}

export function terminator(block: Block): Terminator {
  return block.insts[block.insts.length - 1] as Terminator;
}

export function successors(block: Block): Block[] {
  return terminator(block).targets;
}

export function phis(block: Block): Phi[] {
  const count = block.insts.findIndex((inst) => inst.op !== "phi");
  return block.insts.slice(0, count) as Phi[];
}

export function predecessors(fn: Func): Map<Block, Block[]> {
  const result = new Map<Block, Block[]>(fn.blocks.map((block) => [block, []]));
  for (const block of fn.blocks) {
    for (const target of successors(block)) result.get(target)?.push(block);
  }
  return result;
}

/** Follows a chain of replacements to its end, and shortens the chain. */
export function resolveValue(value: Value, replacements: Map<Value, Value>): Value {
  let end = value;
  for (let next = replacements.get(end); next; next = replacements.get(end)) end = next;
  for (let link = value; link !== end; ) {
    const next = replacements.get(link) as Value;
    replacements.set(link, end);
    link = next;
  }
  return end;
}

/** Rewrites every use of each key to its replacement, and removes the replaced instructions. */
export function replaceValues(fn: Func, replacements: Map<Value, Value>): void {
  if (replacements.size === 0) return;
  for (const block of fn.blocks) {
    block.insts = block.insts.filter((inst) => !replacements.has(inst));
    for (const { args } of block.insts) {
      for (let i = 0; i < args.length; i++) args[i] = resolveValue(args[i], replacements);
    }
  }
}
