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
  phis,
  terminator,
  type Value,
  type WorkItem,
} from "../ir/ir.js";
import { isInt } from "../ir/types.js";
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

/** Where differences between the work-items under study come from. */
export interface ShapeSources {
  lanes: number;
  workItem(inst: WorkItem): Shape;
  alloca(inst: Alloca): Shape;
  load(inst: Access, address: Shape): Shape;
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

  constructor(
    readonly schedule: Schedule,
    private readonly sources: ShapeSources,
    /** Branches that all lanes are taken to leave by one edge, whatever their conditions' shapes. */
    readonly guards: ReadonlySet<Step> = new Set(),
  ) {
    const { steps } = schedule;
    this.waiting = steps.map(() => []);
    for (let position = 0; position < steps.length; ) position = this.visit(steps[position]);
  }

  get lanes(): number {
    return this.sources.lanes;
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
    if (step.targets.length < 2 || this.guards.has(step)) return false;
    return !isUniform(this.shapeOf(terminator(step.block).args[0]));
  }

  /** Whether lanes that take this edge wait at its end, because an earlier block has its turn. */
  defers(step: Step, target: Step): boolean {
    return this.diverges(step) || this.waitingPast(step)[0] < target.position;
  }

  /** Gives the position to visit next: a loop's header again, until nothing changes there. */
  private visit(step: Step): number {
    this.updatePhis(step);
    for (const inst of step.block.insts) {
      if (inst.op !== "phi" && inst.type !== "void") this.shapes.set(inst, this.transfer(inst));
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

  private transfer(inst: Inst): Shape {
    const { sources } = this;
    if (isPure(inst)) {
      const operands = inst.args.map((arg) => this.shapeOf(arg));
      return resultShape(inst, operands, sources.lanes);
    }
    switch (inst.op) {
      case "workitem":
        return sources.workItem(inst);
      case "alloca":
        return sources.alloca(inst);
      case "load":
        return sources.load(inst, this.shapeOf(inst.args[0]));
      case "atomic":
        return sources.lanes > 1 ? varying : uniform;
      default:
        return uniform;
    }
  }
}
