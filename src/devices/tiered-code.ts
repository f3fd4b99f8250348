/** A variant's code: made quickly at first, and with full effort once it has run long enough. */
import type { Variant } from "../compiler/cpu/plan.js";
import type { Kernel } from "../compiler/ir/ir.js";
import type { DeviceError } from "./device.js";

/** The code of one variant at one effort, as a CPU back end makes it. */
export interface Tier {
  /** One of these two is set once the code is made, or has failed. */
  readonly loaded: object | undefined;
  readonly error: DeviceError | undefined;
  /** Of its latest launch, of all its launches, and of making it. */
  readonly lastNanoseconds: number;
  readonly totalNanoseconds: number;
  readonly makingNanoseconds: number;
  /** Launches queued since one last ended. */
  backlog: number;
  whenMade(): Promise<void>;
  release(): void;
}

export interface CodeMaker<Code extends Tier> {
  /** `earlier` is the variant's quick code, which may turn out to be the same. */
  makeCode(kernel: Kernel, variant: Variant, earlier?: Code): Code;
  isCached?(kernel: Kernel, variant: Variant): boolean;
  /** Does the chore once the caller has stopped submitting commands. */
  putOff?(chore: () => void): void;
}

/** Code from the cache took no time to make, but its successor will. */
const MIN_RUN_NANOSECONDS = 10e6;
/**
 * Of the time that the quick code took to make. The full code will take as long, unless most of
 * that was the compiler warming up, as it is for the first few kernels in a process.
 */
const RUN_SHARE = { cold: 0.2, warm: 1 };
const KERNELS_TO_WARM_UP = 6;
/** Optimizing takes LLVM about 60 µs for an instruction, and saves about 1 ns for each vector. */
const MAX_DRAFT_WORK_ITEMS = 2 ** 17;
/** Briefer launches leave the threads little to do meanwhile, and may never be waited for. */
const MIN_OVERLAPPED_NANOSECONDS = 100e3;
/** A launch is bound to its code when it is queued, long before a deep queue shows it to be hot. */
export const MAX_QUICK_BACKLOG = 32;

let quickCodeCount = 0;

export class TieredCode<Code extends Tier> {
  private quickCode: Code | undefined = undefined;
  private fullCode: Code | undefined = undefined;
  private isFullPutOff = false;
  private runShare = RUN_SHARE.cold;

  constructor(
    private readonly program: CodeMaker<Code>,
    private readonly kernel: Kernel,
    readonly variant: Variant,
  ) {}

  full(): Code {
    this.fullCode ??= this.program.makeCode(this.kernel, this.variant, this.quickCode);
    return this.fullCode;
  }

  /** Once there is quick code, only a launch that is far back in a queue waits for the better. */
  best(workItems: number): Code {
    if (!this.quickCode) {
      if (this.fullCode || this.program.isCached?.(this.kernel, this.variant)) return this.full();
      const effort = workItems <= MAX_DRAFT_WORK_ITEMS ? "draft" : "quick";
      this.quickCode = this.program.makeCode(this.kernel, { ...this.variant, effort });
      if (++quickCodeCount > KERNELS_TO_WARM_UP) this.runShare = RUN_SHARE.warm;
    }
    const { totalNanoseconds, makingNanoseconds } = this.quickCode;
    const breakEven = Math.max(MIN_RUN_NANOSECONDS, this.runShare * makingNanoseconds);
    const isHot = totalNanoseconds > breakEven;
    const isFarBack = this.quickCode.backlog >= MAX_QUICK_BACKLOG;
    if (isHot && !this.fullCode) this.askForFull(this.quickCode);
    const full = isFarBack ? this.full() : this.fullCode;
    if (full && (full.loaded || (isFarBack && !full.error))) return full;
    this.quickCode.backlog++;
    return this.quickCode;
  }

  /** Generating code here would hold back the launches that the threads could run meanwhile. */
  private askForFull({ lastNanoseconds }: Code): void {
    if (!this.program.putOff || lastNanoseconds < MIN_OVERLAPPED_NANOSECONDS) {
      this.full();
    } else if (!this.isFullPutOff) {
      this.isFullPutOff = true;
      this.program.putOff(() => {
        if (this.isFullPutOff) this.full();
      });
    }
  }

  release(): void {
    this.isFullPutOff = false;
    this.quickCode?.release();
    this.fullCode?.release();
  }
}
