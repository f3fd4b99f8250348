/** Appends lane code to a block, leaving out what literal operands make needless. */
import type { BinaryOp, CastOp, CompareOp, PureOp } from "../ir/ops.js";
import { bitWidth, type Type } from "../ir/types.js";
import {
  isLiteral,
  type LaneBlock,
  type LaneInst,
  literal,
  type Movement,
  type Operand,
  type PlainAccess,
  type Register,
  register,
} from "./lane-ir.js";

export class LaneBuilder {
  block: LaneBlock = this.newBlock();

  /** Makes a block that returns, without moving to it. */
  newBlock(): LaneBlock {
    return { insts: [], exit: { op: "return", args: [], targets: [] } };
  }

  append(inst: LaneInst): void {
    this.block.insts.push(inst);
  }

  compute(op: PureOp | Movement["op"], type: Type, wide: boolean, args: Operand[]): Register {
    const result = register(type, wide);
    this.append({ op, results: [result], args } as LaneInst);
    return result;
  }

  assign(variable: Register, value: Operand): void {
    this.append({ op: "copy", results: [variable], args: [value] });
  }

  copy(value: Operand): Register {
    return this.compute("copy", value.type, value.wide, [value]);
  }

  splat(value: Operand): Operand {
    if (value.wide) return value;
    if (value.kind === "literal") return literal(value.type, value.bits, true);
    return this.compute("splat", value.type, true, [value]);
  }

  /** The vector whose lane `l` is `first + l * stride`. */
  ramp(first: Operand, stride: number): Operand {
    const isPointer = first.type.startsWith("ptr");
    const steps = literal(isPointer ? "i64" : first.type, 0, true, stride);
    return isPointer ? this.ptradd(this.splat(first), steps) : this.binary("add", first, steps);
  }

  /** A scalar operand beside a wide one is repeated; a number takes the first operand's type. */
  binary(op: BinaryOp, a: Operand, second: Operand | number | bigint): Operand {
    const b = typeof second === "object" ? second : literal(a.type, second);
    const wide = a.wide || b.wide;
    const widen = (value: Operand): Operand => (wide ? this.splat(value) : value);
    const identity = op === "mul" || (op === "and" && a.type === "i1") ? 1 : 0;
    const commutes = op === "add" || op === "mul" || op === "or" || identity === 1;
    if (commutes && isLiteral(a, identity)) return widen(b);
    if ((commutes || op === "shl" || op === "lshr") && isLiteral(b, identity)) return widen(a);
    return this.compute(op, a.type, wide, [widen(a), widen(b)]);
  }

  not(condition: Operand): Operand {
    return this.binary("xor", condition, 1);
  }

  compare(op: CompareOp, a: Operand, second: Operand | number | bigint): Operand {
    const b = typeof second === "object" ? second : literal(a.type, second);
    const wide = a.wide || b.wide;
    return this.compute(op, "i1", wide, wide ? [this.splat(a), this.splat(b)] : [a, b]);
  }

  cast(op: CastOp, value: Operand, type: Type): Operand {
    return value.type === type ? value : this.compute(op, type, value.wide, [value]);
  }

  /** Extends or truncates an integer. */
  resize(extension: "sext" | "zext", value: Operand, type: Type): Operand {
    return this.cast(bitWidth(value.type) > bitWidth(type) ? "trunc" : extension, value, type);
  }

  select(condition: Operand, ifTrue: Operand, ifFalse: Operand): Operand {
    if (isLiteral(condition, 1)) return ifTrue;
    return this.compute("select", ifTrue.type, ifTrue.wide, [condition, ifTrue, ifFalse]);
  }

  ptradd(pointer: Operand, offset: Operand | number | bigint): Operand {
    const bytes = typeof offset === "object" ? offset : literal("i64", offset);
    if (isLiteral(bytes, 0)) return pointer;
    const args = pointer.wide ? [pointer, this.splat(bytes)] : [pointer, bytes];
    return this.compute("ptradd", pointer.type, pointer.wide, args);
  }

  /** Gives one scalar from the lanes of a vector. */
  reduce(op: "any" | "all" | "firstLane" | "sum", vector: Operand): Operand {
    return this.compute(op, vector.type, false, [vector]);
  }

  load(type: Type, wide: boolean, address: Operand, memory: PlainAccess["memory"]): Register {
    const result = register(type, wide);
    this.append({ op: "load", results: [result], args: [address], memory });
    return result;
  }

  store(address: Operand, value: Operand, memory: PlainAccess["memory"] = "ordinary"): void {
    this.append({ op: "store", results: [], args: [address, value], memory });
  }

  prefetch(address: Operand): void {
    this.append({ op: "prefetch", results: [], args: [address] });
  }

  jump(target: LaneBlock): void {
    this.block.exit = { op: "jump", args: [], targets: [target] };
  }

  branch(condition: Operand, ifTrue: LaneBlock, ifFalse: LaneBlock): void {
    this.block.exit = { op: "branch", args: [condition], targets: [ifTrue, ifFalse] };
  }

  branchUsually(condition: Operand, usual: LaneBlock, otherwise: LaneBlock): void {
    this.branch(condition, usual, otherwise);
    this.block.exit.isUsual = true;
  }

  /** Jumps to a new block and moves there. */
  continueInNewBlock(): LaneBlock {
    const block = this.newBlock();
    this.jump(block);
    this.block = block;
    return block;
  }
}
