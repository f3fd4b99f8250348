/**
 * The atomic functions. Of those from C11 there are the ones that OpenCL C 3.0 requires, which name
 * an order and a scope. An atomic type is its plain type here, and orders and scopes are `int`.
 */
import { type BuiltinTable, floatScalars, type Row, writableSpaces } from "../rows.js";

const A = ["global", "local"];
const integers = ["int", "uint", "long", "ulong"];
const numbers = [...integers, ...floatScalars];

function row(signature: string, symbol: string, T = integers): Row {
  return { signature, over: { T, A }, symbol: `${symbol}__T__A`, whole: true };
}

/** The core function and its twin from the extensions. */
function legacy(operation: string, operands: string, T = integers): BuiltinTable {
  const rows = [row(`T(volatile __A T *${operands})`, `__atomic__${operation}`, T)];
  return { [`atomic_${operation}`]: rows, [`atom_${operation}`]: rows };
}

function ordered(operation: string, T = integers): Row[] {
  return [row("T(volatile __A T *, T, int, int)", `__atomic_ordered__${operation}`, T)];
}

function flag(result: string, symbol: string): Row[] {
  const signature = `${result}(volatile __A int *, int, int)`;
  return [{ signature, over: { A }, symbol: `${symbol}__A`, whole: true }];
}

const compareExchange: Row[] = [
  {
    signature: "bool(volatile __A T *, __A2 T *, T, int, int, int)",
    over: { T: numbers, A, A2: writableSpaces },
    symbol: "__atomic_compare_exchange__T__A__A2",
    whole: true,
  },
];

export const atomicBuiltins: BuiltinTable = {
  ...legacy("add", ", T"),
  ...legacy("sub", ", T"),
  ...legacy("min", ", T"),
  ...legacy("max", ", T"),
  ...legacy("and", ", T"),
  ...legacy("or", ", T"),
  ...legacy("xor", ", T"),
  ...legacy("xchg", ", T", [...integers, "float"]),
  ...legacy("inc", ""),
  ...legacy("dec", ""),
  ...legacy("cmpxchg", ", T, T"),

  atomic_init: [row("void(volatile __A T *, T)", "__atomic_init", numbers)],
  atomic_work_item_fence: [{ signature: "void(uint, int, int)", symbol: "__NAME", whole: true }],
  atomic_load_explicit: [row("T(volatile __A T *, int, int)", "__atomic_load", numbers)],
  atomic_store_explicit: [row("void(volatile __A T *, T, int, int)", "__atomic_store", numbers)],
  atomic_exchange_explicit: ordered("xchg", numbers),
  atomic_compare_exchange_strong_explicit: compareExchange,
  atomic_compare_exchange_weak_explicit: compareExchange,
  atomic_fetch_add_explicit: ordered("add"),
  atomic_fetch_sub_explicit: ordered("sub"),
  atomic_fetch_min_explicit: ordered("min"),
  atomic_fetch_max_explicit: ordered("max"),
  atomic_fetch_and_explicit: ordered("and"),
  atomic_fetch_or_explicit: ordered("or"),
  atomic_fetch_xor_explicit: ordered("xor"),
  atomic_flag_test_and_set_explicit: flag("bool", "__atomic_flag_test_and_set"),
  atomic_flag_clear_explicit: flag("void", "__atomic_flag_clear"),
};
