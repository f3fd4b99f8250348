/**
 * Moves private variables from memory to SSA values, one value for each slice of an aggregate.
 * An access that spans several slices is taken apart or put together, little-endian.
 *
 * Needs:  no unreachable blocks. Offsets count as constant only once they are folded, and a
 *         variable whose address is kept in another is promoted on the run after that one.
 * Leaves: control flow unchanged, and the allocas and their addresses for `removeDeadCode`.
 */
import { dominatorTree, walkDominatorTree } from "../analysis/dominators.js";
import { reversePostorder } from "../analysis/order.js";
import { PhiPlacement, type VariableUses } from "../analysis/phi-placement.js";
import {
  type AllocaUses,
  findAllocaUses,
  type Slice,
  type SlicedAccess,
  sliceAccesses,
} from "../analysis/private-slices.js";
import { intConst, undef } from "../ir/constants.js";
import {
  type Alloca,
  type Block,
  type Func,
  type Inst,
  type Phi,
  predecessors,
  replaceValues,
  successors,
  type Value,
} from "../ir/ir.js";
import type { PureOp } from "../ir/ops.js";
import { bitWidth, intType, type Type } from "../ir/types.js";
import { addInput, newPhi, newPure } from "./edit.js";

export function promoteVariables(
  fn: Func,
  accepts?: (alloca: Alloca, uses: AllocaUses) => boolean,
): boolean {
  if (!fn.blocks[0].insts.some((inst) => inst.op === "alloca")) return false;
  const allocas = [...findAllocaUses(reversePostorder(fn))]
    .filter(([alloca, uses]) => !accepts || accepts(alloca, uses))
    .map(([, uses]) => uses);
  if (allocas.every((uses) => uses.escapes || uses.fixed.length === 0)) return false;
  const dominators = dominatorTree(fn);
  const sources = predecessors(fn);
  const accesses = sliceAccesses(allocas, {
    dominator: dominators.parent,
    onlySource: (block) =>
      sources.get(block)?.length === 1 ? dominators.parent(block) : undefined,
  });
  if (accesses.size === 0) return false;

  const renamer = new Renamer(accesses);
  const placement = new PhiPlacement(dominators, sources);
  for (const [slice, uses] of findSliceUses(fn, accesses)) {
    for (const block of placement.blocksFor(uses)) renamer.addPhi(slice, block);
  }
  walkDominatorTree(
    dominators,
    (block) => renamer.enter(block),
    () => renamer.leave(),
  );
  replaceValues(fn, renamer.replacements);
  return true;
}

function findSliceUses(fn: Func, accesses: Map<Inst, SlicedAccess>): Map<Slice, VariableUses> {
  const result = new Map<Slice, VariableUses>();
  for (const block of fn.blocks) {
    for (const inst of block.insts) {
      for (const slice of accesses.get(inst)?.slices ?? []) {
        const uses = result.get(slice) ?? { writers: new Set(), readers: new Set() };
        result.set(slice, uses);
        if (inst.op === "store") uses.writers.add(block);
        else if (!uses.writers.has(block)) uses.readers.add(block);
      }
    }
  }
  return result;
}

/** Follows each slice's value down the dominator tree. */
class Renamer {
  readonly replacements = new Map<Value, Value>();
  private readonly phis = new Map<Block, { slice: Slice; phi: Phi }[]>();
  private readonly current = new Map<Slice, Value>();
  /** For each block on the path from the entry, the values that it overwrote. */
  private readonly overwritten: Map<Slice, Value>[] = [];

  constructor(private readonly accesses: Map<Inst, SlicedAccess>) {}

  addPhi(slice: Slice, block: Block): void {
    const list = this.phis.get(block) ?? [];
    list.push({ slice, phi: newPhi(slice.type, block) });
    this.phis.set(block, list);
  }

  enter(block: Block): void {
    this.overwritten.push(new Map());
    const original = block.insts;
    block.insts = [];
    for (const { slice, phi } of this.phis.get(block) ?? []) {
      block.insts.push(phi);
      this.write(slice, phi);
    }
    for (const inst of original) {
      const access = this.accesses.get(inst);
      if (access && inst.op === "load") {
        this.replacements.set(inst, this.load(inst, access.slices));
        continue;
      }
      if (access) this.store(inst, access.slices);
      if (!access || access.writeThrough) block.insts.push(inst);
    }
    for (const target of successors(block)) {
      for (const { slice, phi } of this.phis.get(target) ?? []) {
        addInput(phi, this.read(slice), block);
      }
    }
  }

  leave(): void {
    for (const [slice, value] of this.overwritten.pop() ?? []) this.current.set(slice, value);
  }

  private read(slice: Slice): Value {
    return this.current.get(slice) ?? undef(slice.type);
  }

  private write(slice: Slice, value: Value): void {
    const overwritten = this.overwritten[this.overwritten.length - 1];
    if (!overwritten.has(slice)) overwritten.set(slice, this.read(slice));
    this.current.set(slice, value);
  }

  private load(load: Inst, slices: Slice[]): Value {
    if (slices.length === 1) return reinterpret(this.read(slices[0]), load.type, load);
    const wide = bitsType(load.type);
    let parts = slices.map((slice): Value => {
      const bits = reinterpret(this.read(slice), bitsType(slice.type), load);
      const shift = intConst(wide, 8 * (slice.offset - slices[0].offset));
      return emit("shl", wide, [emit("zext", wide, [bits], load), shift], load);
    });
    // A balanced tree, so that folding finds any one part within a few steps.
    while (parts.length > 1) {
      const [low, high, ...rest] = parts;
      parts = [...rest, emit("or", wide, [low, high], load)];
    }
    return reinterpret(parts[0], load.type, load);
  }

  private store(store: Inst, slices: Slice[]): void {
    const value = store.args[1];
    if (slices.length === 1) {
      this.write(slices[0], reinterpret(value, slices[0].type, store));
      return;
    }
    const bits = reinterpret(value, bitsType(value.type), store);
    for (const slice of slices) {
      const shift = intConst(bits.type, 8 * (slice.offset - slices[0].offset));
      const shifted = emit("lshr", bits.type, [bits, shift], store);
      const part = emit("trunc", bitsType(slice.type), [shifted], store);
      this.write(slice, reinterpret(part, slice.type, store));
    }
  }
}

function bitsType(type: Type): Type {
  return intType(bitWidth(type));
}

function emit(op: PureOp, type: Type, args: Value[], access: Inst): Value {
  const inst = newPure(op, type, args, access);
  access.block.insts.push(inst);
  return inst;
}

function reinterpret(value: Value, type: Type, access: Inst): Value {
  return value.type === type ? value : emit("bitcast", type, [value], access);
}
