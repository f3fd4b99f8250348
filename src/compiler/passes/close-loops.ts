/**
 * Routes every value that outlives its loop through a phi in an exit block (LCSSA). Work-items
 * leave a divergent loop in different iterations, and that phi is where each one's value is kept.
 *
 * Needs:  preheaders, and exit blocks that only their loop leads to.
 * Leaves: control flow unchanged.
 */
import type { DominatorTree } from "../analysis/dominators.js";
import { exitEdges, type Loop, type LoopForest } from "../analysis/loops.js";
import {
  type Block,
  type Func,
  type Inst,
  isInst,
  type Phi,
  predecessors,
  type Value,
} from "../ir/ir.js";
import { addInput, newPhi } from "./edit.js";

interface Use {
  user: Inst;
  index: number;
}

/** A phi uses its input at the end of the block that the input comes from. */
function blockOfUse(user: Inst, index: number): Block {
  return user.op === "phi" ? user.from[index] : user.block;
}

export function closeLoops(fn: Func, dominators: DominatorTree, forest: LoopForest): void {
  const outsideUses = new Map<Loop, Use[]>(forest.loops.map((loop) => [loop, []]));
  const noteUse = (user: Inst, index: number): void => {
    const value = user.args[index];
    const loop = isInst(value) ? forest.loopOf(value.block) : undefined;
    if (loop && !loop.blocks.has(blockOfUse(user, index))) {
      outsideUses.get(loop)?.push({ user, index });
    }
  };
  for (const block of fn.blocks) {
    for (const inst of block.insts) for (let i = 0; i < inst.args.length; i++) noteUse(inst, i);
  }

  // A new phi may itself be in an outer loop that its user is not in. That loop comes later.
  const sources = predecessors(fn);
  for (const [loop, uses] of outsideUses) {
    if (uses.length === 0) continue;
    const exits = new Exits(loop, dominators);
    for (let use = uses.pop(); use; use = uses.pop()) {
      const { user, index } = use;
      const value = user.args[index];
      const phi = exits.phiFor(value, blockOfUse(user, index));
      if (phi.args.length === 0) {
        for (const from of sources.get(phi.block) as Block[]) addInput(phi, value, from);
        for (let i = 0; i < phi.args.length; i++) noteUse(phi, i);
      }
      user.args[index] = phi;
      noteUse(user, index);
    }
    for (const [block, added] of exits.phis) block.insts = [...added.values(), ...block.insts];
  }
}

/** The phis that carry values out of one loop. */
class Exits {
  readonly phis = new Map<Block, Map<Value, Phi>>();
  private readonly homes = new Map<Block, Block>();
  private readonly onlyExit: Block | undefined;

  constructor(
    private readonly loop: Loop,
    private readonly dominators: DominatorTree,
  ) {
    const [first, ...others] = new Set(exitEdges(loop).map((edge) => edge.to));
    this.onlyExit = others.length === 0 ? first : undefined;
  }

  /** The phi that stands for `value` in `block`. A new one has no inputs. */
  phiFor(value: Value, block: Block): Phi {
    const home = this.onlyExit ?? this.homeOf(block);
    const phis = this.phis.get(home) ?? new Map<Value, Phi>();
    const phi = phis.get(value) ?? newPhi(value.type, home);
    this.phis.set(home, phis.set(value, phi));
    return phi;
  }

  /** The highest dominator of `block` after the loop: an exit block, or a join of several. */
  private homeOf(block: Block): Block {
    const path: Block[] = [];
    let home = block;
    while (!this.homes.has(home)) {
      path.push(home);
      const parent = this.dominators.parent(home) as Block;
      if (this.loop.blocks.has(parent)) break;
      home = parent;
    }
    home = this.homes.get(home) ?? home;
    for (const step of path) this.homes.set(step, home);
    return home;
  }
}
