/** Interprets one work-item, until it must wait for others. */
import { floatValue, intConst } from "./constants.js";
import { evaluate } from "./evaluate.js";
import { fromGeneric } from "./generic.js";
import {
  type Atomic,
  type Block,
  type Const,
  type Func,
  type Global,
  type Inst,
  isPure,
  type PureInst,
  phis,
  type Terminator,
  type Value,
} from "./ir.js";
import { KernelFault, type Memory } from "./memory.js";
import type { LaunchValue, PureOp, WorkItemQuery } from "./ops.js";
import type { Request, Route, Trips } from "./sub-group.js";
import { bitWidth, byteSize, isFloat, type Type } from "./types.js";

/** What the work-items of one group share. */
export interface GroupState {
  memory: Memory;
  addresses: Map<Global, bigint>;
  launchValues: Record<LaunchValue, bigint>;
  fusesMad: boolean;
  flushSubnormals: boolean;
  /** Of each function. Empty if the kernel uses no sub-groups. */
  routes: Map<Func, Route>;
  /** May throw a `KernelFault`. */
  beforeStep?: (inst: Inst) => void;
}

/** The answer to each query, for three dimensions. */
export type Coordinates = Record<WorkItemQuery, number[]>;

interface Frame {
  values: Map<Value, Const>;
  block: Block;
  /** Of the next instruction. */
  index: number;
  allocations: bigint[];
  route: Route | undefined;
  trips: Trips;
}

const queriesOfPlace: ReadonlySet<WorkItemQuery> = new Set([
  "global_id",
  "local_id",
  "group_id",
  "global_offset",
]);

/** These move bits and do no arithmetic, so a processor lets subnormals through them. */
const opsThatNeverFlush: ReadonlySet<PureOp> = new Set(["fneg", "fabs", "bitcast", "select"]);

function flush(value: Const): Const {
  const { type } = value;
  if (!isFloat(type)) return value;
  const isTiny = Math.abs(floatValue(value)) < (type === "f32" ? 2 ** -126 : 2 ** -1022);
  return isTiny ? intConst(type, value.bits & (1n << BigInt(bitWidth(type) - 1))) : value;
}

function addressIn({ type, bits }: Const): bigint {
  return type === "ptr.generic" ? fromGeneric(bits).address : bits;
}

function current(frame: Frame): Inst {
  return frame.block.insts[frame.index - 1];
}

export class WorkItem {
  /** Set while it waits for its sub-group. */
  request: Request | undefined = undefined;
  private readonly stack: Frame[] = [];

  constructor(
    entry: Func,
    private readonly group: GroupState,
    private readonly coordinates: Coordinates,
  ) {
    this.call(entry, []);
  }

  /**
   * Runs to a barrier or a request, and gives that instruction after the calls that led there. At
   * the end it gives nothing. `answer` is to its last request.
   */
  resume(answer?: Const): Inst[] {
    if (this.request && answer) this.stack.at(-1)?.values.set(this.request.inst, answer);
    this.request = undefined;
    try {
      for (let frame = this.stack.at(-1); frame; frame = this.stack.at(-1)) {
        const inst = frame.block.insts[frame.index++];
        this.group.beforeStep?.(inst);
        if (inst.op === "barrier") break;
        const result = this.execute(inst, frame);
        if (result) frame.values.set(inst, result);
        if (this.request) break;
      }
    } catch (error) {
      throw error instanceof KernelFault ? this.fault(error.message) : error;
    }
    return this.stack.map(current);
  }

  /** A fault that says which work-item this is, and where it stands. */
  fault(problem: string): KernelFault {
    const position = this.stack.map((frame) => current(frame).position).findLast(Boolean);
    const place = position ? ` at ${position.file}:${position.line}` : "";
    return new KernelFault(`work-item (${this.coordinates.global_id})${place}: ${problem}`);
  }

  private read(value: Value, frame: Frame): Const {
    switch (value.op) {
      case "const":
        return value;
      case "undef":
        return intConst(value.type, 0);
      case "global":
        return intConst(value.type, this.group.addresses.get(value) as bigint);
      default:
        return frame.values.get(value) as Const;
    }
  }

  private execute(inst: Inst, frame: Frame): Const | undefined {
    const { memory, launchValues } = this.group;
    const args = inst.args.map((arg) => this.read(arg, frame));
    if (isPure(inst)) return this.compute(inst, args);
    switch (inst.op) {
      case "alloca": {
        const address = memory.map("a private variable", new Uint8Array(inst.size));
        frame.allocations.push(address);
        return intConst(inst.type, address);
      }
      case "load":
        return memory.load(inst.type, addressIn(args[0]), inst.align);
      case "atomic":
        return this.atomic(inst, args);
      case "workitem": {
        const beyond = queriesOfPlace.has(inst.query) ? 0 : 1;
        return intConst("i64", this.coordinates[inst.query][Number(args[0].bits)] ?? beyond);
      }
      case "launch":
        return intConst(inst.type, launchValues[inst.value]);
      case "store":
        memory.store(addressIn(args[0]), args[1], inst.align);
        break;
      case "subgroup": {
        const place = this.stack.flatMap(
          ({ route, trips, block, index }) => route?.placeOf(trips, block, index) ?? [],
        );
        this.request = { inst, args, place };
        break;
      }
      case "call":
        this.call(inst.callee, args);
        break;
      case "jump":
      case "branch":
      case "return":
        this.leaveBlock(inst, args[0], frame);
        break;
    }
    return undefined;
  }

  private compute({ op, type }: PureInst, args: Const[]): Const {
    if (op !== "mad" || this.group.fusesMad) return this.evaluate(op, type, args);
    return this.evaluate("fadd", type, [this.evaluate("fmul", type, args.slice(0, 2)), args[2]]);
  }

  private evaluate(op: PureOp, type: Type, args: Const[]): Const {
    if (!this.group.flushSubnormals || opsThatNeverFlush.has(op)) return evaluate(op, type, args);
    return flush(evaluate(op, type, args.map(flush)));
  }

  private atomic({ operation, type }: Atomic, [address, operand, desired]: Const[]): Const {
    const { memory } = this.group;
    const old = memory.load(type, addressIn(address), byteSize(type));
    let updated = operand;
    if (operation === "cmpxchg") updated = old.bits === operand.bits ? desired : old;
    else if (operation !== "xchg") updated = evaluate(operation, type, [old, operand]);
    memory.store(addressIn(address), updated, byteSize(type));
    return old;
  }

  private call(callee: Func, args: Const[]): void {
    const values = new Map<Value, Const>(callee.params.map((param, i) => [param, args[i]]));
    const [block] = callee.blocks;
    const route = this.group.routes.get(callee);
    this.stack.push({ values, block, index: 0, allocations: [], route, trips: new Map() });
  }

  private leaveBlock(inst: Terminator, operand: Const | undefined, frame: Frame): void {
    if (inst.op === "return") {
      for (const address of frame.allocations) this.group.memory.unmap(address);
      this.stack.pop();
      const caller = this.stack.at(-1);
      if (caller && operand) caller.values.set(current(caller), operand);
      return;
    }
    const target = inst.targets[operand?.bits === 0n ? 1 : 0];
    // All phis read before any is written, since one may feed another.
    const heads = phis(target);
    const incoming = heads.map((phi) => this.read(phi.args[phi.from.indexOf(frame.block)], frame));
    for (const [i, phi] of heads.entries()) frame.values.set(phi, incoming[i]);
    frame.route?.noteEdge(frame.trips, frame.block, target);
    frame.block = target;
    frame.index = heads.length;
  }
}
