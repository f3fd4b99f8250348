/** What the vectorizer's own passes say of their instructions, beyond what the IR can. */
import type { Block, Inst, Value } from "../ir/ir.js";
import type { Remark } from "../remark.js";

export class Marks {
  /** Branches that go to their first target if all lanes would, and otherwise all to the second. */
  readonly unanimous = new Set<Inst>();
  /** Blocks from which a vector starts again in the general copy. */
  readonly restarts = new Set<Block>();
  /** Barriers that only let the group's other vectors have a turn. Not all need to reach them. */
  readonly pauses = new Set<Inst>();
  /** Barriers at which a sub-group may be waiting for another. */
  readonly yields = new Set<Inst>();
  /** The counters of the loops that pause, each with its uniform step. */
  readonly pausedCounters = new Map<Value, Value>();
  /** Loads that the work-group makes in order, where a prefetch only hinders the processor's own. */
  readonly orderedLoads = new Set<Inst>();

  constructor(readonly remarks: Remark[]) {}
}
