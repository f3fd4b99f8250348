/**
 * Reuses what a dominating instruction has already given: the same computation, a load of memory
 * that has not changed, a value that was just stored, or a condition that a branch has decided.
 *
 * Blocks are visited in preorder of the dominator tree. A table entry that does not dominate the
 * current block will dominate no later one, so entries are overwritten and never removed.
 *
 * Needs:  no unreachable blocks.
 * Leaves: control flow unchanged, but not LCSSA. Decided conditions are constants, for `fold`.
 */
import { type DominatorTree, dominatorTree, walkDominatorTree } from "../analysis/dominators.js";
import { effectOf, type Location, locationOf } from "../analysis/memory.js";
import {
  BlockEffects,
  blocksBetween,
  type History,
  isUnchangedSince,
} from "../analysis/write-history.js";
import { boolConst } from "../ir/constants.js";
import {
  type Access,
  type Block,
  type Func,
  type Inst,
  isPure,
  predecessors,
  replaceValues,
  resolveValue,
  terminator,
  type Value,
} from "../ir/ir.js";
import { newPure } from "./edit.js";
import { commutativeOps } from "./fold.js";
import { inverseCompares } from "./rules/conditions.js";

/** How far into a tree of `and` and `or` a branch's outcome is followed. */
const MAX_CONDITION_DEPTH = 4;

export function numberValues(fn: Func): boolean {
  const dominators = dominatorTree(fn);
  const numbering = new Numbering(dominators, predecessors(fn));
  walkDominatorTree(dominators, (block) => numbering.visit(block));
  replaceValues(fn, numbering.replacements);
  return numbering.decidedAny || numbering.replacements.size > 0;
}

/** Facts by key, each of which holds in the blocks that its own block dominates. */
class Table<Fact extends { block: Block }> {
  private readonly facts = new Map<string, Fact>();

  constructor(private readonly dominators: DominatorTree) {}

  get(key: string, block: Block): Fact | undefined {
    const fact = this.facts.get(key);
    return fact && this.dominators.dominates(fact.block, block) ? fact : undefined;
  }

  set(key: string, fact: Fact): void {
    this.facts.set(key, fact);
  }
}

class Numbering {
  readonly replacements = new Map<Value, Value>();
  decidedAny = false;
  private readonly numbers = new Map<Value | Block, number>();
  private readonly computed: Table<Inst>;
  private readonly decided: Table<{ block: Block; truth: boolean }>;
  private readonly contents: Table<{ block: Block; value: Value; history: History }>;
  private readonly effects = new BlockEffects();
  private readonly historyAtEnd = new Map<Block, History>();
  private history: History;
  private output: Inst[] = [];

  constructor(
    private readonly dominators: DominatorTree,
    private readonly sources: Map<Block, Block[]>,
  ) {
    this.computed = new Table(dominators);
    this.decided = new Table(dominators);
    this.contents = new Table(dominators);
  }

  visit(block: Block): void {
    const parent = this.dominators.parent(block);
    if (parent) this.arrive(parent, block);
    this.output = [];
    for (const inst of block.insts) {
      const { args } = inst;
      for (let i = 0; i < args.length; i++) {
        args[i] = resolveValue(args[i], this.replacements);
        if (args[i].type === "i1" && inst.op !== "phi") args[i] = this.decide(args[i], block);
      }
      const earlier = this.findEarlier(inst);
      if (earlier) this.replacements.set(inst, earlier);
      else this.output.push(inst);
    }
    block.insts = this.output;
    this.historyAtEnd.set(block, this.history);
  }

  private arrive(parent: Block, block: Block): void {
    this.history = this.historyAtEnd.get(parent);
    const { op, args, targets } = terminator(parent);
    if (this.sources.get(block)?.length !== 1) {
      this.history = this.effects.after(blocksBetween(parent, block, this.sources), this.history);
    } else if (op === "branch") {
      this.assume(args[0], targets[0] === block, block, 0);
    }
  }

  private assume(condition: Value, truth: boolean, block: Block, depth: number): void {
    this.decided.set(this.conditionKey(condition), { block, truth });
    if (!isPure(condition)) return;
    const inverse = inverseCompares[condition.op];
    if (inverse) {
      const opposite = newPure(inverse, "i1", condition.args.toReversed(), condition);
      this.decided.set(this.conditionKey(opposite), { block, truth: !truth });
    } else if (condition.op === (truth ? "and" : "or") && depth < MAX_CONDITION_DEPTH) {
      for (const part of condition.args) this.assume(part, truth, block, depth + 1);
    }
  }

  private decide(condition: Value, block: Block): Value {
    if (condition.op === "const" || condition.op === "undef") return condition;
    const fact = this.decided.get(this.conditionKey(condition), block);
    this.decidedAny ||= fact !== undefined;
    return fact ? boolConst(fact.truth) : condition;
  }

  private findEarlier(inst: Inst): Value | undefined {
    if (inst.op === "load" && !inst.volatile) return this.findContents(inst);
    const effect = effectOf(inst);
    if (effect) {
      this.history = { effect, earlier: this.history };
      if (typeof effect === "object") this.remember(effect, inst.args[1], inst.block);
      return undefined;
    }
    const key = this.keyOf(inst);
    if (key === undefined) return undefined;
    const earlier = this.computed.get(key, inst.block);
    if (!earlier) this.computed.set(key, inst);
    else if (isPure(earlier) && isPure(inst)) earlier.nsw &&= inst.nsw;
    return earlier;
  }

  private findContents(load: Access): Value | undefined {
    const location = locationOf(load);
    const known = this.contents.get(this.locationKey(location), load.block);
    if (!known || !isUnchangedSince(location, known.history, this.history)) {
      this.remember(location, load, load.block);
      return undefined;
    }
    if (known.value.type === load.type) return known.value;
    const cast = newPure("bitcast", load.type, [known.value], load);
    this.output.push(cast);
    return cast;
  }

  private remember(location: Location, value: Value, block: Block): void {
    this.contents.set(this.locationKey(location), { block, value, history: this.history });
  }

  private locationKey({ base, offset, size }: Location): string {
    return `${this.nameOf(base)} ${offset} ${size}`;
  }

  private conditionKey(condition: Value): string {
    return isPure(condition) ? (this.keyOf(condition) as string) : this.nameOf(condition);
  }

  /** Equal for instructions that give the same value. */
  private keyOf(inst: Inst): string | undefined {
    if (inst.op === "launch") return inst.value;
    if (inst.op === "workitem") return `${inst.query} ${this.nameOf(inst.args[0])}`;
    if (inst.op === "phi") {
      const inputs = inst.args.map(
        (arg, i) => `${this.numberOf(inst.from[i])}:${this.nameOf(arg)}`,
      );
      return `phi ${this.numberOf(inst.block)} ${inputs}`;
    }
    if (!isPure(inst)) return undefined;
    const { op, type, args } = inst;
    const first = this.nameOf(args[0]);
    if (args.length === 1) return `${op} ${type} ${first}`;
    const second = this.nameOf(args[1]);
    const swaps = first > second && commutativeOps.has(op);
    const key = swaps ? `${op} ${second} ${first}` : `${op} ${first} ${second}`;
    return args.length === 2 ? key : `${key} ${this.nameOf(args[2])}`;
  }

  private nameOf(value: Value): string {
    return value.op === "const" ? `${value.type}=${value.bits}` : `${this.numberOf(value)}`;
  }

  private numberOf(item: Value | Block): number {
    const known = this.numbers.get(item);
    if (known === undefined) this.numbers.set(item, this.numbers.size);
    return known ?? this.numbers.size - 1;
  }
}
