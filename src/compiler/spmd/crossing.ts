/**
 * Finds the registers whose values cross each barrier, and how each gets across.
 *
 * A value that is cheap to make from ids and arguments is made again. One that is the same for the
 * whole work-group is kept once. Any other is kept in the frame of its vector.
 */
import { pureOps, slowOps } from "../ir/ops.js";
import type { Environment } from "./environment.js";
import { findAssignments } from "./lane-cleanup.js";
import type { LaneBlock, LaneInst, Operand, Register } from "./lane-ir.js";
import { findLiveness } from "./liveness.js";

export type Passage = { kind: "recompute"; inst: LaneInst } | { kind: "once" } | { kind: "frame" };

/** In scalar instructions. Reloading a vector costs about as much as one vector instruction. */
const MAX_RECOMPUTE_COST = 24;
const VECTOR_COST = 4;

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

  private findLive(blocks: LaneBlock[]): void {
    const liveness = findLiveness(blocks, {
      tracks: (register) => this.assignments.has(register),
      remadeFrom: (register, block) => {
        const passage = this.live.has(block) ? this.passage(register) : undefined;
        return passage?.kind === "recompute" ? passage.inst.args : undefined;
      },
    });
    for (const [block, { liveIn }] of liveness)
      if (this.live.has(block)) this.live.set(block, liveIn);
  }
}
