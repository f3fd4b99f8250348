/** Checks of the kinds of argument that many entry points share. */
import { DeviceError } from "../devices/device.js";
import type { List, Notify, Properties, Room } from "./api-types.js";
import * as cl from "./constants.js";
import { ClError } from "./error.js";
import { hex } from "./info.js";

export function invalidValue(reason: string): ClError {
  return new ClError(cl.CL_INVALID_VALUE, reason);
}

export function notNull<Value>(value: Value | null, what: string): Value {
  if (value === null) throw invalidValue(`${what} is null`);
  return value;
}

/** A list that may be empty. */
export function checkList<Item>(list: List<Item>, what: string): readonly Item[] {
  if (list === null) throw invalidValue(`the count of ${what} and the pointer to them disagree`);
  return list;
}

export function nonEmpty<Item>(list: List<Item>, what: string): readonly Item[] {
  if (list === null || list.length === 0) throw invalidValue(`the list of ${what} is empty`);
  return list;
}

export function checkNotify<Callback>(notify: Notify<Callback>): Callback | undefined {
  if (notify === null) throw invalidValue("there is user data, but no callback to take it");
  return notify;
}

/** Whether a number is one that `size_t` could hold. JavaScript callers can pass others. */
export function isSize(value: number): boolean {
  return Number.isInteger(value) && value >= 0;
}

export function checkFlags(flags: number, known: number, what: string): void {
  if (flags !== (flags & known) >>> 0) {
    throw invalidValue(`the ${what} ${hex(flags)} include some that have no meaning here`);
  }
}

/** For calls that give as many of their results as fit. */
export function checkRoom(room: Room | undefined): void {
  if (room?.capacity === 0) throw invalidValue("the list to fill has no entries");
}

/** For calls that make objects. Tells whether the caller wants them, or only their number. */
export function wantsObjects(room: Room | undefined, count: number, what: string): boolean {
  if (!room) return true;
  if (room.capacity !== null && room.capacity < count) {
    throw invalidValue(`there are ${count} ${what}, but room for only ${room.capacity}`);
  }
  return room.capacity !== null;
}

/** Reads a list of names and values, and refuses unknown and repeated names with `code`. */
export function readProperties(
  properties: Properties,
  known: readonly number[],
  code: number,
): Map<number, number> {
  const values = new Map<number, number>();
  for (let index = 0; properties?.[index]; index += 2) {
    const name = properties[index];
    if (!known.includes(name)) throw new ClError(code, `${hex(name)} is not a property here`);
    if (values.has(name)) throw new ClError(code, `the property ${hex(name)} is given twice`);
    values.set(name, properties[index + 1]);
  }
  return values;
}

const deviceErrorCodes: Record<DeviceError["kind"], number> = {
  allocation: cl.CL_MEM_OBJECT_ALLOCATION_FAILURE,
  resources: cl.CL_OUT_OF_RESOURCES,
  compilation: cl.CL_OUT_OF_RESOURCES,
  cancelled: cl.CL_INVALID_OPERATION,
  lost: cl.CL_DEVICE_NOT_AVAILABLE,
};

export function fromDeviceError(error: DeviceError): ClError {
  return new ClError(deviceErrorCodes[error.kind], error.message);
}

/** Throws again what a call of a device threw, in the API's terms. */
export function rethrow(error: unknown): never {
  throw error instanceof DeviceError ? fromDeviceError(error) : error;
}

export function askDevice<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    rethrow(error);
  }
}
