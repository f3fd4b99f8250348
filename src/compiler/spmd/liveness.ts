/** Which registers hold a value that is still needed, at the start of each block of lane code. */
import type { LaneBlock, Operand, Register } from "./lane-ir.js";

export interface BlockLiveness {
  predecessors: LaneBlock[];
  liveIn: Set<Register>;
}

export interface LivenessRules {
  /** The registers to follow. */
  tracks(register: Register): boolean;
  /** The operands from which a register is made again at the start of a block, if it is. */
  remadeFrom?(register: Register, block: LaneBlock): Operand[] | undefined;
}

interface BlockState extends BlockLiveness {
  assigned: Set<Operand>;
}

/** Follows each use back to its assignments, so the work is that of the live ranges. */
export function findLiveness(
  blocks: LaneBlock[],
  rules: LivenessRules,
): Map<LaneBlock, BlockLiveness> {
  const states = new Map<LaneBlock, BlockState>(
    blocks.map((block) => [block, { predecessors: [], liveIn: new Set(), assigned: new Set() }]),
  );
  const stateOf = (block: LaneBlock): BlockState => states.get(block) as BlockState;
  const open: [Register, LaneBlock][] = [];
  const needAtStart = (operand: Operand, block: LaneBlock): void => {
    if (operand.kind === "literal" || !rules.tracks(operand)) return;
    const { liveIn } = stateOf(block);
    if (!liveIn.has(operand)) open.push([operand, block]);
    liveIn.add(operand);
  };

  for (const block of blocks) {
    const { assigned } = stateOf(block);
    for (const target of block.exit.targets) stateOf(target).predecessors.push(block);
    for (const { args, results } of [...block.insts, { args: block.exit.args, results: [] }]) {
      for (const arg of args) if (!assigned.has(arg)) needAtStart(arg, block);
      for (const result of results) if (rules.tracks(result)) assigned.add(result);
    }
  }
  for (let item = open.pop(); item; item = open.pop()) {
    const [register, block] = item;
    const parts = rules.remadeFrom?.(register, block);
    for (const part of parts ?? []) needAtStart(part, block);
    if (parts) continue;
    for (const before of stateOf(block).predecessors) {
      if (!stateOf(before).assigned.has(register)) needAtStart(register, before);
    }
  }
  return states;
}
