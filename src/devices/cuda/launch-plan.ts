/** All of a launch but its arguments. Programs repeat their launches, so a kernel keeps its last. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import { type Grouping, gridsOf, launchHeader } from "../../compiler/ptx/launch.js";
import { blockSize, type PtxVariant } from "../../compiler/ptx/plan.js";
import { hasWords, isSameRange } from "../same-data.js";
import type { KernelCode } from "./code.js";

interface PlannedGrid {
  header: Uint8Array;
  size: Triple;
}

export class LaunchPlan {
  readonly threads: Triple;
  /** Absent for a large range, which can take more grids than are worth keeping. */
  private readonly keptGrids: PlannedGrid[] | undefined;

  /** `wanted` is the variant that fits the launch best. The code's may be more general. */
  constructor(
    readonly code: KernelCode,
    private readonly wanted: PtxVariant,
    private readonly range: NdRange,
    private readonly grouping: Grouping,
    private readonly programData: bigint,
  ) {
    this.threads = blockSize(code.variant, grouping);
    this.keptGrids = wanted.smallRange ? [...this.makeGrids()] : undefined;
  }

  suits(range: NdRange, args: Uint8Array, distinctBuffers: boolean): boolean {
    return (
      distinctBuffers === this.wanted.distinctBuffers &&
      isSameRange(range, this.range) &&
      hasWords(args, this.wanted.argumentWords)
    );
  }

  grids(): Iterable<PlannedGrid> {
    return this.keptGrids ?? this.makeGrids();
  }

  private *makeGrids(): Generator<PlannedGrid> {
    const { range, grouping, programData } = this;
    for (const grid of gridsOf(grouping, this.code.variant.turns)) {
      yield { header: launchHeader({ range, grouping, grid, programData }), size: grid.size };
    }
  }
}
