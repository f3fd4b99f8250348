/** Chooses the instructions for accesses that have an address for each lane. */
import { launchLayout } from "../cpu/launch.js";
import { type CpuTarget, LINE_BYTES } from "../cpu/target.js";
import type { AtomicOp } from "../ir/ops.js";
import { byteSize } from "../ir/types.js";
import {
  isLiteral,
  type LaneAccess,
  type LaneAtomic,
  laneOperands,
  type Register,
} from "../spmd/lane-ir.js";
import { type IndexedAddress, LaneByLane } from "./lane-by-lane.js";
import type { Masks } from "./masks.js";
import { elementText, type Operands } from "./operands.js";
import {
  isDense,
  isQuads,
  loadRecords,
  type RecordShape,
  StridedAccess,
  storeRecords,
} from "./strided-access.js";
import { type FunctionText, integer, range, type Val, zero } from "./text.js";
import { loadFromWindows } from "./windows.js";

const ALIGN_1 = integer("i32", 1);
/** Up to this many scalar accesses are written out; more become a loop. */
const MAX_UNROLLED_ACCESSES = 32;
/**
 * In bytes. Under a mask, a wider stride gets no second path for when all lanes are on: that
 * doubles the time to compile `scan`. A padded row of 16 floats, as in `transpose`, is within it.
 */
const MAX_MASKED_STRIDE = 96;

const atomicNames: Partial<Record<AtomicOp, string>> = { smin: "min", smax: "max" };

/** One access, with its operands read. */
interface Access {
  inst: LaneAccess;
  shape: RecordShape;
  /** Absent when all lanes are on. */
  mask: Val | undefined;
  values: Val[];
}

export class LaneAccessWriter {
  private readonly laneByLane: LaneByLane;

  constructor(
    private readonly text: FunctionText,
    private readonly masks: Masks,
    private readonly operands: Operands,
    private readonly target: CpuTarget,
    private readonly launch: Register,
  ) {
    this.laneByLane = new LaneByLane(text, masks, operands.lanes);
  }

  write(inst: LaneAccess): Val[] {
    const { text, operands } = this;
    const { isLinear, pointer, values } = laneOperands(inst);
    const { type } = inst.results[0] ?? values[0];
    const { offsets } = inst;
    const access: Access = {
      inst,
      shape: { element: elementText(type), size: byteSize(type), offsets, lanes: operands.lanes },
      mask: this.maskOf(inst),
      values: values.map((value) => operands.read(value)),
    };
    if (isLiteral(isLinear, 0)) return this.uneven(access);
    const evenly = (): Val[] => this.linear(access, operands.read(pointer));
    if (isLiteral(isLinear, 1)) return evenly();
    return text.either(operands.read(isLinear), evenly, () => this.indexed(access, false));
  }

  writeAtomic(inst: LaneAtomic): Val[] {
    const { base, values } = laneOperands(inst);
    const inputs = values.map((value) => this.operands.read(value));
    const apply = (address: Val, shares: Val[]): Val[] =>
      [this.atomic(inst, address, shares)].slice(0, inst.results.length);
    if (!values[0].wide) return apply(this.operands.read(base), inputs);
    // A local atomic is so short that a loop around it would double its time.
    if (inst.exclusive && inst.results.length === 0 && !this.maskOf(inst)) {
      this.laneByLane.runUnrolled(this.addressOf(inst), inputs, apply);
      return [];
    }
    const elements = inst.results.map(({ type }) => elementText(type));
    return this.laneByLane.run(this.maskOf(inst), this.addressOf(inst), inputs, elements, apply);
  }

  private maskOf(inst: LaneAccess | LaneAtomic): Val | undefined {
    const { mask } = laneOperands(inst);
    return isLiteral(mask, 1) ? undefined : this.operands.read(mask);
  }

  private addressOf(inst: LaneAccess | LaneAtomic): IndexedAddress {
    const { base, index } = laneOperands(inst);
    return { base: this.operands.read(base), index: this.operands.read(index), scale: inst.scale };
  }

  private linear(access: Access, pointer: Val): Val[] {
    const { text, masks } = this;
    const { inst, shape, mask, values } = access;
    const strided = new StridedAccess(text, this.target, shape, inst.stride);
    const unmasked = (): Val[] => {
      if (inst.op === "loadLanes") return strided.load(pointer);
      const store = (streamed: boolean) => (): Val[] => {
        strided.store(pointer, values, streamed);
        return [];
      };
      if (!inst.isOutput || !strided.fillsLines) return store(false)();
      return text.either(this.isCached(pointer), store(false), store(true));
    };
    if (!mask || (inst.op === "loadLanes" && inst.stride === 0)) return unmasked();

    const isContiguous = inst.stride === shape.size && shape.offsets.length === 1;
    if (isContiguous && inst.exclusive) {
      const [old] = strided.load(pointer);
      if (inst.op === "loadLanes") return [old];
      text.store(text.select(masks.toConditions(mask), values[0], old), pointer);
      return [];
    }
    if (Math.abs(inst.stride) > MAX_MASKED_STRIDE) return this.indexed(access, false);
    if (!isContiguous || shape.size < this.target.maskedElementBytes) {
      return text.either(masks.all(mask), unmasked, () => this.indexed(access, false));
    }
    if (inst.op === "loadLanes") {
      const none = zero(shape.element, shape.lanes);
      const args = [pointer, ALIGN_1, masks.toConditions(mask), none];
      return [text.call(`llvm.masked.load.${none.suffix}.p0`, none, args)];
    }
    const masked = (): Val[] => {
      const args = [values[0], pointer, ALIGN_1, masks.toConditions(mask)];
      text.call(`llvm.masked.store.${values[0].suffix}.p0`, undefined, args);
      return [];
    };
    // Before AVX-512 a masked store is several times slower than a plain one.
    return masks.element === "i1" ? masked() : text.either(masks.all(mask), unmasked, masked);
  }

  /** Whether a store of output goes to the cache. It must if it does not start on a line. */
  private isCached(pointer: Val): Val {
    const { text } = this;
    const flag = text.offset(this.operands.read(this.launch), launchLayout.cachesOutput);
    const caches = text.value("i32", 0, `load i32, ${flag}, !invariant.load !0`);
    const bits = text.binary("or", text.cast("ptrtoint", pointer, "i32"), caches);
    return text.compare("icmp ne", text.binary("and", bits, LINE_BYTES - 1), 0);
  }

  private uneven(access: Access): Val[] {
    const { inst, shape, mask } = access;
    const anywhere = (): Val[] => this.indexed(access, true);
    const isWords = shape.size === 4 && inst.scale === 4 && shape.offsets.length === 1;
    if (!inst.isGradual || mask || !isWords || this.target.registerBytes < 32) return anywhere();
    const address = this.addressOf(inst);
    if (address.base.length > 0) return anywhere();
    return loadFromWindows(this.text, this.target, shape.element, address, anywhere);
  }

  /** Code that is not `usual` is written for size. */
  private indexed(access: Access, usual: boolean): Val[] {
    const { text, target } = this;
    const { inst, shape, mask, values } = access;
    const address = this.addressOf(inst);
    const isLoad = inst.op === "loadLanes";
    const hasInstruction = shape.size >= 4 && (isLoad ? target.hasGather : target.hasScatter);
    if (hasInstruction && (shape.offsets.length === 1 || !usual || !isLoad)) {
      return this.gatherOrScatter(access, address);
    }
    if (usual && isLoad) return this.loadEach(access, address);

    const isShort = shape.lanes * values.length <= MAX_UNROLLED_ACCESSES;
    // As a loop, the stores of pairs take a tenth of the time of `fft`.
    const isPairs = isDense(shape) && values.length === 2;
    if (!isLoad && !mask && (usual ? isShort || isQuads(shape) : isShort && isPairs)) {
      storeRecords(text, shape, values, this.addressesOf(address));
      return [];
    }
    const moveRecord = (record: Val, shares: Val[]): Val[] =>
      shape.offsets.flatMap((offset, field) => {
        if (isLoad) return [text.load(shape.element, 0, text.offset(record, offset))];
        text.store(shares[field], text.offset(record, offset));
        return [];
      });
    const elements = inst.results.map(() => shape.element);
    return this.laneByLane.run(mask, address, values, elements, moveRecord);
  }

  private gatherOrScatter({ shape, mask, values }: Access, address: IndexedAddress): Val[] {
    const { text } = this;
    const conditions = mask ? this.masks.toConditions(mask) : integer("i1", 1, shape.lanes);
    const none = zero(shape.element, shape.lanes);
    return shape.offsets.flatMap((offset, field) => {
      const pointers = text.indexed(
        text.offset(address.base, offset),
        address.index,
        address.scale,
      );
      const suffix = `${none.suffix}.${pointers.suffix}`;
      if (values.length === 0) {
        return [
          text.call(`llvm.masked.gather.${suffix}`, none, [pointers, ALIGN_1, conditions, none]),
        ];
      }
      const args = [values[field], pointers, ALIGN_1, conditions];
      text.call(`llvm.masked.scatter.${suffix}`, undefined, args);
      return [];
    });
  }

  private addressesOf({ base, index, scale }: IndexedAddress): Val[] {
    const { text } = this;
    const lanes = range(index.length);
    if (base.length === 0)
      return lanes.map((lane) => text.indexed(base, text.extract(index, lane), scale));
    const pointers = text.indexed(base, index, scale);
    return lanes.map((lane) => text.extract(pointers, lane));
  }

  /** Inactive lanes read where an active one does, so that no load needs a branch. */
  private loadEach({ shape, mask }: Access, address: IndexedAddress): Val[] {
    const { text, masks } = this;
    const redirect = (vector: Val): Val => {
      if (!mask || vector.length === 0) return vector;
      const active = text.extract(vector, masks.activeLane(mask, "first"));
      return text.select(masks.toConditions(mask), vector, text.splat(active, shape.lanes));
    };
    const safe = {
      base: redirect(address.base),
      index: redirect(address.index),
      scale: address.scale,
    };
    const addresses = this.addressesOf(safe);
    const partLanes = Math.min(shape.lanes, this.target.registerBytes / shape.size);
    const parts = range(shape.lanes / partLanes).map((part) =>
      loadRecords(text, shape, addresses.slice(part * partLanes, (part + 1) * partLanes)),
    );
    return shape.offsets.map((_, field) => text.concat(parts.map((part) => part[field])));
  }

  private atomic(
    { operation, exclusive }: LaneAtomic,
    address: Val,
    [operand, desired]: Val[],
  ): Val {
    const { text } = this;
    const { element } = operand;
    if (exclusive) {
      const old = text.load(element, 0, address);
      text.store(this.updated(operation, old, operand, desired), address);
      return old;
    }
    if (operation !== "cmpxchg") {
      const name = atomicNames[operation] ?? operation;
      return text.value(element, 0, `atomicrmw ${name} ${address}, ${operand} seq_cst`);
    }
    const exchange = `cmpxchg ${address}, ${operand}, ${desired} seq_cst seq_cst`;
    const pair = text.value(`{ ${element}, i1 }`, 0, exchange);
    return text.value(element, 0, `extractvalue ${pair}, 0`);
  }

  private updated(operation: AtomicOp, old: Val, operand: Val, desired: Val): Val {
    const { text } = this;
    switch (operation) {
      case "xchg":
        return operand;
      case "cmpxchg":
        return text.select(text.compare("icmp eq", old, operand), desired, old);
      case "smin":
      case "smax":
      case "umin":
      case "umax":
        return text.call(`llvm.${operation}.${old.suffix}`, old, [old, operand]);
      default:
        return text.binary(operation, old, operand);
    }
  }
}
