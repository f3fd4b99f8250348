/**
 * The state of lowering one function. It folds operations on constants as they are emitted, which
 * keeps the IR small and is also how constant expressions are evaluated.
 *
 * Code after a jump goes into a block that nothing leads to, and `finish` drops such blocks.
 */
import type { Span } from "../../diagnostics.js";
import { Builder } from "../../ir/builder.js";
import { evaluate } from "../../ir/evaluate.js";
import {
  type Block,
  type Const,
  type Func,
  type Global,
  type Kernel,
  phis,
  successors,
  type Value,
} from "../../ir/ir.js";
import { divisionOps, type PureOp } from "../../ir/ops.js";
import type { Type } from "../../ir/types.js";
import type { BlockLiteral, Callee, FunctionDecl, Label, Variable } from "../ast.js";
import type { Address, Location } from "./memory.js";

/** What lies outside the function. */
export interface Symbols {
  /** Also asked for any variable that the function has not declared. */
  global(variable: Variable): Global;
  declaration(callee: Callee): FunctionDecl;
  func(declaration: FunctionDecl): Func;
  blockKernel(literal: BlockLiteral): Kernel;
}

function isConst(value: Value): value is Const {
  return value.op === "const";
}

export class Emitter {
  readonly builder: Builder;
  readonly locals = new Map<Variable, Location>();
  readonly labels = new Map<Label, Block>();
  /** Where a vector or a struct is returned. */
  result: Address | undefined;
  /** Collects the allocas, which `finish` puts at the start of the entry block. */
  private readonly frame: Builder;
  private span: Span | undefined;

  constructor(
    readonly fn: Func,
    readonly symbols: Symbols,
    private readonly keepsPositions: boolean,
  ) {
    this.builder = new Builder(fn, this.newBlock());
    this.frame = new Builder(fn, this.newBlock());
    fn.blocks.push(this.builder.block);
  }

  /** Sets the source position of the instructions to come. */
  at(span: Span): void {
    if (!this.keepsPositions || span === this.span) return;
    this.span = span;
    this.builder.position = { file: span.file, line: span.line, column: span.column };
  }

  pure(op: PureOp, type: Type, args: Value[], nsw = false): Value {
    if (args.every(isConst)) {
      // Nothing uses the instruction, but checked mode reports it.
      if (divisionOps.has(op) && args[1].bits === 0n) this.builder.pure(op, type, args);
      return evaluate(op, type, args);
    }
    if (op === "select" && isConst(args[0])) return args[args[0].bits ? 1 : 2];
    return this.builder.pure(op, type, args, nsw);
  }

  allocate(size: number, align: number, volatile = false): Address {
    this.frame.position = this.builder.position;
    return { base: this.frame.alloca(Math.max(size, 1), align), offset: 0, align, volatile };
  }

  /** A block joins the function when it is entered, so that blocks are in source order. */
  newBlock(): Block {
    return { insts: [] };
  }

  /** The current block must have its terminator. */
  enter(block: Block): void {
    this.fn.blocks.push(block);
    this.builder.block = block;
  }

  fallInto(block: Block): void {
    this.builder.jump(block);
    this.enter(block);
  }

  branch(condition: Value, ifTrue: Block, ifFalse: Block): void {
    if (isConst(condition)) this.builder.jump(condition.bits ? ifTrue : ifFalse);
    else this.builder.branch(condition, ifTrue, ifFalse);
  }

  blockOf(label: Label): Block {
    let block = this.labels.get(label);
    if (!block) {
      block = this.newBlock();
      this.labels.set(label, block);
    }
    return block;
  }

  /** Every block must have its terminator. */
  finish(): void {
    const [entry] = this.fn.blocks;
    const allocas = this.frame.block.insts;
    for (const alloca of allocas) alloca.block = entry;
    entry.insts = allocas.concat(entry.insts);
    dropUnreachableBlocks(this.fn);
  }
}

function dropUnreachableBlocks(fn: Func): void {
  const reached = new Set([fn.blocks[0]]);
  for (const block of reached) {
    for (const target of successors(block)) reached.add(target);
  }
  if (reached.size === fn.blocks.length) return;
  fn.blocks = fn.blocks.filter((block) => reached.has(block));
  for (const phi of fn.blocks.flatMap(phis)) {
    phi.args = phi.args.filter((_, i) => reached.has(phi.from[i]));
    phi.from = phi.from.filter((block) => reached.has(block));
  }
}
