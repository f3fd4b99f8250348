/** One copy of a kernel on its way through the vectorizer, with the analyses that hold for it. */
import type { Func } from "../ir/ir.js";
import type { Remark } from "../remark.js";
import { Divergence } from "./divergence.js";
import type { LaneMapping } from "./environment.js";
import type { Register } from "./lane-ir.js";
import { Marks } from "./marks.js";
import { findOpening } from "./opening.js";
import {
  findPrivateArrays,
  interleavePrivateArrays,
  layOutPrivateArrays,
} from "./private-memory.js";
import { type Schedule, type Step, scheduleBlocks } from "./schedule.js";
import { isUniform } from "./shape.js";
import { acrossGroup, acrossLanes } from "./shape-sources.js";
import { type WidenedKernel, type WidenInputs, widen } from "./widen.js";

export class Copy {
  readonly marks: Marks;
  schedule: Schedule;
  /** For all lanes, once it is widened. */
  privateBytes = 0;
  private lanes: { key: string; divergence: Divergence } | undefined = undefined;
  private group: Divergence | undefined = undefined;

  constructor(
    readonly fn: Func,
    /** There is a general copy to fall back on, so this one may make guesses in its opening. */
    readonly mayRestart: boolean,
    remarks: Remark[] = [],
  ) {
    this.marks = new Marks(remarks);
    this.schedule = scheduleBlocks(fn);
  }

  /** Runs a pass that leaves canonical loops, and drops the analyses. */
  changed(pass: (fn: Func) => unknown): void {
    pass(this.fn);
    this.schedule = scheduleBlocks(this.fn);
    this.lanes = undefined;
    this.group = undefined;
  }

  study(mapping: LaneMapping): Divergence {
    const key = `${mapping.lanes} along ${mapping.dimension}`;
    if (this.lanes?.key === key) return this.lanes.divergence;
    const layout = layOutPrivateArrays(findPrivateArrays(this.fn), mapping.lanes);
    const divergence = new Divergence(this.schedule, acrossLanes(mapping, layout), {
      opening: this.mayRestart ? findOpening(this.schedule) : undefined,
      unanimous: this.marks.unanimous,
    });
    this.lanes = { key, divergence };
    return divergence;
  }

  /** Whether all of a work-group's items come to this block if any does. */
  isReachedByAll(step: Step): boolean {
    return this.studyGroup().waitingPast(step).length === 0;
  }

  widen(inputs: Omit<WidenInputs, "divergence" | "layout" | "marks">): WidenedKernel {
    const { mapping } = inputs.environment;
    const arrays = findPrivateArrays(this.fn);
    const layout = layOutPrivateArrays(arrays, mapping.lanes);
    this.privateBytes = layout.bytes;
    // Shapes come after interleaving, which changes the strides of private addresses.
    interleavePrivateArrays(this.fn, arrays, mapping.lanes);
    if (arrays.allocas.length > 0) this.lanes = undefined;
    return widen({ ...inputs, divergence: this.study(mapping), layout, marks: this.marks });
  }

  /** What barriers need to know of the work-group as a whole. */
  studyBarriers({ phiRegisters }: WidenedKernel): { uniformPhis: Register[]; mayStray: boolean } {
    const waits = this.schedule.steps.filter(({ block }) =>
      block.insts.some(({ op }) => op === "barrier"),
    );
    if (waits.length === 0) return { uniformPhis: [], mayStray: false };
    // Vectors that yield are in different iterations.
    if (this.marks.yields.size > 0) return { uniformPhis: [], mayStray: true };
    const group = this.studyGroup();
    const uniformPhis = [...phiRegisters]
      .filter(([phi]) => isUniform(group.shapeOf(phi)))
      .map(([, register]) => register);
    const mayStray = this.mayRestart || !waits.every((step) => this.isReachedByAll(step));
    return { uniformPhis, mayStray };
  }

  private studyGroup(): Divergence {
    this.group ??= new Divergence(this.schedule, acrossGroup);
    return this.group;
  }
}
