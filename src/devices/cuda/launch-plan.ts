/** All of a launch but its arguments. Programs repeat their launches, so a kernel keeps its last. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import { type Grouping, gridsOf, launchHeader } from "../../compiler/ptx/launch.js";
import { blockSize, type PtxVariant } from "../../compiler/ptx/plan.js";
import type { KernelCode } from "./code.js";

interface PlannedGrid {
  header: Uint8Array;
  size: Triple;
}

function isSameTriple(a: Triple | undefined, b: Triple | undefined): boolean {
  return a && b ? a[0] === b[0] && a[1] === b[1] && a[2] === b[2] : a === b;
}

function hasWords(args: Uint8Array, words: PtxVariant["argumentWords"]): boolean {
  if (words.length === 0) return true;
  const view = new DataView(args.buffer, args.byteOffset);
  return words.every(([offset, value]) => view.getUint32(offset, true) === value);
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
      range.workDim === this.range.workDim &&
      isSameTriple(range.globalSize, this.range.globalSize) &&
      isSameTriple(range.globalOffset, this.range.globalOffset) &&
      isSameTriple(range.localSize, this.range.localSize) &&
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
