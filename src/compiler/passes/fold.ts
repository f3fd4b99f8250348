/**
 * Folds constants and applies the algebraic rules of `rules/`, in one sweep. A branch on a
 * constant is folded on the way, so that the phis below it fold in the same sweep.
 *
 * Needs:  `mad` resolved, reducible control flow.
 * Leaves: no unreachable blocks, constants on the right of operations that commute, and no phi
 *         with a single input, so not LCSSA. Unused instructions stay for `removeDeadCode`.
 */
import { reversePostorder } from "../analysis/order.js";
import { intConst } from "../ir/constants.js";
import { evaluate } from "../ir/evaluate.js";
import {
  type Block,
  type Const,
  type Func,
  type Inst,
  isInst,
  isPure,
  type Phi,
  type PureInst,
  replaceValues,
  resolveValue,
  sameValue,
  successors,
  type Terminator,
  type Value,
  type WorkItem,
} from "../ir/ir.js";
import type { PureOp } from "../ir/ops.js";
import type { Type } from "../ir/types.js";
import { keepInputs, newPure, type Place, pruneBlocks, turnIntoJump } from "./edit.js";
import { addressRules, loadConstant } from "./rules/addresses.js";
import { castRules } from "./rules/casts.js";
import { conditionRules } from "./rules/conditions.js";
import { floatRules, isPortableResult } from "./rules/floats.js";
import { integerRules } from "./rules/integers.js";
import { hasBits, negated, type Rewriter, type Rules } from "./rules/rule.js";

const rules: Rules = {
  ...integerRules,
  ...conditionRules,
  ...castRules,
  ...floatRules,
  ...addressRules,
};

/** The operations whose first two operands can change places. */
export const commutativeOps: ReadonlySet<string> = new Set<PureOp>([
  ...(["add", "mul", "smulhi", "umulhi", "and", "or", "xor", "smin", "smax"] as const),
  ...(["umin", "umax", "eq", "ne", "fadd", "fmul", "fma", "feq", "fne"] as const),
]);

export function fold(fn: Func, flushSubnormals: boolean): boolean {
  const folder = new Folder(fn.blocks[0], flushSubnormals);
  const order = reversePostorder(fn);
  const reached = new Set([order[0]]);
  const passed = new Set<Block>();
  for (const block of order) {
    if (reached.has(block)) {
      const mayArrive = (from: Block): boolean =>
        !passed.has(from) || (reached.has(from) && successors(from).includes(block));
      folder.foldBlock(block, mayArrive);
      for (const target of successors(block)) reached.add(target);
    }
    passed.add(block);
  }
  if (folder.cutEdges || order.length < fn.blocks.length) pruneBlocks(fn);
  replaceValues(fn, folder.replacements);
  return folder.cutEdges || folder.replacements.size > 0;
}

class Folder implements Rewriter {
  readonly replacements = new Map<Value, Value>();
  cutEdges = false;
  private place: Place;
  private output: Inst[] = [];

  constructor(
    entry: Block,
    readonly flushSubnormals: boolean,
  ) {
    this.place = { block: entry, position: undefined };
  }

  readonly make = (op: PureOp, type: Type, args: Value[], nsw = false): Value => {
    const inst = newPure(op, type, args, this.place, nsw);
    const simpler = this.foldPure(inst);
    if (!simpler) this.output.push(inst);
    return simpler ?? inst;
  };

  foldBlock(block: Block, mayArrive: (from: Block) => boolean): void {
    this.output = [];
    for (const inst of block.insts) {
      if (inst.op === "phi") keepInputs(inst, mayArrive);
      const { args } = inst;
      for (let i = 0; i < args.length; i++) args[i] = resolveValue(args[i], this.replacements);
      this.place = inst;
      const simpler = this.foldInst(inst);
      if (simpler) this.replacements.set(inst, simpler);
      else this.output.push(inst);
    }
    block.insts = this.output;
  }

  private foldInst(inst: Inst): Value | undefined {
    // Nothing else can see a work-item's own memory. CLBlast keeps its ids in `volatile` variables.
    const isAccess = inst.op === "load" || inst.op === "store";
    if (isAccess && inst.args[0].type === "ptr.private") inst.volatile = false;
    switch (inst.op) {
      case "phi":
        return onlyInput(inst);
      case "load":
        return loadConstant(inst, this);
      case "workitem":
        return pastLastDimension(inst);
      case "branch":
        this.foldBranch(inst);
        return undefined;
      default:
        return isPure(inst) ? this.foldPure(inst) : undefined;
    }
  }

  private foldPure(inst: PureInst): Value | undefined {
    const { op, type, args } = inst;
    if (op !== "select") {
      // An undefined operand may have any value, and zero folds best.
      for (let i = 0; i < args.length; i++) {
        if (args[i].op === "undef") args[i] = intConst(args[i].type, 0);
      }
    }
    if (args.every((arg) => arg.op === "const")) {
      const result = evaluate(op, type, args as Const[]);
      return isPortableResult(inst, result, this.flushSubnormals) ? result : undefined;
    }
    if (args[0].op === "const" && commutativeOps.has(op)) [args[0], args[1]] = [args[1], args[0]];
    return rules[op]?.(inst, this);
  }

  private foldBranch(branch: Terminator): void {
    const [condition] = branch.args;
    const opposite = negated(condition);
    if (opposite) {
      branch.args[0] = opposite;
      branch.targets.reverse();
    } else if (condition.op === "const" || condition.op === "undef") {
      turnIntoJump(branch, branch.targets[hasBits(condition, 1n) ? 0 : 1]);
      this.cutEdges = true;
    }
  }
}

/** An undefined input can stand for the others only if they are available everywhere. */
function onlyInput(phi: Phi): Value | undefined {
  let only: Value | undefined;
  let undefinedInput: Value | undefined;
  for (const arg of phi.args) {
    if (arg.op === "undef") undefinedInput = arg;
    else if (arg === phi || (only && sameValue(arg, only))) continue;
    else if (only) return undefined;
    else only = arg;
  }
  if (!only) return undefinedInput;
  return undefinedInput && isInst(only) ? undefined : only;
}

function pastLastDimension({ query, args: [dimension] }: WorkItem): Value | undefined {
  if (dimension.op !== "const" || dimension.bits < 3n) return undefined;
  return intConst("i64", query.endsWith("_size") || query === "num_groups" ? 1 : 0);
}
