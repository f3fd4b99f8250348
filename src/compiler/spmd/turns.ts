/**
 * The round of the regions that start at a yield (`yields.ts`). Each runs if any vector waits for
 * it, and the work-group passes a real barrier only when none does.
 */
import type { LaneBuilder } from "./lane-builder.js";
import { type LaneBlock, literal, type Operand, type Register, register } from "./lane-ir.js";

export class Turns<Region extends { entry: LaneBlock }> {
  /** Where the round begins. */
  private readonly start: LaneBlock;
  private readonly turns = new Map<Region, { isAwaited: Register; after: LaneBlock }>();

  /** Leaves the builder where control goes on once no vector has yielded. */
  constructor(builder: LaneBuilder, regions: Region[]) {
    this.start = builder.newBlock();
    builder.block = this.start;
    for (const region of regions) {
      const turn = { isAwaited: register("i1", false), after: builder.newBlock() };
      this.turns.set(region, turn);
      const run = builder.newBlock();
      builder.branch(turn.isAwaited, run, turn.after);
      builder.block = run;
      builder.assign(turn.isAwaited, literal("i1", 0));
      builder.jump(region.entry);
      builder.block = turn.after;
    }
    const end = builder.newBlock();
    const isAnyAwaited = this.flags.reduce<Operand>(
      (a, b) => builder.binary("or", a, b),
      literal("i1", 0),
    );
    builder.branch(isAnyAwaited, this.start, end);
    builder.block = end;
  }

  /** Each must start as false. */
  get flags(): Register[] {
    return [...this.turns.values()].map(({ isAwaited }) => isAwaited);
  }

  /** For a region that starts at a yield, what a vector sets to be resumed there. */
  flagOf(region: Region): Register | undefined {
    return this.turns.get(region)?.isAwaited;
  }

  /** Where control goes when all vectors have run a region. */
  after(region: Region): LaneBlock {
    return this.turns.get(region)?.after ?? this.start;
  }
}
