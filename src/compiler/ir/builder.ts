/** Appends instructions to a function, one block at a time. It folds nothing. */
import type {
  Access,
  Alloca,
  Block,
  Func,
  Inst,
  Phi,
  PureInst,
  SourcePosition,
  Terminator,
  Value,
} from "./ir.js";
import {
  type AtomicOp,
  type BinaryOp,
  type CastOp,
  type CompareOp,
  type FenceKind,
  type LaunchValue,
  launchValueTypes,
  type PureOp,
  type SubGroupOp,
  type TernaryOp,
  type UnaryOp,
  type WorkItemQuery,
} from "./ops.js";
import type { Type } from "./types.js";

export class Builder {
  /** Given to each new instruction. */
  position: SourcePosition | undefined = undefined;

  constructor(
    readonly fn: Func,
    public block: Block,
  ) {}

  /** Adds an empty block to the function, without moving to it. */
  newBlock(): Block {
    const block: Block = { insts: [] };
    this.fn.blocks.push(block);
    return block;
  }

  pure(op: PureOp, type: Type, args: Value[], nsw = false): PureInst {
    return this.append({ op, type, args, block: this.block, position: this.position, nsw });
  }

  unary(op: UnaryOp, a: Value): PureInst {
    return this.pure(op, a.type, [a]);
  }

  binary(op: BinaryOp, a: Value, b: Value, nsw = false): PureInst {
    return this.pure(op, a.type, [a, b], nsw);
  }

  ternary(op: TernaryOp, a: Value, b: Value, c: Value): PureInst {
    return this.pure(op, a.type, [a, b, c]);
  }

  compare(op: CompareOp, a: Value, b: Value): PureInst {
    return this.pure(op, "i1", [a, b]);
  }

  cast(op: CastOp, a: Value, type: Type): PureInst {
    return this.pure(op, type, [a]);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): PureInst {
    return this.pure("select", ifTrue.type, [condition, ifTrue, ifFalse]);
  }

  ptradd(pointer: Value, bytes: Value): PureInst {
    return this.pure("ptradd", pointer.type, [pointer, bytes]);
  }

  phi(type: Type, args: Value[], from: Block[]): Phi {
    return this.append({ op: "phi", ...this.common(type, args), from });
  }

  /** The current block must be the entry. */
  alloca(size: number, align: number): Alloca {
    return this.append({ op: "alloca", ...this.common("ptr.private", []), size, align });
  }

  load(type: Type, address: Value, align: number, volatile = false): Access {
    return this.append({ op: "load", ...this.common(type, [address]), align, volatile });
  }

  store(address: Value, value: Value, align: number, volatile = false): Access {
    return this.append({ op: "store", ...this.common("void", [address, value]), align, volatile });
  }

  atomic(operation: AtomicOp, address: Value, operands: Value[]): Inst {
    const common = this.common(operands[0].type, [address, ...operands]);
    return this.append({ op: "atomic", ...common, operation });
  }

  call(callee: Func, args: Value[]): Inst {
    return this.append({ op: "call", ...this.common(callee.result, args), callee });
  }

  workItem(query: WorkItemQuery, dimension: Value): Inst {
    return this.append({ op: "workitem", ...this.common("i64", [dimension]), query });
  }

  launch(value: LaunchValue): Inst {
    return this.append({ op: "launch", ...this.common(launchValueTypes[value], []), value });
  }

  sync(op: "barrier" | "fence", kind?: FenceKind): Inst {
    return this.append({ op, ...this.common("void", []), kind });
  }

  subGroup(operation: SubGroupOp, args: Value[] = []): Inst {
    const moves = operation === "shuffle" || operation === "broadcast";
    const type = moves ? args[0].type : operation === "sync" ? "void" : "i32";
    return this.append({ op: "subgroup", ...this.common(type, args), operation });
  }

  jump(target: Block): Terminator {
    return this.append({ op: "jump", ...this.common("void", []), targets: [target] });
  }

  branch(condition: Value, ifTrue: Block, ifFalse: Block): Terminator {
    const targets = [ifTrue, ifFalse];
    return this.append({ op: "branch", ...this.common("void", [condition]), targets });
  }

  return(result?: Value): Terminator {
    const args = result ? [result] : [];
    return this.append({ op: "return", ...this.common("void", args), targets: [] });
  }

  private common(type: Type, args: Value[]): Pick<Inst, "type" | "args" | "block" | "position"> {
    return { type, args, block: this.block, position: this.position };
  }

  private append<T extends Inst>(inst: T): T {
    this.block.insts.push(inst);
    return inst;
  }
}
