/**
 * Turns the code of one work-item into lane code for one vector of work-items.
 *
 * Blocks run in the schedule's order. An edge that is deferred leaves its lanes in the target's
 * mask and their values in its phis, and control moves on to the earliest block where lanes may
 * wait. That block is skipped if none do, so a block never runs with all lanes off: uniform loads,
 * stores and loops need no guard of their own.
 *
 * Needs:  canonical loops, private arrays interleaved, shapes computed.
 * Leaves: barriers as the exits of blocks.
 */
import {
  type Block,
  type Inst,
  isPure,
  type Phi,
  type PureInst,
  phis,
  terminator,
  type Value,
} from "../ir/ir.js";
import { type AccessGroup, groupAccesses } from "./access-groups.js";
import { allLanesGive } from "./bounds.js";
import type { CacheHints } from "./cache-hints.js";
import type { Divergence } from "./divergence.js";
import type { Environment } from "./environment.js";
import { LaneBuilder } from "./lane-builder.js";
import { type LaneBlock, literal, type Operand, type Register, register } from "./lane-ir.js";
import type { Marks } from "./marks.js";
import { findMaskSources, type MaskSource } from "./masks.js";
import type { PrivateLayout, PrivateSlot } from "./private-memory.js";
import { isRare } from "./rare-blocks.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";
import { dimensionOf } from "./shape-sources.js";
import { speculationHolds } from "./speculate.js";
import { WideValues } from "./wide-values.js";
import { AccessWidener } from "./widen-access.js";
import { widenSubGroup } from "./widen-sub-group.js";

export interface WidenedKernel {
  entry: LaneBlock;
  /** The register in which each phi's value arrives. */
  phiRegisters: Map<Phi, Register>;
}

export interface WidenInputs {
  divergence: Divergence;
  environment: Environment;
  layout: PrivateLayout;
  marks: Marks;
  hints?: CacheHints;
  /** Where a vector goes if it is not full, or proves a guess wrong. The code has all lanes on. */
  fallback?: LaneBlock;
  /** Where a vector goes in place of returning. */
  end?: LaneBlock;
}

/** A block of the schedule in lane code. */
interface Station {
  /** Runs the block if lanes wait at it, and otherwise moves on. */
  test: LaneBlock;
  body: LaneBlock;
  /** The lanes sent here, for a block with a mask of its own. */
  arrived: Register | undefined;
  /** The lanes it runs with, once it is widened. */
  mask?: Operand;
}

class Widener {
  private readonly builder = new LaneBuilder();
  private readonly values: WideValues;
  private readonly accesses: AccessWidener;
  private readonly maskSources: MaskSource[];
  private readonly stations: Station[];
  private readonly phiRegisters = new Map<Phi, Register>();
  private readonly incoming = new Map<Phi, Map<Block, Value>>();
  private readonly usedAtomics = new Set<Value>();
  private readonly divergence: Divergence;
  private readonly startMask: Operand;

  constructor(private readonly inputs: WidenInputs) {
    const { builder } = this;
    const { divergence, environment, marks } = inputs;
    this.divergence = divergence;
    this.values = new WideValues(builder, divergence, (global) =>
      environment.addressOf(builder, global),
    );
    this.accesses = new AccessWidener(this.values, marks.remarks, inputs.hints);
    this.maskSources = findMaskSources(divergence);
    this.stations = divergence.schedule.steps.map((step) => this.prepare(step));
    this.startMask = inputs.fallback ? literal("i1", 1, true) : environment.startMask(builder);
  }

  run(): WidenedKernel {
    const entry = this.builder.block;
    const { environment, fallback } = this.inputs;
    const { hasTail, rows } = environment.mapping;
    if (fallback && hasTail) this.fallBackUnless(environment.isFull(this.builder));
    if (fallback && rows > 1) this.fallBackUnless(environment.hasRows(this.builder, rows));
    this.builder.jump(this.stations[0].body);
    for (const step of this.divergence.schedule.steps) {
      this.widenTest(step);
      this.widenBody(step);
      this.widenExit(step);
    }
    return { entry, phiRegisters: this.phiRegisters };
  }

  private fallBackUnless(condition: Operand): void {
    const next = this.builder.newBlock();
    this.builder.branchUsually(condition, next, this.inputs.fallback as LaneBlock);
    this.builder.block = next;
  }

  private prepare(step: Step): Station {
    for (const inst of step.block.insts) {
      for (const arg of inst.args) if (arg.op === "atomic") this.usedAtomics.add(arg);
      if (inst.op !== "phi") continue;
      this.phiRegisters.set(inst, register(inst.type, this.values.isWide(inst)));
      this.incoming.set(inst, new Map(inst.from.map((block, i) => [block, inst.args[i]])));
    }
    const hasOwnMask = this.maskSources[step.position] === "own";
    const test = this.builder.newBlock();
    const body = hasOwnMask && this.divergence.isAwaited(step) ? this.builder.newBlock() : test;
    return { test, body, arrived: hasOwnMask ? register("i1", true) : undefined };
  }

  private widenTest(step: Step): void {
    const { builder } = this;
    const { test, body, arrived } = this.stations[step.position];
    if (test === body || !arrived) return;
    const [next] = this.divergence.waitingPast(step);
    builder.block = test;
    const [isAwaited, skip] = [builder.reduce("any", arrived), this.stations[next].test];
    if (isRare(step)) builder.branchUsually(builder.not(isAwaited), skip, body);
    else builder.branch(isAwaited, body, skip);
  }

  private widenBody(step: Step): void {
    const station = this.stations[step.position];
    this.builder.block = station.body;
    if (station.arrived) station.mask = this.builder.copy(station.arrived);
    else if (this.maskSources[step.position] === "start") station.mask = this.startMask;
    else station.mask = this.maskOf(step.parent as Step);

    const groups = groupAccesses(step.block, this.divergence);
    for (const inst of step.block.insts) {
      if (isPure(inst)) this.values.define(inst, this.widenPure(inst));
      else this.widenOther(inst, station.mask, groups.get(inst));
    }
  }

  private maskOf(step: Step): Operand {
    return this.stations[step.position].mask as Operand;
  }

  private widenPure(inst: PureInst): Operand {
    const { values } = this;
    const wide = values.isWide(inst);
    const args = inst.args.map((arg, index) => {
      const isCondition = inst.op === "select" && index === 0;
      const staysScalar = !wide || (isCondition && isUniform(this.divergence.shapeOf(arg)));
      return staysScalar ? values.stored(arg) : values.vector(arg);
    });
    const result = this.builder.compute(inst.op, inst.type, wide, args);
    if (this.divergence.speculated.has(inst)) {
      this.fallBackUnless(speculationHolds(values, inst, result));
      const message = "this is taken to stay evenly spaced; where it does not, slower code runs";
      this.inputs.marks.remarks.push({ message, position: inst.position });
    }
    return result;
  }

  private widenOther(inst: Inst, mask: Operand, group: AccessGroup | undefined): void {
    const { builder, values } = this;
    const { environment, layout } = this.inputs;
    switch (inst.op) {
      case "phi":
        values.define(inst, builder.copy(this.phiRegisters.get(inst) as Register));
        break;
      case "alloca": {
        const { offset, laneStride } = layout.slots.get(inst) as PrivateSlot;
        const first = builder.ptradd(environment.frame, offset);
        values.define(inst, values.isWide(inst) ? builder.ramp(first, laneStride) : first);
        break;
      }
      case "workitem":
        values.define(inst, environment.query(builder, inst.query, dimensionOf(inst)));
        break;
      case "launch":
        values.define(inst, environment.launchValue(builder, inst.value));
        break;
      case "load":
      case "store":
        if (group?.anchor.access === inst) this.accesses.widenGroup(group, mask);
        break;
      case "atomic":
        this.accesses.widenAtomic(inst, mask, this.usedAtomics.has(inst));
        break;
      case "subgroup":
        widenSubGroup(values, environment, inst, mask);
        break;
      case "fence": {
        // One thread runs a whole work-group.
        const scope = inst.kind?.startsWith("group_") ? "thread" : "device";
        const isAcquireRelease = inst.kind === "acq_rel";
        builder.append({ op: "fence", results: [], args: [], scope, isAcquireRelease });
        break;
      }
      case "barrier": {
        const after = builder.newBlock();
        const isPause = this.inputs.marks.pauses.has(inst);
        const isYield = this.inputs.marks.yields.has(inst);
        builder.block.exit = { op: "barrier", args: [], targets: [after], isPause, isYield };
        builder.block = after;
        break;
      }
      case "call":
        throw new Error(`the call of '${inst.callee.name}' was not inlined`);
    }
  }

  private widenExit(step: Step): void {
    const { builder, divergence, values } = this;
    for (const child of step.children) if (divergence.isAwaited(child)) this.clear(child);
    const mask = this.maskOf(step);
    const [first, second] = step.targets;
    const { marks, fallback, end } = this.inputs;
    if (!first || marks.restarts.has(step.block)) {
      const next = marks.restarts.has(step.block) ? fallback : end;
      if (next) builder.jump(next);
      return;
    }
    if (!second) {
      if (first.latch && first.latch !== step) this.accesses.prefetchBefore(first);
      this.takeEdge(step, first);
      return;
    }
    if (divergence.diverges(step)) {
      const condition = values.stored(terminator(step.block).args[0]);
      this.send(step, first, builder.binary("and", mask, condition));
      this.send(step, second, builder.binary("and", mask, builder.not(condition)));
      const [waiting = Infinity] = divergence.waitingPast(step);
      builder.jump(this.stations[Math.min(first.position, second.position, waiting)].test);
      return;
    }
    const edges = [builder.newBlock(), builder.newBlock()];
    this.branchTogether(step, edges);
    step.targets.forEach((target, index) => {
      builder.block = edges[index];
      this.takeEdge(step, target);
    });
  }

  private branchTogether(step: Step, [first, second]: LaneBlock[]): void {
    const { builder, values } = this;
    const end = terminator(step.block);
    const [condition] = end.args;
    const allTrue = allLanesGive(values, condition, true);
    if (this.divergence.isGuard(step)) {
      const notAll = builder.newBlock();
      builder.branch(allTrue, first, notAll);
      builder.block = notAll;
      this.fallBackUnless(allLanesGive(values, condition, false));
      builder.jump(second);
    } else if (this.inputs.marks.unanimous.has(end)) {
      builder.branchUsually(allTrue, first, second);
    } else {
      builder.branch(allTrue, first, second);
    }
  }

  /** Before any lane can be sent to a block, none waits there. */
  private clear(step: Step): void {
    const { arrived } = this.stations[step.position];
    const variables = phis(step.block).map((phi) => this.phiRegisters.get(phi) as Register);
    for (const variable of arrived ? [arrived, ...variables] : variables) {
      this.builder.assign(variable, literal(variable.type, 0, variable.wide));
    }
  }

  /** Sends all of a block's lanes one way. */
  private takeEdge(step: Step, target: Step): void {
    const { divergence, stations } = this;
    this.send(step, target, this.maskOf(step));
    const [waiting] = divergence.waitingPast(step);
    const defers = divergence.defers(step, target);
    this.builder.jump(defers ? stations[waiting].test : stations[target.position].body);
  }

  private send(step: Step, target: Step, lanes: Operand): void {
    const { builder, values } = this;
    const othersWait = this.divergence.waitingPast(step).includes(target.position);
    for (const phi of phis(target.block)) {
      const variable = this.phiRegisters.get(phi) as Register;
      const source = this.incoming.get(phi)?.get(step.block) as Value;
      const value = variable.wide ? values.vector(source) : values.stored(source);
      // The block's whole mask serves: a lane that goes elsewhere writes again if it ever arrives.
      const merged = othersWait ? builder.select(this.maskOf(step), value, variable) : value;
      builder.assign(variable, merged);
    }
    const { arrived } = this.stations[target.position];
    if (arrived) builder.assign(arrived, othersWait ? builder.binary("or", arrived, lanes) : lanes);
  }
}

export function widen(inputs: WidenInputs): WidenedKernel {
  return new Widener(inputs).run();
}
