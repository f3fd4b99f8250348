/**
 * Finds the registers whose values cross each barrier, and how each gets across.
 *
 * A value that is cheap to make from ids and arguments is made again. One that is the same for the
 * whole work-group is kept once. Any other is kept in the frame of its vector.
 */
import { pureOps } from "../ir/ops.js";
import type { Environment } from "./environment.js";
import { findAssignments } from "./lane-cleanup.js";
import type { LaneBlock, LaneInst, Operand, Register } from "./lane-ir.js";

export type Passage = { kind: "recompute"; inst: LaneInst } | { kind: "once" } | { kind: "frame" };

/** In scalar instructions. Reloading a vector costs about as much as one vector instruction. */
const MAX_RECOMPUTE_COST = 24;
const VECTOR_COST = 4;

const slowOps: ReadonlySet<string> = new Set(["sdiv", "udiv", "srem", "urem", "fdiv", "sqrt"]);
const repeatableOps: ReadonlySet<string> = new Set([...pureOps, "copy", "splat"]);

function isRepeatable(inst: LaneInst): boolean {
  return inst.op === "load" ? inst.memory === "invariant" : repeatableOps.has(inst.op);
}

export class Crossings {
  /** By the block that follows the barrier. */
  readonly live = new Map<LaneBlock, Set<Register>>();
  private readonly assignments: Map<Operand, LaneInst[]>;
  private readonly groupUniform: Set<Operand>;
  private readonly costs = new Map<Operand, number>();

  /** `blocks` has each register's only assignment before its uses. */
  constructor(blocks: LaneBlock[], environment: Environment, uniformPhis: Register[]) {
    this.assignments = findAssignments(blocks);
    this.groupUniform = new Set([...environment.tileRegisters, ...uniformPhis]);
    for (const { exit } of blocks) {
      if (exit.op === "barrier") this.live.set(exit.targets[0], new Set());
    }
    if (this.live.size === 0) return;
    for (const block of blocks) for (const inst of block.insts) this.classify(inst);
    this.findLive(blocks);
  }

  passage(register: Register): Passage {
    if (this.costs.has(register)) {
      return { kind: "recompute", inst: (this.assignments.get(register) as LaneInst[])[0] };
    }
    return { kind: this.groupUniform.has(register) && !register.wide ? "once" : "frame" };
  }

  /** What it costs to have an operand again after a barrier, as it was when it was used. */
  private costOf(operand: Operand): number {
    const assignments = this.assignments.get(operand);
    if (!assignments) return 0;
    const isKeptOnce = assignments.length === 1 && this.groupUniform.has(operand) && !operand.wide;
    return this.costs.get(operand) ?? (isKeptOnce ? 0 : Infinity);
  }

  private classify(inst: LaneInst): void {
    const [result] = inst.results;
    if (!isRepeatable(inst) || this.assignments.get(result)?.length !== 1) return;
    const isUniform = (arg: Operand): boolean =>
      arg.kind === "literal" ? arg.step === 0n : this.groupUniform.has(arg);
    if (inst.args.every(isUniform)) this.groupUniform.add(result);
    const own = slowOps.has(inst.op) ? Infinity : result.wide ? VECTOR_COST : 1;
    const cost = inst.args.reduce((sum, arg) => sum + this.costOf(arg), own);
    if (cost <= MAX_RECOMPUTE_COST) this.costs.set(result, cost);
  }

  /** Follows each use back to its assignments, noting the barriers on the way. */
  private findLive(blocks: LaneBlock[]): void {
    const states = new Map(blocks.map((block) => [block, blockState(block)]));
    const stateOf = (block: LaneBlock): BlockState => states.get(block) as BlockState;
    const open: [Register, LaneBlock][] = [];
    const needAtStart = (operand: Operand, block: LaneBlock): void => {
      if (operand.kind === "literal" || !this.assignments.has(operand)) return;
      const { liveIn } = stateOf(block);
      if (!liveIn.has(operand)) open.push([operand, block]);
      liveIn.add(operand);
    };
    for (const block of blocks) {
      for (const target of block.exit.targets) stateOf(target).predecessors.push(block);
      for (const operand of stateOf(block).usedFirst) needAtStart(operand, block);
    }
    for (let item = open.pop(); item; item = open.pop()) {
      const [register, block] = item;
      const passage = this.live.get(block)?.add(register) && this.passage(register);
      if (passage?.kind === "recompute") {
        for (const arg of passage.inst.args) needAtStart(arg, block);
        continue;
      }
      for (const before of stateOf(block).predecessors) {
        if (!stateOf(before).assigned.has(register)) needAtStart(register, before);
      }
    }
  }
}

interface BlockState {
  predecessors: LaneBlock[];
  assigned: Set<Operand>;
  /** Read before the block assigns them. */
  usedFirst: Set<Operand>;
  liveIn: Set<Operand>;
}

function blockState(block: LaneBlock): BlockState {
  const assigned = new Set<Operand>();
  const usedFirst = new Set<Operand>();
  for (const { args, results } of [...block.insts, { ...block.exit, results: [] }]) {
    for (const arg of args) if (!assigned.has(arg)) usedFirst.add(arg);
    for (const result of results) assigned.add(result);
  }
  return { predecessors: [], assigned, usedFirst, liveIn: new Set() };
}
