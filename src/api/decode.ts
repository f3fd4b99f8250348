/** Turns the bytes of OpenCL C values into JavaScript values that `values.ts` takes back. */
import type { DataType, Field } from "../compiler/signature.js";
import { namedFields } from "./layouts.js";
import { SCALAR_ACCESS } from "./scalars.js";
import { elementOf, isBool } from "./values.js";

type Reader = (view: DataView, at: number) => unknown;

/** Appends the values that lie one after another in `bytes`. */
export function decodeList(type: DataType, bytes: Uint8Array, into: unknown[]): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const read = readerOf(type);
  for (let at = 0; at < bytes.length; at += type.size) into.push(read(view, at));
}

function readerOf(type: DataType): Reader {
  switch (type.kind) {
    case "scalar":
      return SCALAR_ACCESS[type.scalar].get;
    case "vector":
    case "array":
      return listReader(elementOf(type), type.length);
    case "struct":
    case "union":
      return objectReader(namedFields(type));
    case "opaque":
      if (isBool(type)) return (view, at) => view.getUint8(at) !== 0;
      return (view, at) => new Uint8Array(view.buffer, view.byteOffset + at, type.size).slice();
  }
}

function listReader(element: DataType, length: number): Reader {
  const read = readerOf(element);
  return (view, at) => {
    const items: unknown[] = [];
    for (let index = 0; index < length; index++) items.push(read(view, at + index * element.size));
    return items;
  };
}

function objectReader(fields: Field[]): Reader {
  const readers = fields.map(({ name, offset, type }) => ({ name, offset, read: readerOf(type) }));
  // A copy of this has every field as its own, so that even `__proto__` can be assigned.
  const blank: Record<string, unknown> = Object.fromEntries(fields.map(({ name }) => [name, null]));
  return (view, at) => {
    const object = { ...blank };
    for (const { name, offset, read } of readers) object[name] = read(view, at + offset);
    return object;
  };
}
