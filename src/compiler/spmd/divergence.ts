/**
 * Finds every value's shape, and where lanes may be waiting while each block runs.
 *
 * The two depend on each other: a varying condition leaves lanes waiting, and a phi varies when
 * lanes can reach its block while others already wait there. That one rule covers both the join of
 * a divergent branch and the exit of a loop that lanes leave in different iterations. Waiting sets
 * are the thread frontiers of Diamos et al. (MICRO 2011); a branch that none of them crosses stays
 * a branch, as in partial linearization (Moll and Hack, PLDI 2018).
 *
 * Needs: canonical loops, with values leaving a loop only through phis.
 */
import {
  type Access,
  type Alloca,
  type Inst,
  isPure,
  type Phi,
  type PureInst,
  phis,
  type SubGroup,
  terminator,
  type Value,
  type WorkItem,
} from "../ir/ir.js";
import { isInt } from "../ir/types.js";
import { isBound } from "./bounds.js";
import type { Opening } from "./opening.js";
import type { Schedule, Step } from "./schedule.js";
import {
  constantShape,
  eitherShape,
  isUniform,
  mixedShape,
  resultShape,
  type Shape,
  sameShape,
  uniform,
  varying,
} from "./shape.js";
import { speculatedShape } from "./speculate.js";

/** Where differences between the work-items under study come from. */
export interface ShapeSources {
  lanes: number;
  /** As the variant says. */
  hasSmallBuffers?: boolean;
  workItem(inst: WorkItem): Shape;
  alloca(inst: Alloca): Shape;
  load(inst: Access, address: Shape): Shape;
  /** Absent where the work-items under study need not be of one sub-group. */
  subGroup?(inst: SubGroup, operands: Shape[]): Shape;
}

export interface Assumptions {
  /** Where a vector that proves a guess wrong can start again in another copy. */
  opening?: Opening;
  /** Branches that all lanes leave by one edge, whatever their conditions' shapes. */
  unanimous?: ReadonlySet<Inst>;
}

/** Positions in the schedule, ascending. */
type Waiting = readonly number[];

function union(a: Waiting, b: Waiting): Waiting {
  if (a.length === 0) return b;
  if (b.length === 0 || a === b) return a;
  const merged = new Set([...a, ...b]);
  return merged.size === a.length ? a : [...merged].sort((x, y) => x - y);
}

export class Divergence {
  private readonly shapes = new Map<Value, Shape>();
  /** On arrival at each step; includes the step itself if lanes may wait there. */
  private readonly waiting: Waiting[];
  private readonly joins = new Set<Step>();
  /** The operations whose shapes hold only if `speculationHolds` says so. */
  readonly speculated = new Set<Inst>();

  constructor(
    readonly schedule: Schedule,
    private readonly sources: ShapeSources,
    private readonly assumptions: Assumptions = {},
  ) {
    const { steps } = schedule;
    this.waiting = steps.map(() => []);
    for (let position = 0; position < steps.length; ) position = this.visit(steps[position]);
  }

  get lanes(): number {
    return this.sources.lanes;
  }

  get hasSmallBuffers(): boolean {
    return this.sources.hasSmallBuffers === true;
  }

  shapeOf(value: Value): Shape {
    if (value.op === "const") return constantShape(value);
    return this.shapes.get(value) ?? uniform;
  }

  /** The later blocks at which lanes may be waiting while this one runs. */
  waitingPast(step: Step): Waiting {
    const waiting = this.waiting[step.position];
    return waiting[0] === step.position ? waiting.slice(1) : waiting;
  }

  /** Whether lanes may wait at this block while another runs. */
  isAwaited(step: Step): boolean {
    return this.waiting[step.position][0] === step.position;
  }

  diverges(step: Step): boolean {
    return this.mayDivide(step) && !this.isGuard(step);
  }

  /** Whether all lanes are taken to agree at this branch, which a test must confirm. */
  isGuard(step: Step): boolean {
    if (!this.assumptions.opening?.guards.has(step) || !this.mayDivide(step)) return false;
    return this.waitingPast(step).length === 0 && isBound(terminator(step.block).args[0], this);
  }

  assumesAnything(): boolean {
    return this.speculated.size > 0 || this.schedule.steps.some((step) => this.isGuard(step));
  }

  private mayDivide(step: Step): boolean {
    const end = terminator(step.block);
    if (end.op !== "branch" || this.assumptions.unanimous?.has(end)) return false;
    return !isUniform(this.shapeOf(end.args[0]));
  }

  /** Whether lanes that take this edge wait at its end, because an earlier block has its turn. */
  defers(step: Step, target: Step): boolean {
    return this.diverges(step) || this.waitingPast(step)[0] < target.position;
  }

  /** Gives the position to visit next: a loop's header again, until nothing changes there. */
  private visit(step: Step): number {
    this.updatePhis(step);
    for (const inst of step.block.insts) {
      if (inst.op !== "phi" && inst.type !== "void")
        this.shapes.set(inst, this.transfer(inst, step));
    }
    const past = this.waitingPast(step);
    if (this.isAwaited(step) && past.length > 0) this.arrive(past[0], past);

    const [first] = step.targets;
    if (first?.latch === step) {
      const grew = this.arrive(first.position, past);
      return this.updatePhis(first) || grew ? first.position : step.position + 1;
    }
    const all = step.targets.map((target) => target.position).sort((x, y) => x - y);
    for (const target of step.targets) {
      if (past.includes(target.position)) this.joins.add(target);
      if (this.defers(step, target)) {
        const waiting = union(past, this.diverges(step) ? all : [target.position]);
        this.arrive(waiting[0], waiting);
      } else {
        this.arrive(target.position, past);
      }
    }
    return step.position + 1;
  }

  private arrive(position: number, waiting: Waiting): boolean {
    const before = this.waiting[position];
    this.waiting[position] = union(before, waiting);
    return this.waiting[position].length > before.length;
  }

  private updatePhis(step: Step): boolean {
    let changed = false;
    for (const phi of phis(step.block)) {
      const before = this.shapes.get(phi);
      const shape = this.phiShape(phi, before, this.joins.has(step));
      changed ||= !before || !sameShape(before, shape);
      this.shapes.set(phi, shape);
    }
    return changed;
  }

  /** Starts from the best case: a value that comes round a loop is left out until it is known. */
  private phiShape(phi: Phi, before: Shape | undefined, isJoin: boolean): Shape {
    let shape = before;
    for (const arg of phi.args) {
      if ("block" in arg && !this.shapes.has(arg)) continue;
      shape = shape ? eitherShape(shape, this.shapeOf(arg)) : this.shapeOf(arg);
    }
    shape ??= uniform;
    if (isJoin) shape = mixedShape(shape, shape);
    // A loop's exit that collects a uniform counter is seldom the same in all lanes.
    const isHopeless = shape.kind === "likely" && (shape.stride === 0 || phi.type === "i1");
    return isHopeless && (isJoin || !isInt(phi.type)) ? varying : shape;
  }

  private pureShape(inst: PureInst, step: Step): Shape {
    const operands = inst.args.map((arg) => this.shapeOf(arg));
    const shape = resultShape(inst, operands, this.sources.lanes);
    const mayGuess = shape.kind === "likely" && this.assumptions.opening?.guesses.has(inst);
    const guess =
      mayGuess && this.waitingPast(step).length === 0 && speculatedShape(inst, operands);
    if (guess) this.speculated.add(inst);
    return guess || shape;
  }

  private transfer(inst: Inst, step: Step): Shape {
    const { sources } = this;
    if (isPure(inst)) return this.pureShape(inst, step);
    switch (inst.op) {
      case "workitem":
        return sources.workItem(inst);
      case "alloca":
        return sources.alloca(inst);
      case "load":
        return sources.load(inst, this.shapeOf(inst.args[0]));
      case "subgroup":
        return (
          sources.subGroup?.(
            inst,
            inst.args.map((arg) => this.shapeOf(arg)),
          ) ?? varying
        );
      case "atomic":
        return sources.lanes > 1 ? varying : uniform;
      default:
        return uniform;
    }
  }
}
