/**
 * Copies a function with its calls expanded, and evaluates on the way what is already known, so
 * that the arms which a call's arguments rule out are never copied. A `read_imagef` holds every
 * format and sampler, and of its 2,000 instructions a launch needs a tenth.
 *
 * Needs:  no recursion, and a body for every callee.
 * Leaves: its input unchanged. The copy has no calls and no unreachable blocks, and its blocks are
 *         in reverse postorder. An instruction without a position takes its call's.
 */
import { reversePostorder } from "../analysis/order.js";
import { StoredValues } from "../analysis/stored-values.js";
import { evaluate } from "../ir/evaluate.js";
import {
  type Access,
  type Block,
  type Call,
  type Const,
  type Func,
  type Inst,
  isPure,
  isTerminator,
  type Phi,
  type SourcePosition,
  successors,
  type Terminator,
  terminator,
  type Value,
} from "../ir/ir.js";
import { isInt } from "../ir/types.js";
import { addInput, appendCopy, newJump, newPhi, pruneBlocks, turnIntoJump } from "./edit.js";

export interface FlattenSettings {
  /** What to copy in place of some callees. */
  bodies: Map<Func, Func>;
  /** What a load from this address gives, if the launch fixes it. */
  knownLoad?: (load: Access, address: Value) => Const | undefined;
  /** The calls and the arithmetic that are copied as they are. */
  keeps?: (inst: Inst) => boolean;
}

export function flatten(root: Func, settings: FlattenSettings): Func {
  return new Flattener(settings).run(root);
}

interface Layout {
  order: Block[];
  /** The blocks that one no earlier in the order leads to. */
  cycleHeads: Set<Block>;
}

function layoutOf(fn: Func): Layout {
  const cycleHeads = new Set<Block>();
  if (fn.blocks.length === 1) return { order: fn.blocks, cycleHeads };
  const order = reversePostorder(fn);
  const passed = new Set<Block>();
  for (const block of order) {
    passed.add(block);
    for (const target of successors(block)) if (passed.has(target)) cycleHeads.add(target);
  }
  return { order, cycleHeads };
}

/** The start of a source block's copy. Calls cut blocks, so the copy may end in another. */
interface Head {
  block: Block;
  /** The edges that were copied, from the source block to the block where its copy ends. */
  arrivals: Map<Block, Block>;
}

/** One copy of a function's body, as it is made. */
interface Expansion {
  layout: Layout;
  /** From the source's parameters and instructions to their values in the copy. */
  values: Map<Value, Value>;
  position: SourcePosition | undefined;
  heads: Map<Block, Head>;
  /** The copies that end in a `return`, each with its result. Their terminators are yet to come. */
  exits: { block: Block; result: Value | undefined }[];
}

/** Yields a callee's expansion and goes on once that is made, so that no chain of calls recurses. */
type Steps = Generator<Expansion, void, void>;

class Flattener {
  /** Holds the allocas of all copies. */
  private readonly entry: Block = { insts: [] };
  private current: Block = { insts: [] };
  private readonly layouts = new Map<Func, Layout>();
  private readonly stored = new StoredValues();

  constructor(private readonly settings: FlattenSettings) {}

  run(root: Func): Func {
    const start = this.current;
    const params = root.params.map((param) => ({ ...param }));
    const top = this.newExpansion(root, params, undefined);
    const stack = [this.expand(top)];
    while (stack.length > 0) {
      const step = stack[stack.length - 1].next();
      if (step.done) stack.pop();
      else stack.push(this.expand(step.value));
    }
    for (const { block, result } of top.exits) {
      const args = result ? [result] : [];
      block.insts.push({
        op: "return",
        type: "void",
        args,
        block,
        position: undefined,
        targets: [],
      });
    }
    this.entry.insts.push(newJump(start, { block: this.entry, position: undefined }));
    const copy = { ...root, params, blocks: [this.entry] };
    pruneBlocks(copy);
    return copy;
  }

  private newExpansion(fn: Func, args: Value[], position: SourcePosition | undefined): Expansion {
    const layout = this.layouts.get(fn) ?? layoutOf(fn);
    this.layouts.set(fn, layout);
    const values = new Map<Value, Value>();
    for (let i = 0; i < args.length; i++) values.set(fn.params[i], args[i]);
    return { layout, values, position, heads: new Map(), exits: [] };
  }

  /** The copy starts in the current block. */
  private *expand(expansion: Expansion): Steps {
    const { layout, values } = expansion;
    const phis: Phi[] = [];
    for (const block of layout.order) {
      if (block !== layout.order[0] && !this.enter(block, expansion)) continue;
      for (const inst of block.insts) {
        if (inst.op === "call" && !this.settings.keeps?.(inst)) {
          const callee = this.settings.bodies.get(inst.callee) ?? inst.callee;
          const position = inst.position ?? expansion.position;
          const inner = this.newExpansion(callee, translate(inst.args, values), position);
          yield inner;
          this.returnFrom(inner, inst, values);
        } else if (inst.op === "phi") {
          if (this.startPhi(inst, block, expansion)) phis.push(inst);
        } else if (isTerminator(inst)) {
          this.leave(inst, block, expansion);
        } else {
          this.copy(inst, expansion);
        }
      }
    }
    for (const phi of phis) completePhi(phi, expansion);
  }

  /** Tells whether anything leads to the block. After a lone jump it continues the block before. */
  private enter(block: Block, { heads, layout }: Expansion): boolean {
    const head = heads.get(block);
    if (!head) return false;
    this.current = head.block;
    if (head.arrivals.size > 1 || layout.cycleHeads.has(block)) return true;
    const [before] = head.arrivals.values();
    if (terminator(before).op === "jump") {
      before.insts.pop();
      this.current = before;
    }
    return true;
  }

  /** Tells whether a phi is left to complete. */
  private startPhi(phi: Phi, block: Block, { heads, layout, values }: Expansion): boolean {
    const { arrivals } = heads.get(block) as Head;
    if (arrivals.size === 1 && !layout.cycleHeads.has(block)) {
      const input = phi.args[phi.from.findIndex((from) => arrivals.has(from))];
      values.set(phi, values.get(input) ?? input);
      return false;
    }
    const copy = newPhi(phi.type, this.current);
    copy.position = phi.position;
    this.current.insts.push(copy);
    values.set(phi, copy);
    return true;
  }

  private leave(end: Terminator, block: Block, expansion: Expansion): void {
    const { heads, layout } = expansion;
    const args = translate(end.args, expansion.values);
    if (end.op === "return") {
      expansion.exits.push({ block: this.current, result: args[0] });
      return;
    }
    const copy = appendCopy(end, this.current, args) as Terminator;
    copy.position ??= expansion.position;
    // In a cycle with two entries, a block that seems dead may yet be reached from below.
    if (args[0]?.op === "const" && layout.cycleHeads.size === 0) {
      turnIntoJump(copy, copy.targets[args[0].bits ? 0 : 1]);
    }
    copy.targets = copy.targets.map((target) => {
      const head = heads.get(target) ?? { block: { insts: [] }, arrivals: new Map() };
      heads.set(target, head);
      head.arrivals.set(block, this.current);
      return head.block;
    });
  }

  private returnFrom({ exits, position }: Expansion, call: Call, values: Map<Value, Value>): void {
    if (exits.length === 1) {
      const [{ block, result }] = exits;
      this.current = block;
      if (result) values.set(call, result);
      return;
    }
    const rest: Block = { insts: [] };
    this.current = rest;
    for (const { block } of exits) block.insts.push(newJump(rest, { block, position }));
    if (call.type === "void") return;
    const phi = newPhi(call.type, rest);
    for (const { block, result } of exits) addInput(phi, result as Value, block);
    rest.insts.push(phi);
    values.set(call, phi);
  }

  private copy(inst: Inst, { values, position }: Expansion): void {
    const args = translate(inst.args, values);
    const known = this.knownValue(inst, args);
    if (known) {
      values.set(inst, known);
      return;
    }
    const copy = appendCopy(inst, inst.op === "alloca" ? this.entry : this.current, args);
    copy.position ??= position;
    if (inst.type !== "void") values.set(inst, copy);
    if (copy.op === "store" || copy.op === "atomic") this.stored.noteWrite(copy);
  }

  /** Floats are left to `fold`, which knows how the target rounds and flushes them. */
  private knownValue(inst: Inst, args: Value[]): Value | undefined {
    if (inst.op === "load") {
      if (inst.volatile) return undefined;
      const [address] = args;
      return (
        this.stored.find(address, inst.type, this.current) ??
        this.settings.knownLoad?.(inst, address)
      );
    }
    if (inst.op === "select" && args[0].op === "const") return args[args[0].bits ? 1 : 2];
    const isKnown = args.every(isIntConst) && isInt(inst.type) && isPure(inst);
    return isKnown && !this.settings.keeps?.(inst) ? evaluate(inst.op, inst.type, args) : undefined;
  }
}

function isIntConst(value: Value): value is Const {
  return value.op === "const" && isInt(value.type);
}

function completePhi(phi: Phi, { heads, values }: Expansion): void {
  const { arrivals } = heads.get(phi.block) as Head;
  const inputs = translate(phi.args, values);
  phi.from.forEach((from, i) => {
    const tail = arrivals.get(from);
    if (tail) addInput(values.get(phi) as Phi, inputs[i], tail);
  });
}

function translate(args: Value[], values: Map<Value, Value>): Value[] {
  return args.map((arg) => values.get(arg) ?? arg);
}
