/**
 * Where a variable needs phis: on the iterated dominance frontier of its writes, wherever it is
 * live (Cytron et al., "Efficiently Computing Static Single Assignment Form", 1991).
 */
import type { Block } from "../ir/ir.js";
import type { DominatorTree } from "./dominators.js";

export interface VariableUses {
  writers: Set<Block>;
  /** The blocks that read the variable before they write it. */
  readers: Set<Block>;
}

export class PhiPlacement {
  private readonly frontiers = new Map<Block, Block[]>();

  constructor(
    private readonly dominators: DominatorTree,
    private readonly sources: Map<Block, Block[]>,
  ) {
    for (const join of dominators.order) {
      const stop = dominators.parent(join);
      for (const source of sources.get(join) as Block[]) {
        for (let block = source; block !== stop; block = dominators.parent(block) as Block) {
          const frontier = this.frontiers.get(block);
          if (frontier?.at(-1) === join) break;
          if (frontier) frontier.push(join);
          else this.frontiers.set(block, [join]);
        }
      }
    }
  }

  blocksFor(uses: VariableUses): Iterable<Block> {
    if (uses.readers.size === 0 || this.isWrittenOnceAbove(uses)) return [];
    const live = this.liveOnEntry(uses);
    const result = new Set<Block>();
    const writers = new Set(uses.writers);
    for (const writer of writers) {
      for (const join of this.frontiers.get(writer) ?? []) {
        if (!live.has(join)) continue;
        result.add(join);
        writers.add(join);
      }
    }
    return result;
  }

  /** Most variables are like this, and it spares them the search for where they are live. */
  private isWrittenOnceAbove({ writers, readers }: VariableUses): boolean {
    if (writers.size !== 1) return writers.size === 0;
    const [writer] = writers;
    return [...readers].every(
      (reader) => reader !== writer && this.dominators.dominates(writer, reader),
    );
  }

  private liveOnEntry({ writers, readers }: VariableUses): Set<Block> {
    const live = new Set(readers);
    for (const block of live) {
      for (const source of this.sources.get(block) as Block[]) {
        if (!writers.has(source)) live.add(source);
      }
    }
    return live;
  }
}
