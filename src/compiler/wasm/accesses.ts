/**
 * Chooses the instructions for loads and stores. WebAssembly has no masked ones, so inactive lanes
 * load whatever lies near, or address 0, and store into the margin of the thread's scratch memory.
 */
import { SCRATCH_MARGIN } from "../cpu/launch.js";
import { byteSize, type Type } from "../ir/types.js";
import {
  isLiteral,
  type LaneAccess,
  laneOperands,
  type Operand,
  type PlainAccess,
} from "../spmd/lane-ir.js";
import { type Addresses, access, type Place, placesOf } from "./addresses.js";
import { loadAtomically } from "./atomics.js";
import type { Expr, WasmFunction } from "./code.js";
import { chunks, formatOf, I32X4, testMask, widenMask } from "./formats.js";
import { HIGH_MARGIN } from "./memory-map.js";
import { formatFor, type Operands } from "./operands.js";
import { loadRepeated, loadScalar, Records, storeScalar } from "./records.js";

export interface AccessContext {
  fn: WasmFunction;
  operands: Operands;
  addresses: Addresses;
  /** The address of the thread's scratch memory. */
  scratch: Expr;
  sharedMemory: boolean;
}

function elementType(inst: LaneAccess): Type {
  return (inst.results[0] ?? laneOperands(inst).values[0]).type;
}

function recordBytes(inst: LaneAccess): number {
  return inst.offsets[inst.offsets.length - 1] + byteSize(elementType(inst));
}

export class AccessWriter {
  constructor(private readonly context: AccessContext) {}

  /** Gives the parts of each result. */
  writePlain({ op, args, results, memory }: PlainAccess): Expr[][] {
    const { fn, operands, addresses, sharedMemory } = this.context;
    const place = addresses.place(args[0], op);
    const { type, wide } = results[0] ?? args[1];
    const records = new Records(type, operands.lanes);
    if (op === "store") {
      const parts = operands.read(args[1]);
      this.run(wide ? records.storeContiguous(place, parts) : [storeScalar(type, place, parts[0])]);
      return [];
    }
    if (wide) return [records.loadContiguous(place)];
    if (memory === "volatile" && sharedMemory) return [[loadAtomically(fn, type, place)]];
    if (byteSize(type) < 4 || !operands.isOnlyRepeated(results[0]))
      return [[loadScalar(type, place)]];
    const repeated = fn.keep(loadRepeated(type, place));
    operands.repeated.set(results[0], repeated);
    return [[formatOf(type, true).extract(repeated, 0)]];
  }

  /** Stores a value where nothing reads it. */
  discard(value: Operand): void {
    const { operands, scratch } = this.context;
    const { type } = formatFor(value);
    const margin = { address: scratch, offset: 0 };
    this.run(operands.read(value).map((part) => access(`${type}.store`, margin, [part])));
  }

  writeLanes(inst: LaneAccess): Expr[][] {
    const { fn, operands, addresses } = this.context;
    const { isLinear } = laneOperands(inst);
    const records = new Records(elementType(inst), operands.lanes, inst.offsets);
    if (isLiteral(isLinear, 0)) return this.indexed(inst, records);
    if (isLiteral(isLinear, 1)) return this.linear(inst, records);
    const parts = fn.either(
      operands.scalar(isLinear),
      () => this.linear(inst, records).flat(),
      () => this.indexed(inst, records).flat(),
    );
    addresses.forgetNotes();
    return parts.length === 0 ? [] : chunks(parts, parts.length / inst.results.length);
  }

  private linear(inst: LaneAccess, records: Records): Expr[][] {
    const { fn, operands, addresses } = this.context;
    const { mask, pointer, values } = laneOperands(inst);
    const { stride } = inst;
    const isFull = isLiteral(mask, 1);
    if (inst.op === "loadLanes") {
      const reach = Math.abs(stride) * operands.lanes + recordBytes(inst);
      if (!isFull && reach + 16 > HIGH_MARGIN) return this.indexed(inst, records);
      return records.loadStrided(addresses.place(pointer, "load"), stride);
    }
    const start = addresses.place(pointer, "store");
    const fields = values.map((value) => operands.read(value));
    const unmasked = (): void => this.run(records.storeStrided(start, stride, fields));
    const size = byteSize(elementType(inst));
    if (isFull) {
      unmasked();
    } else if (inst.exclusive && stride === size && fields.length === 1) {
      const masks = size === 8 ? widenMask(operands.read(mask)) : operands.read(mask);
      const old = records.loadContiguous(start);
      const blended = fields[0].map((part, index) => I32X4.select(masks[index], part, old[index]));
      this.run(records.storeContiguous(start, blended));
    } else {
      fn.when(testMask("all", operands.read(mask)), unmasked, () => this.indexed(inst, records));
    }
    return [];
  }

  private indexed(inst: LaneAccess, records: Records): Expr[][] {
    const { operands, addresses, scratch } = this.context;
    const { mask, values, ...address } = laneOperands(inst);
    const wanted = addresses.ofLanes(address, inst.scale, inst.exclusive);
    const redirect = (elsewhere: Expr): Place[] => {
      if (isLiteral(mask, 1)) return placesOf(wanted);
      const masks = operands.read(mask);
      return placesOf(wanted.map((part, index) => I32X4.select(masks[index], part, elsewhere)));
    };
    if (inst.op === "loadLanes") return records.loadEach(redirect(I32X4.of(0)));
    if (recordBytes(inst) > SCRATCH_MARGIN) throw new Error("a record is larger than the margin");
    const fields = values.map((value) => operands.read(value));
    this.run(records.storeEach(redirect(I32X4.op("splat", scratch)), fields));
    return [];
  }

  private run(statements: Expr[]): void {
    for (const statement of statements) this.context.fn.emit(statement);
  }
}
