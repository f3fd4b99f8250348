/**
 * Chooses how many work-items run together. Every width gives the same results.
 *
 * One register of lanes leaves a core idle while it waits for each result, so loops get as many
 * registers for each value as fit. A kernel that would spend its time taking vectors apart for
 * gathers and atomics stays scalar.
 */
import type { Loop } from "../analysis/loops.js";
import type { Variant } from "../cpu/plan.js";
import type { VectorTarget } from "../cpu/target.js";
import { type Block, type Inst, isInst, type Value } from "../ir/ir.js";
import { byteSize } from "../ir/types.js";
import { type AccessGroup, accessType, groupAccesses } from "./access-groups.js";
import { addressForm } from "./address-form.js";
import type { Divergence } from "./divergence.js";
import { chainOf, isWide, registersOf } from "./loop-chain.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";
import { reasonToWait } from "./waiting.js";

export interface WidthChoice {
  lanes: number;
  /** Why it is 1. */
  reason?: string;
}

/** How many times more often a loop's body is taken to run than the code around it. */
const LOOP_WEIGHT = 16;
const MAX_WEIGHED_DEPTH = 4;
/** For each lane, in scalar instructions. By `spmv`, which is twice as fast in scalar code. */
const GATHER_COST = 3;
/** The size in machine vector instructions up to which a kernel is made wider than one register. */
const WIDE_CODE_BUDGET = 3000;
/** In those instructions, for an access that is not contiguous: lane by lane, and often in two versions. */
const PIECEMEAL_SIZE = 32;
const MAX_REGISTERS_PER_VALUE = 4;
/** For a chain: two units that take four cycles for a multiply-add have eight under way. */
const MAX_CHAINS = 8;

/** Each block's groups of accesses. */
type Accesses = ReadonlyMap<Block, AccessGroup[]>;
/** The registers that each block needs for its widest record, such as a `float16`. */
type Fields = ReadonlyMap<Block, number>;

export function nativeLanes(target: VectorTarget): number {
  return target.registerBytes / 4;
}

function groupsIn(block: Block, divergence: Divergence): AccessGroup[] {
  return [...new Set(groupAccesses(block, divergence).values())];
}

function recordBytes({ anchor, members }: AccessGroup): number {
  return members.length * byteSize(accessType(anchor.access));
}

function isContiguous(group: AccessGroup, divergence: Divergence): boolean {
  const { root, terms } = group.anchor.form;
  let stride = 0;
  for (const { value, scale } of [{ value: root, scale: 1n }, ...terms]) {
    const shape = divergence.shapeOf(value);
    if (shape.kind !== "linear") return false;
    stride += shape.stride * Number(scale);
  }
  return Math.abs(stride) <= recordBytes(group);
}

function isScattered(address: Value, divergence: Divergence): boolean {
  if (divergence.shapeOf(address).kind !== "varying") return false;
  const { root, terms } = addressForm(address, divergence);
  return [root, ...terms.map(({ value }) => value)].some((part) => isWide(part, divergence));
}

/** The cost of an instruction for one work-item, alone and as a lane of a vector. */
function costs(
  inst: Inst,
  fields: number,
  divergence: Divergence,
): { scalar: number; lane: number } {
  const share = 1 / divergence.lanes;
  switch (inst.op) {
    case "phi":
    case "jump":
    case "ptradd":
    case "sext":
    case "zext":
    case "trunc":
      return { scalar: 0, lane: 0 };
    case "atomic":
      return { scalar: 3, lane: 4 };
    case "load":
    case "store":
      return {
        scalar: 1,
        lane: isScattered(inst.args[0], divergence) ? GATHER_COST / fields : share,
      };
    case "sdiv":
    case "udiv":
    case "srem":
    case "urem":
      return { scalar: 8, lane: inst.type === "i64" && isWide(inst, divergence) ? 10 : 2 };
    default:
      // A shift of 64 bits is nearly always the scaling of an index, which an address does free.
      if (inst.op === "shl" && inst.type === "i64") return { scalar: 0, lane: 0 };
      return { scalar: 1, lane: share };
  }
}

function weightOf({ block }: Step, { schedule }: Divergence): number {
  return LOOP_WEIGHT ** Math.min(schedule.loops.loopOf(block)?.depth ?? 0, MAX_WEIGHED_DEPTH);
}

/** How often a work-item makes an access whose lanes are far apart, or surely uneven. */
export function piecemealAccesses(divergence: Divergence): number {
  let count = 0;
  for (const step of divergence.schedule.steps) {
    for (const group of groupsIn(step.block, divergence)) {
      const shape = divergence.shapeOf(group.anchor.access.args[0]);
      const isNear = shape.kind !== "varying" && Math.abs(shape.stride) <= recordBytes(group);
      if (!isNear) count += weightOf(step, divergence);
    }
  }
  return count;
}

function gainsFromLanes(divergence: Divergence, accesses: Accesses): boolean {
  let gain = 0;
  for (const step of divergence.schedule.steps) {
    const weight = weightOf(step, divergence);
    const fields = new Map<Inst, number>();
    for (const { members } of accesses.get(step.block) ?? []) {
      for (const { access } of members) fields.set(access, members.length);
    }
    for (const inst of step.block.insts) {
      const { scalar, lane } = costs(inst, fields.get(inst) ?? 1, divergence);
      gain += weight * (scalar - lane);
    }
  }
  return gain >= 0;
}

/** The vector registers that an innermost loop keeps through its iterations, at one for a value. */
function carriedRegisters(
  header: Step,
  loop: Loop,
  divergence: Divergence,
  fields: Fields,
): number {
  let count = 0;
  const outside = new Set<Value>();
  for (const block of loop.blocks) {
    for (const inst of block.insts) {
      if (inst.op === "phi") {
        if (block === loop.header && isWide(inst, divergence)) count += registersOf(inst);
        continue;
      }
      for (const arg of inst.args) {
        if (isInst(arg) && !loop.blocks.has(arg.block) && isWide(arg, divergence)) outside.add(arg);
      }
    }
  }
  // A record's fields are loaded whole, and then shuffled into as many registers again.
  count += Math.max(2 * mostFields(loop.blocks, fields) - 1, 0);
  // Lanes that leave early need a mask, their results kept, and room to work both out.
  if (divergence.diverges(header)) count += 3;
  // A value that the loop only reads can stay in memory at little cost.
  return count + outside.size / 2;
}

function countFields(accesses: Accesses, divergence: Divergence, { effort }: Variant): Fields {
  const fields = new Map<Block, number>();
  for (const [block, groups] of accesses) {
    for (const group of groups) {
      if (isUniform(divergence.shapeOf(group.anchor.access.args[0]))) continue;
      // Bytes and shorts are moved in 32-bit words. That allows more lanes, which compile slower.
      const words = effort === "full" ? Math.ceil(recordBytes(group) / 4) : Infinity;
      fields.set(block, Math.max(fields.get(block) ?? 0, Math.min(group.members.length, words)));
    }
  }
  return fields;
}

function mostFields(blocks: Iterable<Block>, fields: Fields): number {
  return [...blocks].reduce((most, block) => Math.max(most, fields.get(block) ?? 0), 0);
}

/** In machine vector instructions, at one register for a value. */
function codeSize(divergence: Divergence, accesses: Accesses): number {
  let size = 0;
  for (const [block, groups] of accesses) {
    for (const inst of block.insts) if (isWide(inst, divergence)) size += 1;
    for (const group of groups) {
      size += isContiguous(group, divergence) ? group.members.length : PIECEMEAL_SIZE;
    }
  }
  return size;
}

/** The most registers for each value that an innermost loop has both room and use for. */
function roomInLoop(
  header: Step,
  loop: Loop,
  divergence: Divergence,
  fields: Fields,
  { registerCount }: VectorTarget,
): number {
  const carried = carriedRegisters(header, loop, divergence, fields);
  const room = Math.min(registerCount / carried, MAX_REGISTERS_PER_VALUE);
  const chain = chainOf(header, loop, divergence);
  if (!chain) return room;
  const wanted = 2 ** Math.ceil(Math.log2(chain.overlap));
  return Math.max(room, Math.min(registerCount / chain.liveRegisters, wanted, MAX_CHAINS));
}

function registersPerValue(
  divergence: Divergence,
  accesses: Accesses,
  target: VectorTarget,
  variant: Variant,
): number {
  const { steps, loops } = divergence.schedule;
  // Without a loop the core overlaps successive vectors, and LLVM takes 4 to 7 times less time.
  if (variant.effort !== "full" && loops.loops.length === 0) return 1;
  const fields = countFields(accesses, divergence, variant);
  let room = Math.min(
    loops.loops.length === 0 ? MAX_REGISTERS_PER_VALUE : MAX_CHAINS,
    WIDE_CODE_BUDGET / codeSize(divergence, accesses),
    target.registerCount / mostFields(fields.keys(), fields),
  );
  for (const header of steps.filter(({ latch }) => latch)) {
    const loop = loops.loopOf(header.block) as Loop;
    if (loop.children.length > 0) continue;
    room = Math.min(room, roomInLoop(header, loop, divergence, fields, target));
  }
  return 2 ** Math.floor(Math.log2(Math.max(room, 1)));
}

/** A kernel that works only on bytes or shorts fits more lanes in a register. */
function lanesPerRegister(divergence: Divergence, target: VectorTarget): number {
  let widest = 1;
  for (const { block } of divergence.schedule.steps) {
    for (const inst of block.insts) {
      // The values that are only likely to be linear are mostly addresses.
      const varies = divergence.shapeOf(inst).kind === "varying";
      if (varies) widest = Math.max(widest, byteSize(inst.type));
    }
  }
  return target.registerBytes / Math.min(widest, 4);
}

/** `divergence` is the analysis at the target's own width. */
export function chooseWidth(
  divergence: Divergence,
  target: VectorTarget,
  variant: Variant,
): WidthChoice {
  const { maxLanes } = variant;
  if (maxLanes === 1) return { lanes: 1, reason: "each work-group is too narrow to fill lanes" };
  const reason = reasonToWait(divergence.schedule);
  if (reason) return { lanes: 1, reason };
  const { steps } = divergence.schedule;
  const accesses = new Map(steps.map(({ block }) => [block, groupsIn(block, divergence)]));
  if (!gainsFromLanes(divergence, accesses)) {
    return { lanes: 1, reason: "its time would go into gathers, scatters and atomics" };
  }
  const each =
    variant.effort === "full" ? lanesPerRegister(divergence, target) : nativeLanes(target);
  const registers = registersPerValue(divergence, accesses, target, variant);
  return { lanes: Math.min(each * registers, maxLanes) };
}
