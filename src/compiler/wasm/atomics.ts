/**
 * Atomic operations, lane after lane. Memory that no other thread sees gets plain loads and stores.
 * On shared memory a misaligned address traps, as WebAssembly defines.
 */
import type { AtomicOp } from "../ir/ops.js";
import { bitWidth, byteSize, intType, type Type } from "../ir/types.js";
import { isLiteral, type LaneAtomic, laneOperands } from "../spmd/lane-ir.js";
import type { AccessContext } from "./accesses.js";
import { access, type Place, placesOf } from "./addresses.js";
import { type Expr, get, newLabel, variable, type WasmFunction } from "./code.js";
import { convert } from "./conversions.js";
import { formatOf, I32, I32X4 } from "./formats.js";
import { Integers } from "./integers.js";
import { loadScalar, storeScalar } from "./records.js";

const extremes: ReadonlySet<AtomicOp> = new Set(["smin", "smax", "umin", "umax"]);

function bitcast(from: Type, to: Type, value: Expr): Expr {
  return convert("bitcast", { from, to, wide: false }, [value])[0];
}

/** So that an engine does not move it out of a loop that waits for another thread. */
export function loadAtomically(fn: WasmFunction, type: Type, place: Place): Expr {
  const bits = bitWidth(type);
  const address = I32.op("add", place.address, I32.of(place.offset));
  const name = bits < 32 ? `i32.atomic.load${bits}_u` : `i${bits}.atomic.load`;
  const [value] = fn.either(
    I32.bitwise("and", address, I32.of(byteSize(type) - 1)),
    () => [loadScalar(type, place)],
    () => [bitcast(intType(bits), type, access(name, place))],
  );
  return value;
}

function readModifyWrite(operation: AtomicOp, type: Type, place: Place, values: Expr[]): Expr {
  const bits = bitWidth(type);
  const name =
    bits < 32 ? `i32.atomic.rmw${bits}.${operation}_u` : `i${bits}.atomic.rmw.${operation}`;
  return access(name, place, values);
}

function updated(operation: AtomicOp, type: Type, old: Expr, [operand, desired]: Expr[]): Expr {
  const integers = new Integers(type, false);
  if (operation === "xchg") return operand;
  if (operation !== "cmpxchg") return integers.compute(operation, [old, operand]);
  return integers.format.select(integers.compute("eq", [old, operand]), desired, old);
}

export class AtomicWriter {
  constructor(private readonly context: AccessContext) {}

  write(inst: LaneAtomic): Expr[][] {
    const { fn, operands, addresses } = this.context;
    const { mask, values, ...address } = laneOperands(inst);
    const [{ type, wide }] = values;
    const format = formatOf(type, wide);
    const shares = values.map((value) => format.takeApart(operands.read(value)));
    const places = wide
      ? placesOf(addresses.ofLanes(address, inst.scale, inst.exclusive))
      : [addresses.place(address.base, "store")];
    const isOn = wide && !isLiteral(mask, 1) ? I32X4.takeApart(operands.read(mask)) : undefined;
    const olds = places.map((place, lane) => {
      const inputs = shares.map((share) => share[lane]);
      const apply = (): Expr[] => [this.apply(inst, type, place, inputs)];
      return (isOn ? fn.either(isOn[lane], apply, () => [format.scalar.of(0n)]) : apply())[0];
    });
    return [format.assemble(olds)];
  }

  /** Gives the old value. */
  private apply(inst: LaneAtomic, type: Type, place: Place, values: Expr[]): Expr {
    const { fn, sharedMemory } = this.context;
    const { operation } = inst;
    if (inst.exclusive || !sharedMemory) {
      const old = fn.keep(loadScalar(type, place));
      fn.emit(storeScalar(type, place, updated(operation, type, old, values)));
      return old;
    }
    if (extremes.has(operation)) return this.retry(operation, type, place, values);
    const integer = intType(bitWidth(type));
    const inputs = values.map((value) => bitcast(type, integer, value));
    return fn.keep(bitcast(integer, type, readModifyWrite(operation, integer, place, inputs)));
  }

  /** For the operations that have no instruction. */
  private retry(operation: AtomicOp, type: Type, place: Place, values: Expr[]): Expr {
    const { fn } = this.context;
    const format = formatOf(type, false);
    const found = variable(format.type);
    fn.set(found, loadScalar(type, place));
    const again = newLabel();
    fn.open("loop", again);
    const expected = fn.keep(get(found));
    const desired = updated(operation, type, expected, values);
    fn.set(found, readModifyWrite("cmpxchg", type, place, [expected, desired]));
    fn.branch(again, format.op("ne", get(found), expected));
    fn.end();
    return get(found);
  }
}
