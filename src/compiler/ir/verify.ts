/**
 * Checks the invariants of `ir.ts` that its types cannot state. A failure is a bug of ours, so it
 * throws. Blocks that the entry does not reach are allowed, and are excused from dominance only.
 */
import { dominatorTree } from "../analysis/dominators.js";
import {
  type Block,
  type Func,
  type Global,
  type Inst,
  isInst,
  isPure,
  isTerminator,
  type Module,
  type Param,
  type Phi,
  phis,
  predecessors,
  successors,
  type Terminator,
  type Value,
} from "./ir.js";
import { FuncPrinter } from "./print.js";
import { findRecursion, type ModuleSymbol, referenceGraph } from "./symbols.js";
import { isWellTyped } from "./type-rules.js";
import { bitWidth } from "./types.js";

export class InvalidIrError extends Error {
  constructor(
    message: string,
    /** Where one instruction is to blame. */
    readonly fault?: { problem: string; inst: Inst },
  ) {
    super(message);
  }
}

const targetCounts = { jump: 1, branch: 2, return: 0 };
const opsWithNsw: ReadonlySet<string> = new Set(["add", "sub", "mul", "shl"]);

function isPowerOfTwo(value: number): boolean {
  return value >= 1 && Number.isInteger(Math.log2(value));
}

class FuncVerifier {
  private readonly blocks: Set<Block>;
  private readonly params: Set<Param>;
  /** Each instruction's index in its block. */
  private readonly places = new Map<Inst, number>();

  constructor(private readonly fn: Func) {
    this.blocks = new Set(fn.blocks);
    this.params = new Set(fn.params);
  }

  run(): void {
    const { fn } = this;
    if ((fn.linkage === "import") !== (fn.blocks.length === 0)) {
      this.fail("an import has no blocks, and any other function has some");
    }
    if (this.blocks.size !== fn.blocks.length) this.fail("a block is listed twice");
    for (const block of fn.blocks) this.checkLayout(block);
    for (const inst of this.places.keys()) this.checkInst(inst);
    for (const [block, sources] of predecessors(fn)) {
      for (const phi of phis(block)) this.checkPhi(phi, sources);
    }
    if (fn.blocks.length > 0) this.checkDominance();
  }

  private fail(problem: string, inst?: Inst): never {
    const printer = new FuncPrinter(this.fn);
    const place = inst ? `: ${printer.inst(inst)}` : "";
    const message = `in '${this.fn.name}', ${problem}${place}\n\n${printer.func()}`;
    throw new InvalidIrError(message, inst && { problem, inst });
  }

  private checkLayout(block: Block): void {
    if (block.insts.length === 0) this.fail("a block is empty");
    block.insts.forEach((inst, index) => {
      if (this.places.has(inst)) this.fail("an instruction is listed twice", inst);
      this.places.set(inst, index);
      if (inst.block !== block) this.fail("an instruction names another block as its own", inst);
      if (isTerminator(inst) !== (index === block.insts.length - 1)) {
        this.fail("a block must end with its only terminator", inst);
      }
      if (inst.op === "phi" && index > 0 && block.insts[index - 1].op !== "phi") {
        this.fail("phis must come first in their block", inst);
      }
    });
  }

  private checkInst(inst: Inst): void {
    for (const arg of inst.args) this.checkOperand(arg, inst);
    if (!isWellTyped(inst, this.fn)) this.fail("the types do not fit the operation", inst);
    if (isPure(inst) && inst.nsw && !opsWithNsw.has(inst.op)) this.fail("'nsw' is misplaced", inst);
    if ("align" in inst && !isPowerOfTwo(inst.align)) {
      this.fail("an alignment must be a power of two", inst);
    }
    if (inst.op === "alloca" && inst.block !== this.fn.blocks[0]) {
      this.fail("an alloca must be in the entry block", inst);
    }
    if (isTerminator(inst)) this.checkTargets(inst);
  }

  private checkOperand(operand: Value, user: Inst): void {
    const isForeign = isInst(operand)
      ? !this.places.has(operand)
      : operand.op === "param" && !this.params.has(operand);
    if (isForeign) this.fail("an operand is not in this function", user);
    if (operand.op === "const" && operand.bits >> BigInt(bitWidth(operand.type)) !== 0n) {
      this.fail("a constant has bits outside its type", user);
    }
  }

  private checkTargets(inst: Terminator): void {
    const count = targetCounts[inst.op];
    if (inst.targets.length !== count || new Set(inst.targets).size !== count) {
      this.fail(`'${inst.op}' needs ${count} different targets`, inst);
    }
    for (const target of inst.targets) {
      if (!this.blocks.has(target)) this.fail("a target is not in this function", inst);
      if (target === this.fn.blocks[0]) this.fail("nothing may jump to the entry block", inst);
    }
  }

  private checkPhi(phi: Phi, sources: Block[]): void {
    const listed = new Set(phi.from);
    const matches =
      phi.args.length === sources.length &&
      phi.from.length === sources.length &&
      sources.every((source) => listed.has(source));
    if (!matches) this.fail("a phi needs one value from each predecessor", phi);
  }

  private checkDominance(): void {
    const tree = dominatorTree(this.fn);
    const reachable = new Set([this.fn.blocks[0]]);
    for (const block of reachable) for (const target of successors(block)) reachable.add(target);

    const isAvailable = (value: Inst, block: Block, index: number): boolean => {
      if (!reachable.has(block)) return true;
      if (value.block === block) return (this.places.get(value) as number) < index;
      return reachable.has(value.block) && tree.dominates(value.block, block);
    };
    for (const [inst, index] of this.places) {
      inst.args.forEach((arg, i) => {
        if (!isInst(arg)) return;
        // A phi reads its operand at the end of the block that it comes from.
        const available =
          inst.op === "phi"
            ? isAvailable(arg, inst.from[i], Infinity)
            : isAvailable(arg, inst.block, index);
        if (!available) this.fail("an operand's definition does not dominate its use", inst);
      });
    }
  }
}

function demand(holds: boolean, symbol: ModuleSymbol, problem: string): void {
  if (!holds) throw new InvalidIrError(`'${symbol.name}' ${problem}`);
}

function verifyGlobal(global: Global): void {
  const { type, data, size } = global;
  const isLocal = type === "ptr.local";
  demand(isLocal || type === "ptr.global" || type === "ptr.constant", global, `has type ${type}`);
  demand(isPowerOfTwo(global.align), global, "has an alignment that is not a power of two");
  const expectedBytes = isLocal || global.linkage === "import" ? undefined : size;
  demand(data?.length === expectedBytes, global, "has data that does not match its declaration");
  for (const { offset } of global.relocations) {
    demand(offset >= 0 && offset + 8 <= size, global, "has a pointer outside its data");
  }
}

export function verifyFunc(fn: Func): void {
  new FuncVerifier(fn).run();
}

export function verifyModule(module: Module): void {
  for (const global of module.globals) verifyGlobal(global);
  for (const fn of module.funcs) verifyFunc(fn);
  const entries = module.kernels.map(({ entry }) => entry);
  for (const entry of entries) {
    const isPlain = entry.params.length === 0 && entry.result === "void";
    demand(isPlain, entry, "is a kernel's entry, so it takes and returns nothing");
  }
  const listed = new Set([...module.globals, ...module.funcs]);
  const graph = referenceGraph([...listed, ...entries]);
  for (const symbol of graph.keys()) {
    demand(listed.has(symbol), symbol, "is used but is not in the module");
  }
  const cycle = findRecursion(graph);
  if (cycle) throw new InvalidIrError(`'${cycle[0].name}' is recursive`);
}
