/** What callers give to plans, and its checks. */
import type { ArrayType, Context, DeviceBuffer } from "../../index.js";
import { checkInteger, checkUsable, invalid, isBuffer, refusal, tagOf } from "../checks.js";

export type Reals = Float32Array | Float64Array;

export type RealsType<Data extends Reals = Reals> = ArrayType<Data> & {
  new (values: ArrayLike<number>): Data;
};

export type Operand<Data extends Reals> = Data | DeviceBuffer<Data>;

/** A length, or the lengths of up to three axes, of which the last is contiguous. */
export type Shape = number | readonly number[];

const MAX_AXES = 3;

export function checkShape(name: string, shape: unknown): readonly number[] {
  if (typeof shape === "number") return Object.freeze([checkInteger(name, shape, 1)]);
  if (!Array.isArray(shape) || shape.length < 1 || shape.length > MAX_AXES) {
    throw invalid(name, `a length or an array of 1 to ${MAX_AXES} lengths`, shape);
  }
  return Object.freeze(Array.from(shape, (length) => checkInteger(`each of ${name}`, length, 1)));
}

export function checkType<Data extends Reals>(
  { device }: Context,
  type: unknown = Float32Array,
): RealsType<Data> {
  if (type !== Float32Array && type !== Float64Array) {
    throw invalid("'type'", "Float32Array or Float64Array", type);
  }
  if (type === Float64Array && !device.extensions.includes("cl_khr_fp64")) {
    throw refusal(`'type' is Float64Array, but ${device.name} has no double precision`);
  }
  return type as RealsType<Data>;
}

export function checkOperand(
  what: string,
  value: unknown,
  { context, type }: { context: Context; type: RealsType },
  length: number,
): void {
  const operand = value as Operand<Reals>;
  const typeName = isBuffer(operand) ? operand.type.name : tagOf(operand);
  if (typeName !== type.name) throw invalid(what, `a ${type.name} or a buffer of one`, value);
  if (isBuffer(operand)) checkUsable(what, operand, context);
  if (operand.length === length) return;
  const hint = 2 * operand.length === length ? " (a complex number takes two)" : "";
  throw refusal(`${what} must have ${length} elements, not ${operand.length}${hint}`);
}
