/** A variant's code: made quickly at first, and with full effort once it has run long enough. */
import type { Variant } from "../../compiler/cpu/plan.js";
import type { Kernel } from "../../compiler/ir/ir.js";
import type { CpuProgram } from "./program.js";
import type { VariantCode } from "./variant-code.js";

/** Code from the cache took no time to make, but its successor will. */
const MIN_RUN_NANOSECONDS = 10e6;
/** Of the time that the quick code took to make, most of which was the compiler warming up. */
const RUN_SHARE = 0.5;
/** Optimizing takes LLVM about 60 µs for an instruction, and saves about 1 ns for each vector. */
const MAX_DRAFT_WORK_ITEMS = 2 ** 17;
/** A launch is bound to its code when it is queued, long before a deep queue shows it to be hot. */
export const MAX_QUICK_BACKLOG = 32;

export class TieredCode {
  private quickCode: VariantCode | undefined = undefined;
  private fullCode: VariantCode | undefined = undefined;

  constructor(
    private readonly program: CpuProgram,
    private readonly kernel: Kernel,
    readonly variant: Variant,
  ) {}

  full(): VariantCode {
    this.fullCode ??= this.program.makeCode(this.kernel, this.variant);
    return this.fullCode;
  }

  /** Once there is quick code, only a launch that is far back in a queue waits for the better. */
  best(workItems: number): VariantCode {
    if (!this.quickCode) {
      if (this.fullCode || this.program.isCached(this.kernel, this.variant)) return this.full();
      const effort = workItems <= MAX_DRAFT_WORK_ITEMS ? "draft" : "quick";
      this.quickCode = this.program.makeCode(this.kernel, { ...this.variant, effort });
    }
    const { totalNanoseconds, makingNanoseconds } = this.quickCode;
    const isHot = totalNanoseconds > Math.max(MIN_RUN_NANOSECONDS, RUN_SHARE * makingNanoseconds);
    const isFarBack = this.quickCode.backlog >= MAX_QUICK_BACKLOG;
    const full = isHot || isFarBack ? this.full() : this.fullCode;
    if (full && (full.loaded || (isFarBack && !full.error))) return full;
    this.quickCode.backlog++;
    return this.quickCode;
  }

  release(): void {
    this.quickCode?.release();
    this.fullCode?.release();
  }
}
