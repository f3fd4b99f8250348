/**
 * Compiles the checks of checked mode into a kernel. The result is an ordinary kernel for either CPU
 * back end, with a `Launch` (`layout.ts`) after its arguments. One thread must run all of a launch.
 *
 * Needs:  a linked module.
 * Leaves: its input unchanged.
 */
import { SUB_GROUP_WIDTH } from "../cpu/target.js";
import { imageDescriptor } from "../image-layout.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import {
  type Block,
  type Call,
  type Func,
  type Inst,
  type Kernel,
  type Module,
  phis,
  replaceValues,
  successors,
  type Value,
} from "../ir/ir.js";
import { divisionOps } from "../ir/ops.js";
import { kernelFacts } from "../kernel-facts.js";
import { CompileLimitError } from "../limits.js";
import { renameSource } from "../passes/edit.js";
import { layoutProgramData } from "../program-data.js";
import { findRuns, isAccess } from "./access-runs.js";
import { expandKernel } from "./expand.js";
import { GuardedRun, type Instrumentation } from "./guard-accesses.js";
import { imageCallOf } from "./image-calls.js";
import {
  type CheckPlan,
  LAUNCH_BYTES,
  LOG_BATCH,
  launchOffset,
  MAX_SITES,
  type Site,
} from "./layout.js";
import { findFillingLoops, needsEmptyLog } from "./log-loops.js";
import { Origins, unused } from "./origins.js";
import { Places } from "./places.js";
import { callCheck, ITEM_BYTES } from "./support.js";

/** Both `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`. */
const ALL_MEMORY = 3;

class Instrumenter implements Instrumentation {
  readonly plan: CheckPlan;
  readonly origins: Origins;
  readonly places: Places;
  readonly item: Value;
  readonly isInLockstep: boolean;
  readonly fn: Func;
  private readonly replacements = new Map<Value, Value>();
  private loggedAccesses = 0;

  constructor(
    module: Module,
    private readonly kernel: Kernel,
  ) {
    const { signature, entry } = kernel;
    const { fn, hasSubGroupBarriers } = expandKernel({ ...entry, name: signature.name });
    const { offsets } = layoutProgramData(module);
    this.fn = fn;
    this.isInLockstep = kernelFacts(kernel).usesSubGroups;
    this.origins = new Origins(fn, signature, offsets);
    const { objects } = this.origins;
    this.plan = { sites: [], objects, anyGlobal: unused(), anyLocal: unused(), searches: false };

    const start = new Builder(fn, { insts: [] });
    this.item = start.alloca(ITEM_BYTES, 8);
    const [firstVariable] = offsets.keys();
    this.places = new Places(fn, this.origins, this.item, firstVariable);
    this.rewriteBlocks();
    this.writeStart(start, hasSubGroupBarriers ? SUB_GROUP_WIDTH : 1);
  }

  /** The lanes of a sub-group would each need a log, and would lose the order between them. */
  chooseJudge(): string {
    if (this.isInLockstep) return "judge_access";
    this.loggedAccesses++;
    return "log_access";
  }

  addSite(site: Site): number {
    if (this.plan.sites.length === MAX_SITES) {
      throw new CompileLimitError(
        `kernel '${this.kernel.signature.name}' is too large for checked mode: with its calls ` +
          `inlined it has more than ${MAX_SITES} operations to check`,
      );
    }
    return this.plan.sites.push(site) - 1;
  }

  /** Comes last, since it tells the checks what the kernel has turned out to need. */
  private writeStart(start: Builder, orderedItems: number): void {
    const { fn, plan } = this;
    const offset = intConst("i64", launchOffset(this.kernel.signature));
    const launch = start.ptradd(start.launch("arguments"), offset);
    const hasFences = fn.blocks.some(({ insts }) => insts.some(({ op }) => op === "fence"));
    const locals = plan.objects.filter(({ space }) => space === "local").map(({ use }) => use);
    const hasPacked = [plan.anyLocal, ...locals].some(({ granule }) => granule === 1);
    callCheck(start, "start_item", this.item, launch, orderedItems, hasFences, hasPacked);
    const [first] = fn.blocks;
    for (const inst of start.block.insts) inst.block = first;
    first.insts = [...start.block.insts, ...first.insts];
  }

  private rewriteBlocks(): void {
    const { fn } = this;
    const headerOf = findFillingLoops(fn);
    const headers = new Set<Block>();
    for (const block of [...fn.blocks]) {
      const loggedBefore = this.loggedAccesses;
      this.rewrite(block);
      const header = headerOf.get(block);
      if (header && this.loggedAccesses > loggedBefore) headers.add(header);
    }
    for (const header of headers) {
      const body = header.insts.splice(phis(header).length);
      callCheck(new Builder(fn, header), "judge_log", this.item, LOG_BATCH);
      header.insts = header.insts.concat(body);
    }
    replaceValues(fn, this.replacements);
  }

  private rewrite(block: Block): void {
    const builder = new Builder(this.fn, block);
    const runs = findRuns(block.insts);
    for (const inst of block.insts.splice(0)) {
      builder.position = inst.position;
      if (needsEmptyLog(inst) && !this.isInLockstep) callCheck(builder, "judge_log", this.item, 1);
      const run = runs.get(inst);
      if (run) {
        const results = new GuardedRun(builder, run, this).write();
        for (const [member, access] of run.entries())
          this.replacements.set(access, results[member]);
      } else if (inst.op === "barrier") {
        this.writeBarrier(builder, inst);
      } else if (!isAccess(inst)) {
        if (inst.op === "call") this.checkImageCall(builder, inst);
        if (inst.op === "fence") callCheck(builder, "note_fence", this.item);
        if (divisionOps.has(inst.op)) this.checkDivisor(builder, inst);
        builder.block.insts.push(Object.assign(inst, { block: builder.block }));
      }
    }
    for (const target of successors(builder.block)) renameSource(target, block, builder.block);
  }

  private writeBarrier(builder: Builder, { args: [flags], position }: Inst): void {
    const site = this.addSite({ action: "barrier", position });
    callCheck(builder, "reach_barrier", this.item, site);
    builder.sync("barrier");
    callCheck(builder, "leave_barrier", this.item, site, flags ?? ALL_MEMORY);
  }

  private checkDivisor(builder: Builder, { args: [, divisor], position }: Inst): void {
    if (divisor.op === "const" && divisor.bits !== 0n) return;
    const site = this.addSite({ action: "division", position });
    const isZero = builder.compare("eq", divisor, intConst(divisor.type, 0));
    callCheck(builder, "check_divisor", this.item, site, isZero);
  }

  /** The library itself keeps a texel outside the image from being touched. */
  private checkImageCall(builder: Builder, { callee, args, position }: Call): void {
    const call = imageCallOf(callee);
    if (!call) return;
    const { action, check, sampling } = call;
    const image = args[call.image];
    const { index } = this.origins.argumentAt(image) ?? this.origins.nothing;
    const site = this.addSite({ action, position });
    const extents = builder.ptradd(image, intConst("i64", imageDescriptor.width));
    const sampler = sampling ? [args[sampling.sampler], sampling.axes] : [];
    const coordinates = args.slice(call.coordinates, call.coordinates + 3);
    callCheck(builder, check, this.item, site, index, extents, ...sampler, ...coordinates);
  }
}

/** Instruments itself when its code or its plan is first asked for. */
export class CheckedKernel implements Kernel {
  readonly signature: Kernel["signature"];
  readonly block: Kernel["block"];
  readonly isScalar = true;
  private made: Pick<Instrumenter, "fn" | "plan"> | undefined;

  constructor(
    private readonly module: Module,
    private readonly original: Kernel,
  ) {
    const { signature } = original;
    this.block = original.block;
    this.signature = { ...signature, argumentBytes: launchOffset(signature) + LAUNCH_BYTES };
  }

  get entry(): Func {
    return this.instrumented().fn;
  }

  get plan(): CheckPlan {
    return this.instrumented().plan;
  }

  private instrumented(): Pick<Instrumenter, "fn" | "plan"> {
    if (!this.made) {
      const { fn, plan } = new Instrumenter(this.module, this.original);
      this.made = { fn, plan };
    }
    return this.made;
  }
}
