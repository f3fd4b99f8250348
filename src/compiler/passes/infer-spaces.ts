/**
 * Gives a named type to each generic pointer that can point into one space only, and to the
 * accesses and comparisons that use it. Alias analysis, promotion and the back ends then see what
 * they would in OpenCL C 1.2.
 *
 * Needs:  no unreachable blocks. A pointer kept in a variable is followed once that is promoted.
 * Leaves: control flow unchanged, and unused casts for `removeDeadCode`.
 */
import {
  ALL_SPACES,
  hasGenericPointers,
  isDerived,
  isGeneric,
  membersOf,
  PointerSpaces,
  type Spaces,
  spaceSet,
} from "../analysis/address-spaces.js";
import { intConst, undef } from "../ir/constants.js";
import { evaluate } from "../ir/evaluate.js";
import { type Block, type Func, type Inst, replaceValues, type Value } from "../ir/ir.js";
import type { Type } from "../ir/types.js";
import { newPure } from "./edit.js";

export function isMemoryAccess({ op }: Inst): boolean {
  return op === "load" || op === "store" || op === "atomic";
}

/** `unknown` is as for `PointerSpaces`, and includes the global space. */
export function inferSpaces(fn: Func, unknown: Spaces = ALL_SPACES): boolean {
  return hasGenericPointers(fn) && new Inference(new PointerSpaces(fn, unknown)).run(fn);
}

class Inference {
  /** The named pointer that stands for a generic one. */
  private readonly twins = new Map<Value, Inst>();
  private readonly replacements = new Map<Value, Value>();
  private changed = false;

  constructor(private readonly spaces: PointerSpaces) {}

  run(fn: Func): boolean {
    // All twins come first, since a phi may use a later one.
    for (const { insts } of fn.blocks) {
      for (const inst of insts) if (isGeneric(inst)) this.addTwin(inst);
    }
    for (const block of fn.blocks) this.rewriteBlock(block);
    replaceValues(fn, this.replacements);
    return this.changed || this.replacements.size > 0;
  }

  private addTwin(inst: Inst): void {
    const type = this.onlySpace(inst);
    if (!type || inst.op === "spacecast") return;
    // An unknown pointer may always be global, and then it has no tag to take off.
    const twin = isDerived(inst) ? { ...inst, type } : newPure("bitcast", type, [inst], inst);
    this.twins.set(inst, twin);
  }

  private rewriteBlock(block: Block): void {
    const output: Inst[] = [];
    const afterPhis: Inst[] = [];
    for (const inst of block.insts) {
      if (inst.op !== "phi") for (const cast of afterPhis.splice(0)) output.push(cast);
      const twin = this.twins.get(inst);
      if (twin && isDerived(inst)) {
        twin.args = inst.args.map((arg) => (isGeneric(arg) ? this.named(arg, twin.type) : arg));
        const cast = newPure("spacecast", "ptr.generic", [twin], inst);
        this.replacements.set(inst, cast);
        output.push(twin);
        (inst.op === "phi" ? afterPhis : output).push(cast);
        continue;
      }
      if (inst.args.length > 0 && isGeneric(inst.args[0])) this.rewriteUse(inst);
      else if (inst.op === "sub") this.nameDifference(inst, output);
      output.push(inst);
      if (twin) output.push(twin);
    }
    block.insts = output;
  }

  private rewriteUse(inst: Inst): void {
    if (inst.op === "spacecast") this.foldCast(inst);
    else if (isMemoryAccess(inst)) this.nameOperands(inst, 1);
    else if (inst.type === "i1") this.nameOperands(inst, 2);
  }

  private foldCast(cast: Inst): void {
    const [pointer] = cast.args;
    if ((this.spaces.of(pointer) & spaceSet(cast.type)) === 0) {
      this.replacements.set(cast, intConst(cast.type, 0));
    } else if (this.onlySpace(pointer)) {
      this.replacements.set(cast, this.named(pointer, cast.type));
    }
  }

  /** Retypes the first `count` operands, if they all point into one space. */
  private nameOperands(inst: Inst, count: number): void {
    const pointers = inst.args.slice(0, count);
    const type = this.onlySpace(...pointers);
    if (!type) return;
    for (const [index, pointer] of pointers.entries()) inst.args[index] = this.named(pointer, type);
    this.changed = true;
  }

  /** The tags of two pointers into one space cancel out. */
  private nameDifference(difference: Inst, output: Inst[]): void {
    const pointers = difference.args.map((arg) => (arg.op === "bitcast" ? arg.args[0] : arg));
    const type = pointers.every(isGeneric) && this.onlySpace(...pointers);
    if (!type) return;
    difference.args = pointers.map((pointer) => {
      const bits = newPure("bitcast", "i64", [this.named(pointer, type)], difference);
      output.push(bits);
      return bits;
    });
    this.changed = true;
  }

  private onlySpace(...pointers: Value[]): Type | undefined {
    const members = membersOf(pointers.reduce((all, pointer) => all | this.spaces.of(pointer), 0));
    return members.length === 1 ? members[0] : undefined;
  }

  private named(pointer: Value, type: Type): Value {
    if (pointer.op === "undef") return undef(type);
    if (pointer.op === "const") return evaluate("spacecast", type, [pointer]);
    return pointer.op === "spacecast" ? pointer.args[0] : (this.twins.get(pointer) as Inst);
  }
}
