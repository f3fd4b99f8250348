/**
 * Finds the private memory that can live in SSA values, and cuts it into slices: runs of bytes
 * that every access covers wholly or not at all. No source type is involved, so unions and
 * punned pointers need nothing special.
 */
import { type Access, type Alloca, type Block, type Inst, isPure, type Value } from "../ir/ir.js";
import { byteSize, intType, isInt, type Type } from "../ir/types.js";
import { accessSize, constantStep, parentPointer } from "./memory.js";
import { type Guards, offsetRange } from "./ranges.js";

export interface Slice {
  offset: number;
  type: Type;
}

export interface SlicedAccess {
  /** In order of address. */
  slices: Slice[];
  /** The store must still reach memory, where a load with a variable index may read it. */
  writeThrough: boolean;
}

interface FixedAccess {
  access: Access;
  start: number;
  end: number;
}

export interface AllocaUses {
  /** The address is used for more than plain loads and stores. */
  escapes: boolean;
  fixed: FixedAccess[];
  /** The accesses whose offset is not a constant. */
  indexed: Access[];
}

/** `order` must be a reverse postorder. */
export function findAllocaUses(order: Block[]): Map<Alloca, AllocaUses> {
  const result = new Map<Alloca, AllocaUses>();
  const pointers = new Map<Value, { uses: AllocaUses; offset: number | undefined }>();
  const escapeAll = (values: Value[]): void => {
    for (const value of values) {
      const pointer = pointers.get(value);
      if (pointer) pointer.uses.escapes = true;
    }
  };
  const visit = (inst: Inst): void => {
    const pointer = pointers.get(inst.args[0]);
    if (inst.op === "alloca") {
      const uses = { escapes: false, fixed: [], indexed: [] };
      result.set(inst, uses);
      pointers.set(inst, { uses, offset: 0 });
    } else if (pointer && parentPointer(inst)) {
      const step = constantStep(inst);
      const known = pointer.offset !== undefined && step !== undefined;
      const offset = known ? (pointer.offset as number) + step : undefined;
      pointers.set(inst, { uses: pointer.uses, offset });
    } else if (pointer && (inst.op === "load" || inst.op === "store") && !inst.volatile) {
      const { uses, offset } = pointer;
      if (offset === undefined) uses.indexed.push(inst);
      else uses.fixed.push({ access: inst, start: offset, end: offset + accessSize(inst) });
      if (inst.op === "store") escapeAll([inst.args[1]]);
    } else {
      escapeAll(inst.args);
    }
  };
  for (const block of order) for (const inst of block.insts) visit(inst);
  // An input along a back edge is defined after its phi.
  for (const block of order) {
    for (let i = 0; block.insts[i].op === "phi"; i++) escapeAll(block.insts[i].args);
  }
  return result;
}

/**
 * The accesses to promote. Where some indices vary, these are the fixed accesses that no indexed
 * store can reach, such as those of a counter that shares a struct with an array.
 */
export function sliceAccesses(
  allocas: Iterable<AllocaUses>,
  guards: Guards,
): Map<Inst, SlicedAccess> {
  const result = new Map<Inst, SlicedAccess>();
  for (const uses of allocas) {
    if (uses.escapes) continue;
    const writeThrough = uses.indexed.length > 0;
    const fixed = writeThrough ? beyondIndexedStores(uses, guards) : uses.fixed;
    if (writeThrough && !fixed.some(({ access }) => access.op === "load")) continue;
    const slices = cutSlices(fixed);
    for (const { access, start, end } of fixed) {
      const covered: Slice[] = [];
      for (let offset = start; offset < end; ) {
        const slice = slices.get(offset) as Slice;
        covered.push(slice);
        offset += byteSize(slice.type);
      }
      result.set(access, { slices: covered, writeThrough });
    }
  }
  return result;
}

function beyondIndexedStores({ fixed, indexed }: AllocaUses, guards: Guards): FixedAccess[] {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (const access of indexed) {
    if (access.op !== "store") continue;
    const reach = reachOf(access, guards);
    if (!reach) return [];
    low = Math.min(low, reach.start);
    high = Math.max(high, reach.end);
  }
  const isBeyond = ({ start, end }: FixedAccess): boolean => end <= low || start >= high;
  const isWithin = ({ start, end }: FixedAccess): boolean => start >= low && end <= high;
  return fixed.every((use) => isBeyond(use) || isWithin(use)) ? fixed.filter(isBeyond) : [];
}

const MAX_INDICES = 8;
const MAX_REACH = 2n ** 40n;

/** The bytes of its alloca that an indexed access may touch, if they are bounded. */
function reachOf(access: Access, guards: Guards): { start: number; end: number } | undefined {
  let [low, high] = [0n, 0n];
  let pointer = access.args[0];
  for (let steps = 0; isPure(pointer); steps++) {
    if (steps === MAX_INDICES) return undefined;
    if (pointer.op === "ptradd") {
      const range = offsetRange(pointer.args[1], access.block, guards);
      low += range.low;
      high += range.high;
    }
    pointer = pointer.args[0];
  }
  if (low < -MAX_REACH || high > MAX_REACH) return undefined;
  return { start: Number(low), end: Number(high) + accessSize(access) };
}

/** Slices by offset. Each has a size that some type has. */
function cutSlices(accesses: FixedAccess[]): Map<number, Slice> {
  const cuts = new Set<number>();
  for (const { start, end } of accesses) cuts.add(start).add(end);
  const slices = new Map<number, Slice>();
  for (const { access, start, end } of accesses) {
    for (let offset = start; offset < end; ) {
      let slice = slices.get(offset);
      if (!slice) {
        let room = 1;
        while (!cuts.has(offset + room)) room++;
        slice = { offset, type: intType(8 << Math.floor(Math.log2(room))) };
        slices.set(offset, slice);
      }
      // A float or a pointer keeps its type, even if a copy moves it as an integer.
      const type = access.op === "load" ? access.type : access.args[1].type;
      if (byteSize(slice.type) === end - start && isInt(slice.type)) slice.type = type;
      offset += byteSize(slice.type);
    }
  }
  return slices;
}
