/**
 * Atomic operations, lane after lane. Memory that no other thread sees gets plain loads and stores.
 * WebAssembly's atomics trap at a misaligned address, so there plain ones are made under a lock.
 */
import type { AtomicOp } from "../ir/ops.js";
import { bitWidth, byteSize, intType, type Type } from "../ir/types.js";
import { isLiteral, type LaneAtomic, laneOperands } from "../spmd/lane-ir.js";
import type { AccessContext } from "./accesses.js";
import { access, type Place, placesOf } from "./addresses.js";
import { type Expr, expr, get, newLabel, variable, type WasmFunction } from "./code.js";
import { convert } from "./conversions.js";
import { formatOf, I32, I32X4 } from "./formats.js";
import { Integers } from "./integers.js";
import { LOCK_ADDRESS } from "./memory-map.js";
import { loadScalar, storeScalar } from "./records.js";

const extremes: ReadonlySet<AtomicOp> = new Set(["smin", "smax", "umin", "umax"]);

/** Any other word, as a store through a null pointer may leave, means that the lock is free. */
const HELD = 0x6c6f636b;

function sumOf({ address, offset }: Place): Expr {
  // An address that was replaced so as to trap must not wrap around.
  const sum = I32.op("add", address, I32.of(offset));
  return offset === 0 ? address : I32.select(I32.op("lt_u", sum, address), I32.of(-1), sum);
}

function isMisaligned(type: Type, place: Place): Expr {
  return I32.bitwise("and", sumOf(place), I32.of(byteSize(type) - 1));
}

function bitcast(from: Type, to: Type, value: Expr): Expr {
  return convert("bitcast", { from, to, wide: false }, [value])[0];
}

/** So that an engine does not move it out of a loop that waits for another thread. */
export function loadAtomically(fn: WasmFunction, type: Type, place: Place): Expr {
  const bits = bitWidth(type);
  const name = bits < 32 ? `i32.atomic.load${bits}_u` : `i${bits}.atomic.load`;
  const [value] = fn.either(
    isMisaligned(type, place),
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

/** Gives the old value. */
function updatePlainly(
  fn: WasmFunction,
  operation: AtomicOp,
  type: Type,
  place: Place,
  values: Expr[],
): Expr {
  const old = fn.keep(loadScalar(type, place));
  fn.emit(storeScalar(type, place, updated(operation, type, old, values)));
  return old;
}

/** For the operations that have no instruction. */
function updateByRetrying(
  fn: WasmFunction,
  operation: AtomicOp,
  type: Type,
  place: Place,
  values: Expr[],
): Expr {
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

function updateUnderLock(
  fn: WasmFunction,
  operation: AtomicOp,
  type: Type,
  place: Place,
  values: Expr[],
): Expr {
  const lock = { address: I32.of(LOCK_ADDRESS), offset: 0 };
  const exchange = (word: number): Expr => readModifyWrite("xchg", "i32", lock, [I32.of(word)]);
  // An address outside the memory must trap before the lock is taken.
  fn.emit(expr("drop", [loadScalar(type, place)]));
  const again = newLabel();
  fn.open("loop", again);
  fn.branch(again, I32.op("eq", exchange(HELD), I32.of(HELD)));
  fn.end();
  const old = updatePlainly(fn, operation, type, place, values);
  fn.emit(expr("drop", [exchange(0)]));
  return old;
}

/** A function of an address and the operands, which gives the old value. */
function defineAtomic(fn: WasmFunction, operation: AtomicOp, type: Type): void {
  const [address, ...values] = fn.params.map(get);
  const place = { address, offset: 0 };
  fn.when(isMisaligned(type, place), () =>
    fn.emit(expr("return", [updateUnderLock(fn, operation, type, place, values)])),
  );
  if (extremes.has(operation)) fn.emit(updateByRetrying(fn, operation, type, place, values));
  else fn.emit(readModifyWrite(operation, type, place, values));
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
    if (inst.exclusive || !sharedMemory) return updatePlainly(fn, operation, type, place, values);
    const integer = intType(bitWidth(type));
    const args = [sumOf(place), ...values.map((value) => bitcast(type, integer, value))];
    const old = fn.call(`atomic_${operation}_${integer}`, args, args[1].type, (callee) =>
      defineAtomic(callee, operation, integer),
    );
    return fn.keep(bitcast(integer, type, old));
  }
}
