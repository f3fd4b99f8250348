/** What the caches could be told of a kernel's accesses to global memory. No hint changes a result. */
import type { Loop } from "../analysis/loops.js";
import { rootObject } from "../analysis/memory.js";
import { intConst, signedValue } from "../ir/constants.js";
import { type Access, type Func, type Inst, isPure, type Value } from "../ir/ir.js";
import { type AddressForm, isExclusive } from "./address-form.js";
import type { Divergence } from "./divergence.js";
import type { LaneMapping } from "./environment.js";
import type { Marks } from "./marks.js";
import type { Step } from "./schedule.js";
import { dimensionOf } from "./shape-sources.js";
import { walkStart } from "./walks.js";

/** In bytes. Less leaves too little time to fetch, and more is evicted first. */
const AHEAD = { least: 256, most: 16_384 };
const ITERATIONS_AHEAD = 4n;
const WALK_AHEAD = 1024n;
const MAX_DEPTH = 12;

/** A uniform count of steps, and the size of each. */
export interface Distance {
  count: Value;
  bytes: bigint;
}

/** Whether an instruction could tell another thread that earlier stores are done. */
function maySignal(inst: Inst): boolean {
  if (inst.op === "fence") return true;
  const isOrdered = inst.op === "atomic" || (inst.op === "store" && inst.volatile);
  return isOrdered && !isExclusive(inst.args[0].type);
}

export class CacheHints {
  private readonly readBuffers = new Set<Value>();
  /** A streamed store would pass a release fence. */
  private readonly releases: boolean;
  private signalsOthers = false;
  private readonly perGroup = new Map<Value, number>();

  constructor(
    fn: Func,
    private readonly marks: Marks,
    private readonly mapping: LaneMapping,
  ) {
    this.releases = fn.blocks.some(({ insts }) =>
      insts.some((inst) => inst.op === "fence" && inst.kind === "acq_rel"),
    );
    for (const block of fn.blocks) {
      for (const inst of block.insts) {
        if (inst.op === "load") this.readBuffers.add(rootObject(inst.args[0]));
        this.signalsOthers ||= maySignal(inst);
      }
    }
  }

  /** Whether this is a store to a buffer that nothing reads until the kernel has ended. */
  isOutput({ op, args: [address] }: Access): boolean {
    if (op !== "store" || address.type !== "ptr.global" || this.signalsOthers) return false;
    return !this.releases && !this.readBuffers.has(rootObject(address));
  }

  /** How far on a load will soon read, where the processor would not foresee it. */
  lookAhead(load: Access, { terms }: AddressForm): Distance | undefined {
    const [address] = load.args;
    if (address.type !== "ptr.global" || this.marks.orderedLoads.has(load)) return undefined;
    for (const { value, scale } of terms) {
      const step = this.marks.pausedCounters.get(value);
      if (step) return { count: step, bytes: ITERATIONS_AHEAD * scale };
    }
    // A group loads in a burst and then computes, and the processor's own prefetching stops there.
    const step = this.mapping.localSize ? this.stepToNextGroup(address, 0) : 0;
    if (!(step > 0)) return undefined;
    // Where the next group is far off, the next vectors of this one are not.
    if (step > AHEAD.most) return { count: intConst("i64", 2), bytes: BigInt(AHEAD.least) };
    return { count: intConst("i64", Math.ceil(AHEAD.least / step)), bytes: BigInt(step) };
  }

  /**
   * What to fetch before a loop of scalar code. Where each work-item walks a short stretch of an
   * array, the next ones go on from there, and each mispredicted exit stalls the processor's own
   * prefetching. Worth a fifth of `spmv`.
   */
  beforeLoop(header: Step, divergence: Divergence): AddressForm[] {
    const loop = divergence.schedule.loops.loopOf(header.block) as Loop;
    if (this.mapping.lanes > 1 || loop.children.length > 0) return [];
    return [...loop.blocks]
      .flatMap(({ insts }) => insts.filter(({ args }) => args[0]?.type === "ptr.global"))
      .flatMap((inst) => walkStart(inst, loop, divergence) ?? [])
      .map((start) => ({ ...start, offset: start.offset + WALK_AHEAD }));
  }

  /** How much greater a value is in the next work-group along dimension 0, or NaN. */
  private stepToNextGroup(value: Value, depth: number): number {
    const step = this.perGroup.get(value) ?? this.findStep(value, depth);
    this.perGroup.set(value, step);
    return step;
  }

  private findStep(value: Value, depth: number): number {
    if (value.op === "workitem" && dimensionOf(value) === 0) {
      if (value.query === "group_id") return 1;
      return value.query === "global_id" ? (this.mapping.localSize?.[0] as number) : 0;
    }
    if (depth === MAX_DEPTH) return Number.NaN;
    // A counter is as far ahead as its start, and a wrong guess costs only a prefetch.
    if (value.op === "phi") return this.stepToNextGroup(value.args[0], depth + 1);
    if (!isPure(value)) return 0;
    const steps = value.args.map((arg) => this.stepToNextGroup(arg, depth + 1));
    if (steps.every((step) => step === 0)) return 0;
    const [a, b] = steps;
    const second = value.args[1];
    const constant = second?.op === "const" ? Number(signedValue(second)) : Number.NaN;
    switch (value.op) {
      case "add":
      case "ptradd":
        return a + b;
      case "sub":
        return a - b;
      case "mul":
        return a * constant;
      case "shl":
        return a * 2 ** constant;
      case "trunc":
      case "sext":
      case "zext":
        return a;
      default:
        return Number.NaN;
    }
  }
}
