/** A kernel on either CPU back end: its variants, and the choice of code for each launch. */
import type { NdRange, Tiling, Triple } from "../compiler/cpu/launch.js";
import { generalVariant, planLaunch, type Variant } from "../compiler/cpu/plan.js";
import type { Kernel } from "../compiler/ir/ir.js";
import { MAX_WORK_GROUP_SIZE } from "../compiler/ir/ops.js";
import { type KernelFacts, kernelFacts, mayLoop } from "../compiler/kernel-facts.js";
import type { DeviceKernel, LaunchCommand } from "./device.js";
import { hasWords, isSameData, isSameRange } from "./same-data.js";
import { type CodeMaker, type Tier, TieredCode } from "./tiered-code.js";

/** Launches that would need a further variant get the general one. */
export const MAX_VARIANTS = 12;
/** Code for any image format and sampler is many times larger, so these come before it. */
const MAX_FORMAT_VARIANTS = 52;
const MIN_SPECIALIZED_CHILD_ITEMS = 2 ** 16;
const PREFERRED_GROUP_MULTIPLE = 16;

export interface LaunchPlan {
  readonly range: NdRange;
  readonly threads: number;
  readonly memoryBytes: number;
  readonly variant: Variant;
  readonly tiling: Tiling;
}

/** Child kernels come in many ranges, and the small ones of a block share the code for any. */
function childVariant(best: Variant, { globalSize: [x, y, z] }: NdRange): Variant {
  if (x * y * z >= MIN_SPECIALIZED_CHILD_ITEMS) return best;
  const { hasSmallBuffers, argumentWords } = best;
  return { ...generalVariant, hasSmallBuffers, argumentWords };
}

export class TieredKernel<Code extends Tier, Program extends CodeMaker<Code>>
  implements DeviceKernel
{
  readonly maxWorkGroupSize = MAX_WORK_GROUP_SIZE;
  readonly preferredWorkGroupMultiple = PREFERRED_GROUP_MULTIPLE;
  readonly localVariableBytes: number;
  readonly privateBytes: number;
  readonly facts: KernelFacts;
  /** Some launch has taken next to no time, and the kernel is sure to end and prints nothing. */
  hasBeenTiny = false;
  private readonly variants: TieredCode<Code>[] = [];
  private general: Code | undefined = undefined;
  private hasLaunched = false;
  /** Programs repeat their launches. */
  private lastPlan: LaunchPlan | undefined = undefined;
  private lastFound: { variant: Variant; tiers: TieredCode<Code> } | undefined = undefined;
  private knownToLoop: boolean | undefined = undefined;

  constructor(
    readonly program: Program,
    private readonly definition: Kernel,
    private readonly threads: number,
  ) {
    this.facts = kernelFacts(definition);
    this.localVariableBytes = this.facts.localVariableBytes;
    this.privateBytes = this.facts.privateBytes;
  }

  /** If not, its time follows from its range, whatever its arguments and their contents. */
  get mayLoop(): boolean {
    this.knownToLoop ??= mayLoop(this.definition);
    return this.knownToLoop;
  }

  planFor({ range, arguments: args, memoryBytes }: LaunchCommand, threads: number): LaunchPlan {
    const last = this.lastPlan;
    const isRepeated =
      last?.threads === threads &&
      last.memoryBytes === memoryBytes &&
      isSameRange(last.range, range) &&
      hasWords(args, last.variant.argumentWords);
    if (isRepeated) return last;
    const { variant: best, tiling } = planLaunch(this.facts, range, args, threads, memoryBytes);
    const variant = this.definition.block ? childVariant(best, range) : best;
    this.lastPlan = { range, threads, memoryBytes, variant, tiling };
    return this.lastPlan;
  }

  suggestLocalSize(range: NdRange, threads: number): Triple {
    const facts = { ...this.facts, observesGroups: true, formatWords: [] };
    return planLaunch(facts, range, new Uint8Array(0), threads, 0).tiling.tileSize;
  }

  async precompile(range?: NdRange): Promise<void> {
    // Code that is specialized on arguments cannot be foreseen from the range.
    if (!range || this.facts.formatWords.length > 0) return this.generalCode().whenMade();
    const args = new Uint8Array(this.definition.signature.argumentBytes);
    const { variant } = planLaunch(this.facts, range, args, this.threads, 0);
    return (this.tiersFor(variant)?.full() ?? this.generalCode()).whenMade();
  }

  /**
   * Where the general code is there, no launch waits for better code, and the first launch does
   * not even ask for it: that is the promise of compiling ahead.
   */
  codeFor(variant: Variant, workItems: number): Code {
    const isFirstLaunch = !this.hasLaunched;
    this.hasLaunched = true;
    const standIn = this.general?.loaded && this.general;
    const tiers = standIn && isFirstLaunch ? this.knownTiers(variant) : this.tiersFor(variant);
    const code = tiers?.best(workItems) ?? this.generalCode();
    return code.loaded || !standIn ? code : standIn;
  }

  /** Gives nothing once the kernel has all the variants that it may. */
  private tiersFor(variant: Variant): TieredCode<Code> | undefined {
    const tiers = this.tiersWithin(MAX_VARIANTS, variant);
    const { argumentWords } = variant;
    if (tiers || argumentWords.length === 0) return tiers;
    const anyRange = { ...generalVariant, argumentWords };
    return this.tiersWithin(MAX_VARIANTS + MAX_FORMAT_VARIANTS, anyRange);
  }

  private tiersWithin(limit: number, variant: Variant): TieredCode<Code> | undefined {
    const known = this.knownTiers(variant);
    if (known || this.variants.length >= limit) return known;
    const tiers = new TieredCode(this.program, this.definition, structuredClone(variant));
    this.variants.push(tiers);
    return tiers;
  }

  private knownTiers(variant: Variant): TieredCode<Code> | undefined {
    if (this.lastFound?.variant === variant) return this.lastFound.tiers;
    const tiers = this.variants.find((known) => isSameData(known.variant, variant));
    if (tiers) this.lastFound = { variant, tiers };
    return tiers;
  }

  private generalCode(): Code {
    this.general ??= this.program.makeCode(this.definition, generalVariant);
    return this.general;
  }

  release(): void {
    this.general?.release();
    for (const tiers of this.variants) tiers.release();
  }
}
