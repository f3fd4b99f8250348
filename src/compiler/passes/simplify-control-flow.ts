/**
 * Merges blocks, skips empty ones, and trades small branches for `select`, `and` and `or`, which
 * cost the vectorizer no masks.
 *
 * Only pure instructions move, so a barrier is never copied or merged. No edge into a loop's
 * header is changed: two nested loops that came to share a header would be one loop, and a barrier
 * of the outer would seem to depend on the inner's condition. Blocks where paths join stay too,
 * as they tell the vectorizer where work-items meet again.
 *
 * Needs:  reducible control flow, no unreachable blocks.
 * Leaves: the same, with blocks in reverse postorder.
 */
import { reversePostorder } from "../analysis/order.js";
import { boolConst } from "../ir/constants.js";
import {
  type Block,
  type Func,
  isPure,
  phis,
  replaceValues,
  sameValue,
  successors,
  terminator,
  type Value,
} from "../ir/ir.js";
import { type PureOp, slowOps } from "../ir/ops.js";
import {
  inputFrom,
  insertBeforeTerminator,
  newPure,
  renameSource,
  retarget,
  turnIntoJump,
} from "./edit.js";

/** The most instructions, new selects included, that may run needlessly to spare one branch. */
const MAX_SPECULATED = 12;

export function simplifyControlFlow(fn: Func): boolean {
  const order = reversePostorder(fn);
  const graph = new Graph(order);
  const mergeChains = (): void => {
    for (const block of order) while (graph.absorbSuccessor(block, Number.POSITIVE_INFINITY));
  };
  mergeChains();
  // Inner branches come first. Long blocks wait for the forward sweep, which moves each once.
  for (const block of order.toReversed()) {
    while (graph.removeBranch(block) || graph.absorbSuccessor(block, MAX_SPECULATED));
  }
  mergeChains();
  fn.blocks = order.filter((block) => !graph.removed.has(block));
  replaceValues(fn, graph.replacements);
  return graph.removed.size > 0;
}

class Graph {
  readonly removed = new Set<Block>();
  readonly replacements = new Map<Value, Value>();
  private readonly sourceCounts = new Map<Block, number>();
  private readonly headers = new Set<Block>();

  constructor(order: Block[]) {
    const passed = new Set<Block>();
    for (const block of order) {
      passed.add(block);
      for (const target of successors(block)) {
        this.sourceCounts.set(target, (this.sourceCounts.get(target) ?? 0) + 1);
        if (passed.has(target)) this.headers.add(target);
      }
    }
  }

  absorbSuccessor(block: Block, maxLength: number): boolean {
    if (this.removed.has(block) || terminator(block).op !== "jump") return false;
    const [next] = successors(block);
    if (this.sourceCounts.get(next) !== 1 || next.insts.length > maxLength) return false;
    block.insts.pop();
    for (const inst of next.insts) {
      inst.block = block;
      if (inst.op === "phi") this.replacements.set(inst, inst.args[0]);
      else block.insts.push(inst);
    }
    for (const target of successors(block)) renameSource(target, next, block);
    this.removed.add(next);
    return true;
  }

  removeBranch(block: Block): boolean {
    if (this.removed.has(block) || terminator(block).op !== "branch") return false;
    return (
      this.flattenDiamond(block) ||
      [0, 1].some((side) => this.skipEmptySide(block, side) || this.joinConditions(block, side))
    );
  }

  /** What it costs to run a side of a branch always; infinite if that cannot be done. */
  private speculationCost(side: Block): number {
    const movable =
      this.sourceCounts.get(side) === 1 &&
      side.insts.length <= MAX_SPECULATED + 1 &&
      side.insts.slice(0, -1).every((inst) => isPure(inst) && !slowOps.has(inst.op)) &&
      !successors(side).some((target) => this.headers.has(target));
    return movable ? side.insts.length - 1 : Number.POSITIVE_INFINITY;
  }

  /** The block that a cheap side of a branch jumps to. */
  private joinAfter(side: Block): Block | undefined {
    const isCheap = terminator(side).op === "jump" && this.speculationCost(side) <= MAX_SPECULATED;
    return isCheap ? successors(side)[0] : undefined;
  }

  /** Takes triangles too, where one side is the join itself. */
  private flattenDiamond(block: Block): boolean {
    const sides = successors(block);
    const [afterTrue, afterFalse] = sides.map((side) => this.joinAfter(side));
    let join: Block;
    if (afterTrue && (afterTrue === afterFalse || afterTrue === sides[1])) join = afterTrue;
    else if (afterFalse === sides[0]) join = afterFalse;
    else return false;
    const arms = sides.filter((side) => side !== join);
    const [ifTrue, ifFalse] = sides.map((side) => (side === join ? block : side));
    let cost = selectCount(join, ifTrue, ifFalse);
    for (const arm of arms) cost += this.speculationCost(arm);
    if (cost > MAX_SPECULATED) return false;
    for (const arm of arms) this.speculate(arm, block);
    this.mergeEdges(block, join, ifTrue, ifFalse);
    turnIntoJump(terminator(block), join);
    return true;
  }

  private skipEmptySide(block: Block, side: number): boolean {
    const empty = successors(block)[side];
    const target = empty.insts.length === 1 ? this.joinAfter(empty) : undefined;
    if (!target || successors(block).includes(target)) return false;
    retarget(block, empty, target);
    renameSource(target, empty, block);
    this.removed.add(empty);
    return true;
  }

  /** Two branches in a row with a target in common, as `&&` and `||` give, become one. */
  private joinConditions(block: Block, side: number): boolean {
    const first = terminator(block);
    const [middle, common] = [first.targets[side], first.targets[1 - side]];
    const second = terminator(middle);
    if (second.op !== "branch" || !second.targets.includes(common)) return false;
    const cost = this.speculationCost(middle);
    if (cost > MAX_SPECULATED) return false;
    if (cost + selectCount(common, middle, block) > MAX_SPECULATED) return false;
    this.speculate(middle, block);
    if (side === 0) this.mergeEdges(block, common, middle, block);
    else this.mergeEdges(block, common, block, middle);

    const agrees = second.targets[1 - side] === common;
    const condition = agrees ? second.args[0] : emit(block, "xor", second.args[0], boolConst(true));
    first.args[0] = emit(block, side === 0 ? "and" : "or", first.args[0], condition);
    first.targets[side] = second.targets[agrees ? side : 1 - side];
    renameSource(first.targets[side], middle, block);
    return true;
  }

  private speculate(side: Block, block: Block): void {
    for (const inst of side.insts.slice(0, -1)) insertBeforeTerminator(inst, block);
    this.removed.add(side);
  }

  /** Makes two edges into `join` one from `block`, whose condition chooses between their values. */
  private mergeEdges(block: Block, join: Block, ifTrue: Block, ifFalse: Block): void {
    const [condition] = terminator(block).args;
    for (const phi of phis(join)) {
      const [kept, dropped] = [phi.from.indexOf(ifTrue), phi.from.indexOf(ifFalse)];
      const [a, b] = [phi.args[kept], phi.args[dropped]];
      phi.args[kept] = sameValue(a, b) ? a : emit(block, "select", condition, a, b);
      phi.from[kept] = block;
      phi.args.splice(dropped, 1);
      phi.from.splice(dropped, 1);
    }
    this.sourceCounts.set(join, (this.sourceCounts.get(join) as number) - 1);
  }
}

function selectCount(join: Block, a: Block, b: Block): number {
  return phis(join).filter((phi) => !sameValue(inputFrom(phi, a), inputFrom(phi, b))).length;
}

/** Adds an operation with the type of its last operand to the end of a block. */
function emit(block: Block, op: PureOp, ...args: Value[]): Value {
  const inst = newPure(op, args[args.length - 1].type, args, terminator(block));
  insertBeforeTerminator(inst, block);
  return inst;
}
