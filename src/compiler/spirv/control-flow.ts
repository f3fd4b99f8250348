/**
 * Reads a function's body: its blocks, branches and phis. Other instructions go to their tables.
 *
 * Leaves: a verified function. What the verifier finds is laid to the instruction it came from.
 */
import { irType } from "../frontend/lower/scalars.js";
import { type CType, scalars } from "../frontend/types/types.js";
import { intConst, undef } from "../ir/constants.js";
import { type Block, type Inst, type Phi, predecessors, terminator, type Value } from "../ir/ir.js";
import { bitWidth } from "../ir/types.js";
import { InvalidIrError, verifyFunc } from "../ir/verify.js";
import { Body } from "./body.js";
import { demand, refuse } from "./errors.js";
import { STANDARD_SET } from "./features.js";
import { forwardVariables } from "./forward-variables.js";
import { receiveArguments } from "./functions.js";
import { perform } from "./instructions/index.js";
import { expectType } from "./operand.js";
import type { FunctionOutline } from "./outline.js";
import type { Callable, ModuleScope } from "./scope.js";
import { expectSized } from "./types.js";
import { unrotateLoops } from "./unrotate-loops.js";
import type { Instruction } from "./words.js";

interface SourceBlock {
  insts: Instruction[];
  start: Block;
  /** Until a branch reaches it, whether its place in the function is still to come. */
  state: "ahead" | "passed" | "reached";
}

interface PendingPhi {
  /** To be read from its first pair on. */
  inst: Instruction;
  type: CType;
  parts: Phi[];
}

const loopControl = { unroll: 0x1, dontUnroll: 0x2, partialCount: 0x100 };

/** As `Terminator.unroll` has it. */
function unrollCount(inst: Instruction): number | undefined {
  const [, , control, ...literals] = inst.rest();
  if (control & loopControl.dontUnroll) return 1;
  // Its literal is the last, since no higher bit has one.
  if (control & loopControl.partialCount) return literals.at(-1) || undefined;
  return control & loopControl.unroll ? Infinity : undefined;
}

class FunctionReader {
  private readonly b: Body;
  private readonly blocks = new Map<number, SourceBlock>();
  private readonly ready: SourceBlock[] = [];
  /** An instruction may take several blocks of the IR. Each has the label that it came under. */
  private readonly labels = new Map<Block, number>();
  private readonly origins = new Map<Inst, Instruction>();
  private readonly phis: PendingPhi[] = [];
  private readonly unrollCounts = new Map<number, number | undefined>();
  /** Absent between blocks. */
  private label: number | undefined;

  constructor(
    private readonly scope: ModuleScope,
    private readonly outline: FunctionOutline,
    private readonly callable: Callable,
  ) {
    this.b = new Body(scope, scope.symbols.func(callable.declaration), outline.head);
  }

  run(): void {
    const { b } = this;
    const { e } = b;
    receiveArguments(b, this.callable);
    this.readBlocks(this.splitBody());
    e.builder.block = b.prologue;
    const sources = this.findSources();
    for (const phi of this.phis) phi.inst.blame(() => this.completePhi(phi, sources));
    e.builder.jump(e.fn.blocks[1]);
    e.finish();
    this.verify();
    forwardVariables(e.fn);
    unrotateLoops(e.fn);
  }

  /** The first block also gets what comes before its label. */
  private splitBody(): SourceBlock[] {
    let insts: Instruction[] = [];
    for (const inst of this.outline.body) {
      if (inst.name === "Label") {
        const label = inst.blame(() => inst.again().next());
        if (this.blocks.has(label)) inst.refuse(`%${label} is defined twice`);
        if (this.blocks.size > 0) insts = [];
        const state = this.blocks.size === 0 ? "reached" : "ahead";
        this.blocks.set(label, { insts, start: this.b.e.newBlock(), state });
      }
      insts.push(inst);
    }
    return [...this.blocks.values()];
  }

  /**
   * A block is read once a branch to it has been, and so after those that dominate it. They should
   * come before it anyway, but LLVM's translator keeps whatever order its optimizer left.
   */
  private readBlocks(blocks: SourceBlock[]): void {
    for (const block of blocks) {
      if (block.state === "reached") this.ready.push(block);
      else block.state = "passed";
      for (let next = this.ready.pop(); next; next = this.ready.pop()) {
        for (const inst of next.insts) inst.blame(() => this.track(inst));
        if (this.label !== undefined) next.insts.at(-1)?.refuse("its block has no end");
      }
    }
  }

  /** Reads an instruction, and notes what came of it. */
  private track(inst: Instruction): void {
    const { fn, builder } = this.b.e;
    const [first, firstLength, blockCount] = [
      builder.block,
      builder.block.insts.length,
      fn.blocks.length,
    ];
    this.b.inst = inst;
    this.read(inst);
    const added = fn.blocks.slice(blockCount);
    const made = first.insts.slice(firstLength).concat(added.flatMap((block) => block.insts));
    this.scope.outline.budget.spend(made.length);
    for (const part of made) this.origins.set(part, inst);
    for (const block of added)
      this.labels.set(block, this.label ?? (this.labels.get(first) as number));
  }

  private read(inst: Instruction): void {
    const { builder } = this.b.e;
    if (inst.name === "Line") {
      const file = this.scope.outline.strings.get(inst.next()) ?? refuse("its file is no OpString");
      const [line, column] = [inst.next(), inst.next()];
      builder.position = line === 0 ? undefined : { file, line, column };
    } else if (inst.name === "NoLine") {
      builder.position = undefined;
    } else if (inst.name === "Label") {
      this.enter(inst.next());
    } else if (!this.isDebugInformation(inst)) {
      demand(this.label !== undefined, "it is outside any block");
      if (this.readTerminator(inst)) this.label = undefined;
      else if (inst.name === "Phi") this.startPhi(inst);
      else if (inst.name === "LoopMerge") this.unrollCounts.set(this.label, unrollCount(inst));
      else perform(this.b);
    }
  }

  private isDebugInformation(inst: Instruction): boolean {
    if (inst.name !== "ExtInst") return false;
    const [, , set] = inst.again().rest();
    return this.scope.get(set, "set").name !== STANDARD_SET;
  }

  private enter(label: number): void {
    this.b.e.enter(this.target(label));
    this.label = label;
  }

  private target(label: number): Block {
    const block = this.blocks.get(label) ?? refuse(`%${label} is not a block of this function`);
    if (block.state === "passed") this.ready.push(block);
    block.state = "reached";
    return block.start;
  }

  /** Gives false for any other instruction. */
  private readTerminator(inst: Instruction): boolean {
    const { b } = this;
    const { result } = this.callable.type;
    switch (inst.name) {
      case "Branch":
        b.e.builder.jump(this.target(inst.next()));
        break;
      case "BranchConditional":
        this.branch(b.typed(scalars.bool)[0], this.target(inst.next()), this.target(inst.next()));
        break;
      case "Switch":
        this.readSwitch(inst);
        break;
      case "Return":
        demand(result.kind === "void", "the function must return a value");
        b.e.builder.return();
        break;
      case "ReturnValue": {
        const values = b.typed(result);
        if (b.e.result) b.store(b.e.result, { type: result, values });
        b.e.builder.return(b.e.result ? undefined : values[0]);
        break;
      }
      case "Unreachable":
        b.e.builder.return(b.e.fn.result === "void" ? undefined : undef(b.e.fn.result));
        break;
      default:
        return false;
    }
    this.markBackEdge();
    return true;
  }

  private branch(condition: Value, ifTrue: Block, ifFalse: Block): void {
    if (ifTrue === ifFalse) this.b.e.builder.jump(ifTrue);
    else this.b.e.branch(condition, ifTrue, ifFalse);
  }

  private readSwitch(inst: Instruction): void {
    const { e } = this.b;
    const [selector] = this.b.scalar("integer").values;
    const fallback = this.target(inst.next());
    while (inst.hasMore) {
      const literal = intConst(selector.type, inst.bits(bitWidth(selector.type)));
      const next = e.newBlock();
      e.branch(e.pure("eq", "i1", [selector, literal]), this.target(inst.next()), next);
      e.enter(next);
    }
    e.builder.jump(fallback);
  }

  /** LLVM's translator puts `OpLoopMerge` in a loop's last block as often as in its first. */
  private markBackEdge(): void {
    const last = terminator(this.b.e.builder.block);
    const header = last.targets.map((block) => this.labels.get(block)).find((label) => label);
    if (header === undefined) return;
    const count = this.unrollCounts.get(header) ?? this.unrollCounts.get(this.label as number);
    if (count !== undefined) last.unroll = count;
  }

  private startPhi(inst: Instruction): void {
    const { b } = this;
    const [type, id] = [expectSized(this.scope.type(inst.next())), inst.next()];
    const isFirst = (b.e.builder.block.insts.at(-1)?.op ?? "phi") === "phi";
    demand(isFirst, "it must come first in its block");
    const parts = b.leaves(type).map((leaf) => b.e.builder.phi(irType(leaf.type), [], []));
    b.define(id, { type, values: parts });
    this.phis.push({ inst, type, parts });
  }

  /** The prologue has no end yet. */
  private findSources(): Map<Block, Block[]> {
    const { fn } = this.b.e;
    return predecessors({ ...fn, blocks: fn.blocks.slice(1) });
  }

  private completePhi({ inst, type, parts }: PendingPhi, sources: Map<Block, Block[]>): void {
    const pairs = inst.each(() => [inst.next(), inst.next()]);
    const incoming = new Map(pairs.map(([value, label]) => [label, value]));
    for (const source of parts.length > 0 ? (sources.get(parts[0].block) as Block[]) : []) {
      const label = this.labels.get(source) as number;
      const operand = this.b.valueOf(
        incoming.get(label) ?? refuse(`it has no value for %${label}`),
      );
      expectType(operand.type, type);
      for (const [index, phi] of parts.entries()) {
        phi.args.push(operand.values[index]);
        phi.from.push(source);
      }
    }
  }

  private verify(): void {
    try {
      verifyFunc(this.b.e.fn);
    } catch (error) {
      if (!(error instanceof InvalidIrError) || !error.fault) throw error;
      const { inst, problem } = error.fault;
      const isStray = problem === "an operand is not in this function";
      const reason = isStray ? "an operand's definition does not dominate its use" : problem;
      (this.origins.get(inst) ?? this.outline.head).refuse(reason);
    }
  }
}

export function readFunction(
  scope: ModuleScope,
  outline: FunctionOutline,
  callable: Callable,
): void {
  new FunctionReader(scope, outline, callable).run();
}
