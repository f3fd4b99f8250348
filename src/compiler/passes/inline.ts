/**
 * Inlines every call, because the vectorizer and the back ends see one function per kernel.
 *
 * Needs:  no recursion, and a body for every callee.
 * Leaves: its input unchanged. The new function has no calls and no unreachable blocks, and its
 *         blocks are in reverse postorder. An instruction without a position takes its call's.
 */
import { reversePostorder } from "../analysis/order.js";
import {
  type Block,
  type Call,
  type Func,
  type Inst,
  isTerminator,
  type Phi,
  type SourcePosition,
  type Value,
} from "../ir/ir.js";
import { CompileLimitError, MAX_INLINED_INSTRUCTIONS } from "../limits.js";
import { addInput, appendCopy, keepInputs, newJump, newPhi, pruneBlocks } from "./edit.js";

/**
 * `tidy` gets a private copy, without calls, of each function that is called from several places.
 * What it removes there need not be removed from every inlined copy.
 */
export function inlineCalls(entry: Func, tidy: (fn: Func) => void): Func {
  const { calleesFirst, callSites } = surveyCalls(entry);
  const bodies = new Map<Func, Func>();
  for (const fn of calleesFirst) {
    if ((callSites.get(fn) ?? 0) < 2) continue;
    const body = new Flattener(fn, bodies).run();
    tidy(body);
    bodies.set(fn, body);
  }
  return new Flattener(entry, bodies).run();
}

function callsIn(fn: Func): Call[] {
  return fn.blocks.flatMap((block) => block.insts.filter((inst) => inst.op === "call"));
}

/** Walks the call graph, and refuses a kernel that would be too large before anything is copied. */
function surveyCalls(entry: Func): { calleesFirst: Func[]; callSites: Map<Func, number> } {
  const sizes = new Map<Func, number>();
  const callSites = new Map<Func, number>();
  const stack = [{ fn: entry, calls: callsIn(entry), visited: 0 }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.visited < top.calls.length) {
      const { callee } = top.calls[top.visited++];
      if (!callSites.has(callee)) stack.push({ fn: callee, calls: callsIn(callee), visited: 0 });
      callSites.set(callee, (callSites.get(callee) ?? 0) + 1);
      continue;
    }
    let size = 0;
    for (const block of top.fn.blocks) size += block.insts.length;
    for (const { callee } of top.calls) size += sizes.get(callee) as number;
    if (size > MAX_INLINED_INSTRUCTIONS) {
      throw new CompileLimitError(
        `kernel '${entry.name}' is too large: with its calls inlined it has more than ` +
          `${MAX_INLINED_INSTRUCTIONS} instructions`,
      );
    }
    sizes.set(top.fn, size);
    stack.pop();
  }
  return { calleesFirst: [...sizes.keys()], callSites };
}

/** One copy of a function's body, yet to be made. */
interface Expansion {
  source: Func;
  /** From the source's parameters and instructions to their values in the copy. */
  values: Map<Value, Value>;
  position: SourcePosition | undefined;
  start: Block;
  /** Where a `return` goes, and the phi there that takes its value. Absent at the top level. */
  caller?: { rest: Block; result: Phi | undefined };
}

class Flattener {
  private readonly result: Func;
  /** Holds the allocas of all copies. */
  private readonly entry: Block = { insts: [] };
  private readonly pending: Expansion[] = [];

  constructor(
    private readonly root: Func,
    private readonly bodies: Map<Func, Func>,
  ) {
    const params = root.params.map((param) => ({ ...param }));
    this.result = { ...root, params, blocks: [this.entry] };
  }

  run(): Func {
    const start: Block = { insts: [] };
    const values = bindParameters(this.root, this.result.params);
    this.pending.push({ source: this.root, values, position: undefined, start });
    for (let next = this.pending.pop(); next; next = this.pending.pop()) this.expand(next);
    this.entry.insts.push(newJump(start, { block: this.entry, position: undefined }));
    pruneBlocks(this.result);
    return this.result;
  }

  /** A call cuts its block in two, so a source block's copy has a head and a tail. */
  private expand(expansion: Expansion): void {
    const { values } = expansion;
    const order = reversePostorder(expansion.source);
    const heads = new Map<Block, Block>(order.map((block) => [block, { insts: [] }]));
    heads.set(order[0], expansion.start);
    const tails = new Map<Block, Block>();
    const copiedPhis: Phi[] = [];
    for (const block of order) {
      let current = heads.get(block) as Block;
      for (const inst of block.insts) {
        if (inst.op === "call") {
          current = this.expandCall(inst, current, expansion);
        } else if (inst.op === "return" && expansion.caller) {
          const { rest, result } = expansion.caller;
          if (result) addInput(result, values.get(inst.args[0]) ?? inst.args[0], current);
          current.insts.push(newJump(rest, { block: current, position: expansion.position }));
        } else {
          const copy = this.copy(inst, current, values, expansion.position);
          if (copy.op === "phi") copiedPhis.push(copy);
          else if (isTerminator(copy)) {
            copy.targets = copy.targets.map((target) => heads.get(target) as Block);
          }
        }
      }
      tails.set(block, current);
    }
    for (const phi of copiedPhis) {
      keepInputs(phi, (from) => tails.has(from));
      phi.args = translate(phi.args, values);
      phi.from = phi.from.map((from) => tails.get(from) as Block);
    }
  }

  /** Returns the block in which the caller goes on. */
  private expandCall(call: Call, current: Block, outer: Expansion): Block {
    const tidied = this.bodies.get(call.callee);
    const source = tidied ?? call.callee;
    const values = bindParameters(source, translate(call.args, outer.values));
    const position = call.position ?? outer.position;
    if (tidied?.blocks.length === 1) {
      for (const inst of tidied.blocks[0].insts) {
        if (inst.op !== "return") this.copy(inst, current, values, position);
        else if (inst.args.length > 0) outer.values.set(call, translate(inst.args, values)[0]);
      }
      return current;
    }
    const start: Block = { insts: [] };
    const rest: Block = { insts: [] };
    const result = call.type === "void" ? undefined : newPhi(call.type, rest);
    if (result) {
      rest.insts.push(result);
      outer.values.set(call, result);
    }
    current.insts.push(newJump(start, { block: current, position }));
    this.pending.push({ source, values, position, start, caller: { rest, result } });
    return rest;
  }

  private copy(
    inst: Inst,
    block: Block,
    values: Map<Value, Value>,
    position: SourcePosition | undefined,
  ): Inst {
    const home = inst.op === "alloca" ? this.entry : block;
    const copy = appendCopy(inst, home, translate(inst.args, values));
    copy.position ??= position;
    if (inst.type !== "void") values.set(inst, copy);
    return copy;
  }
}

function bindParameters(fn: Func, args: Value[]): Map<Value, Value> {
  return new Map(fn.params.map((param, i) => [param, args[i]]));
}

function translate(args: Value[], values: Map<Value, Value>): Value[] {
  return args.map((arg) => values.get(arg) ?? arg);
}
