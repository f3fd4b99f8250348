/** The ways to make an array. */
import type { ArrayType, Context, DeviceBuffer, TypedArray } from "../../index.js";
import { checkContext, checkInteger, invalid, isBuffer, tagOf } from "../checks.js";
import { MAX_LENGTH } from "../group-kernel.js";
import { DeviceArray } from "./device-array.js";
import { checkScalar, checkType, findType, type Scalar } from "./element-types.js";
import { constant, operation, stored } from "./expression.js";

/** The array type without its buffer's. Clamped bytes are ordinary ones on a device. */
type Plain<Data extends TypedArray> = Data extends Uint8ClampedArray
  ? Uint8Array
  : Extract<TypedArray, Pick<Data, typeof Symbol.toStringTag>>;

/** An array with a copy of `data`. */
export function toDevice<Data extends TypedArray>(
  context: Context,
  data: Data,
): DeviceArray<Plain<Data>> {
  checkContext(context);
  const type = findType(context, tagOf(data));
  if (!type) throw invalid("'data'", "a typed array", data);
  const length = checkInteger("the length of 'data'", data.length, 0, MAX_LENGTH);
  return DeviceArray.owning(context, type, length > 0 ? context.createBuffer(data) : undefined);
}

/** An array that reads the buffer whenever it is computed with. The buffer stays the caller's. */
export function fromBuffer<Data extends TypedArray>(
  buffer: DeviceBuffer<Data>,
): DeviceArray<Plain<Data>> {
  const type = isBuffer(buffer) && findType(buffer.context, buffer.type.name);
  if (!type) throw invalid("'buffer'", "a buffer", buffer);
  const length = checkInteger("the length of 'buffer'", buffer.length, 0, MAX_LENGTH);
  return new DeviceArray(buffer.context, length, stored(type, buffer));
}

/** 0, 1, 2 and so on, cast to the type. It takes no memory. */
export function arange<Data extends TypedArray>(
  context: Context,
  type: ArrayType<Data>,
  length: number,
): DeviceArray<Data> {
  checkContext(context);
  const indices = operation(checkType(context, type), "i");
  return new DeviceArray(context, checkInteger("'length'", length, 0, MAX_LENGTH), indices);
}

/** One value, repeated. It takes no memory. */
export function full<Data extends TypedArray>(
  context: Context,
  type: ArrayType<Data>,
  length: number,
  value: Scalar<Data> | number,
): DeviceArray<Data> {
  checkContext(context);
  const element = checkType(context, type);
  const repeated = constant(element, checkScalar("'value'", element, value));
  return new DeviceArray(context, checkInteger("'length'", length, 0, MAX_LENGTH), repeated);
}
