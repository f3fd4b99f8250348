/** What addresses point into, and which instructions may change what a load reads. */
import { signedValue } from "../ir/constants.js";
import type { Access, Inst, Value } from "../ir/ir.js";
import { byteSize, isPointer } from "../ir/types.js";

/** Keeps each query constant-time, however long a chain of pointers is. */
const MAX_STEPS = 64;

/** Offsets beyond this are not tracked, so that sums of them stay exact as numbers. */
const MAX_OFFSET = 2n ** 40n;

/** The pointer that this one is computed from, by an offset or by a change of address space. */
export function parentPointer(value: Value): Value | undefined {
  const derived = value.op === "ptradd" || (value.op === "bitcast" && isPointer(value.type));
  return derived && isPointer(value.args[0].type) ? value.args[0] : undefined;
}

/** The bytes from `parentPointer(pointer)` to `pointer`, if they are a constant. */
export function constantStep(pointer: Value): number | undefined {
  if (pointer.op !== "ptradd") return 0;
  if (pointer.args[1].op !== "const") return undefined;
  const step = signedValue(pointer.args[1]);
  return step > -MAX_OFFSET && step < MAX_OFFSET ? Number(step) : undefined;
}

/**
 * Where a pointer comes from, through offsets, casts, selects and phis: an alloca, a global, a
 * `launch` value, or something opaque such as a load. If there are several sources, or the search
 * grows too long, the answer is the pointer itself.
 */
export function rootObject(pointer: Value): Value {
  let root: Value | undefined;
  const seen = new Set([pointer]);
  for (const value of seen) {
    if (seen.size > MAX_STEPS) return pointer;
    const parent = parentPointer(value);
    if (parent) seen.add(parent);
    else if (value.op === "select") seen.add(value.args[1]).add(value.args[2]);
    else if (value.op === "phi" && value.args.length <= MAX_STEPS) {
      for (const arg of value.args) seen.add(arg);
    } else if (root) return pointer;
    else root = value;
  }
  return root ?? pointer;
}

export interface Address {
  base: Value;
  offset: number;
}

/** Takes the constant offsets off a pointer. */
export function splitAddress(pointer: Value): Address {
  let base = pointer;
  let offset = 0;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const parent = parentPointer(base);
    const step = parent && constantStep(base);
    if (!parent || step === undefined) break;
    base = parent;
    offset += step;
  }
  return { base, offset };
}

export function accessSize(access: Access): number {
  return byteSize(access.op === "load" ? access.type : access.args[1].type);
}

/** The bytes that an access touches. */
export interface Location extends Address {
  size: number;
  pointer: Value;
  root: Value;
}

export function locationOf(access: Access): Location {
  const pointer = access.args[0];
  const { base, offset } = splitAddress(pointer);
  return { base, offset, size: accessSize(access), pointer, root: rootObject(base) };
}

function isDistinctObject(root: Value): boolean {
  return root.op === "alloca" || root.op === "global" || root.op === "launch";
}

export function mayOverlap(a: Location, b: Location): boolean {
  if (a.base === b.base) return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
  const [first, second] = [a.pointer.type, b.pointer.type];
  if (first !== second && first !== "ptr.generic" && second !== "ptr.generic") return false;
  if (a.root.op === "launch" && b.root.op === "launch") return a.root.value === b.root.value;
  return a.root === b.root || !isDistinctObject(a.root) || !isDistinctObject(b.root);
}

/** What an instruction may change. `shared` is all memory that other work-items can write. */
export type Effect = Location | "shared" | "all";

export function effectOf(inst: Inst): Effect | undefined {
  switch (inst.op) {
    case "load":
      return inst.volatile ? orderingEffect(inst.args[0]) : undefined;
    case "store":
      return inst.volatile ? orderingEffect(inst.args[0]) : locationOf(inst);
    case "atomic":
      return orderingEffect(inst.args[0]);
    case "barrier":
    case "fence":
      return "shared";
    case "subgroup":
      return inst.operation === "sync" ? "shared" : undefined;
    case "call":
      return "all";
    default:
      return undefined;
  }
}

/** Programs use atomic and volatile accesses to wait for each other's writes. */
function orderingEffect({ type }: Value): Effect {
  return type === "ptr.private" || type === "ptr.generic" ? "all" : "shared";
}

export function mayChange(effect: Effect, location: Location): boolean {
  if (location.pointer.type === "ptr.constant") return false;
  if (effect === "shared") return location.pointer.type !== "ptr.private";
  return effect === "all" || mayOverlap(effect, location);
}

/** Whether the location can be read at any time without a fault. */
export function isAlwaysReadable({ base, offset, size }: Location): boolean {
  if (base.op === "launch") return base.value === "arguments";
  const sized = base.op === "alloca" || base.op === "global";
  return sized && offset >= 0 && offset + size <= base.size;
}
