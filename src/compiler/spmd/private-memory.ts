/**
 * Gives each private variable that stayed in memory a place in the frame, for all lanes.
 *
 * An array is interleaved where it can be: element i of lane l moves to slot i * lanes + l, so that
 * when all lanes use one index the access is a vector load instead of a gather. An array whose
 * address escapes, or that is accessed in several sizes, keeps C's layout, one lane after another.
 *
 * Needs:  calls inlined.
 * Leaves: control flow unchanged.
 */
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import type { Alloca, Func, Inst, Value } from "../ir/ir.js";
import { alignUp, byteSize } from "../ir/types.js";

export interface PrivateArrays {
  allocas: Alloca[];
  /** The size of the elements of each array that can be interleaved. */
  elementBytes: Map<Alloca, number>;
  /** The array that a pointer is derived from. */
  roots: Map<Value, Alloca>;
}

export interface PrivateSlot {
  offset: number;
  /** From one lane's first byte to the next lane's. */
  laneStride: number;
}

export interface PrivateLayout {
  slots: Map<Alloca, PrivateSlot>;
  bytes: number;
}

/** The operands that an instruction's result, or its comparison, takes as addresses. */
function relatedPointers(inst: Inst): Value[] {
  if (inst.op === "ptradd") return [inst.args[0]];
  if (inst.op === "select") return inst.args.slice(1);
  const relates = inst.op === "phi" || inst.type === "i1";
  return relates ? inst.args : [];
}

export function findPrivateArrays(fn: Func): PrivateArrays {
  const allocas = fn.blocks[0].insts.filter((inst) => inst.op === "alloca");
  const roots = new Map<Value, Alloca>(allocas.map((alloca) => [alloca, alloca]));
  const elementBytes = new Map<Alloca, number>();
  if (allocas.length === 0) return { allocas, elementBytes, roots };

  const insts = fn.blocks.flatMap((block) => block.insts);
  for (const inst of insts) {
    if (inst.type !== "ptr.private") continue;
    const source = relatedPointers(inst).find((pointer) => roots.has(pointer));
    if (source) roots.set(inst, roots.get(source) as Alloca);
  }

  const fixed = new Set<Alloca>();
  for (const inst of insts) {
    inst.args.forEach((arg, index) => {
      const root = roots.get(arg);
      if (!root) return;
      if ((inst.op === "load" || inst.op === "store") && index === 0) {
        const size = byteSize(inst.op === "load" ? inst.type : inst.args[1].type);
        if (inst.align < size || (elementBytes.get(root) ?? size) !== size) fixed.add(root);
        elementBytes.set(root, size);
        return;
      }
      const related = relatedPointers(inst);
      if (!related.includes(arg) || related.some((other) => roots.get(other) !== root)) {
        fixed.add(root);
      }
    });
  }
  for (const alloca of fixed) elementBytes.delete(alloca);
  return { allocas, elementBytes, roots };
}

export function layOutPrivateArrays(arrays: PrivateArrays, lanes: number): PrivateLayout {
  const slots = new Map<Alloca, PrivateSlot>();
  let bytes = 0;
  for (const alloca of arrays.allocas) {
    const size = alignUp(alloca.size, alloca.align);
    const offset = alignUp(bytes, Math.max(alloca.align, lanes > 1 ? 64 : 1));
    slots.set(alloca, { offset, laneStride: arrays.elementBytes.get(alloca) ?? size });
    bytes = offset + size * lanes;
  }
  return { slots, bytes };
}

/** Scales the offsets into interleaved arrays. Done once, when the width is final. */
export function interleavePrivateArrays(fn: Func, arrays: PrivateArrays, lanes: number): void {
  if (arrays.elementBytes.size === 0 || lanes === 1) return;
  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    for (const inst of block.insts.splice(0)) {
      const root = arrays.roots.get(inst);
      if (inst.op === "ptradd" && root && arrays.elementBytes.has(root)) {
        const offset = inst.args[1];
        inst.args[1] =
          offset.op === "const"
            ? intConst("i64", offset.bits * BigInt(lanes))
            : builder.binary("mul", offset, intConst("i64", lanes));
      }
      block.insts.push(inst);
    }
  }
}
