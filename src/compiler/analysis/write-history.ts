/**
 * The writes that may have happened on the way to a point, newest first. A block's history goes
 * on from its immediate dominator's, so that two points have a common tail when one dominates the
 * other, and what lies before that tail is all that can happen between them.
 */
import type { Block } from "../ir/ir.js";
import { type Effect, effectOf, type Location, mayChange } from "./memory.js";

/** Keeps each query constant-time. Past it, anything is taken to have been written. */
const MAX_SEARCH = 100;

export type History = { effect: Effect; earlier: History } | undefined;

export function isUnchangedSince(location: Location, then: History, now: History): boolean {
  if (location.pointer.type === "ptr.constant") return true;
  let point = now;
  for (let steps = 0; point && point !== then; steps++) {
    if (steps === MAX_SEARCH || mayChange(point.effect, location)) return false;
    point = point.earlier;
  }
  return true;
}

/** Knows what each block may write. */
export class BlockEffects {
  private readonly cache = new Map<Block, Effect[]>();

  /** Adds all that the blocks may write to a history. */
  after(blocks: Iterable<Block>, earlier: History): History {
    let history = earlier;
    let work = 0;
    for (const block of blocks) {
      const effects = this.effectsOf(block);
      work += 1 + effects.length;
      if (work > MAX_SEARCH) return { effect: "all", earlier };
      for (const effect of effects) history = { effect, earlier: history };
    }
    return history;
  }

  private effectsOf(block: Block): Effect[] {
    const effects =
      this.cache.get(block) ?? block.insts.map(effectOf).filter((effect) => effect !== undefined);
    this.cache.set(block, effects);
    return effects;
  }
}

/** The blocks on paths from `dominator` to `block`. `block` is one only if it is in a cycle. */
export function* blocksBetween(
  dominator: Block,
  block: Block,
  sources: Map<Block, Block[]>,
): Iterable<Block> {
  const seen = new Set([dominator]);
  const pending = [block];
  for (let next = pending.pop(); next; next = pending.pop()) {
    for (const source of sources.get(next) as Block[]) {
      if (seen.has(source)) continue;
      seen.add(source);
      pending.push(source);
      yield source;
    }
  }
}
