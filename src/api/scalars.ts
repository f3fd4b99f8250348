/** Reads and writes scalars at any byte offset, since a packed struct's fields may be misaligned. */
import type { ScalarName } from "../compiler/signature.js";

interface Access {
  get(view: DataView, at: number): number | bigint;
  /** Wraps or rounds, as a typed array does. */
  set(view: DataView, at: number, value: number | bigint): void;
}

type Accessor = "Int8" | "Uint8" | "Int16" | "Uint16" | "Int32" | "Uint32" | "Float32" | "Float64";

function numberAccess(name: Accessor): Access {
  const [get, set] = [`get${name}`, `set${name}`] as const;
  return {
    get: (view, at) => view[get](at, true),
    set: (view, at, value) => view[set](at, Number(value), true),
  };
}

function bigintAccess(name: "BigInt64" | "BigUint64"): Access {
  const [get, set] = [`get${name}`, `set${name}`] as const;
  return {
    get: (view, at) => view[get](at, true),
    set: (view, at, value) => view[set](at, BigInt(value), true),
  };
}

/** A `half` travels as its bits. */
export const SCALAR_ACCESS: Record<ScalarName, Access> = {
  char: numberAccess("Int8"),
  uchar: numberAccess("Uint8"),
  short: numberAccess("Int16"),
  ushort: numberAccess("Uint16"),
  int: numberAccess("Int32"),
  uint: numberAccess("Uint32"),
  long: bigintAccess("BigInt64"),
  ulong: bigintAccess("BigUint64"),
  half: numberAccess("Uint16"),
  float: numberAccess("Float32"),
  double: numberAccess("Float64"),
};
